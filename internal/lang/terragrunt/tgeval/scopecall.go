package tgeval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Function is a function of a [Scope]. Its arguments may be unknown, and keep their marks.
// It returns an error only where Terragrunt's function would fail, because try catches errors.
type Function func(Call) (cty.Value, error)

// Call is a call of a [Function].
type Call struct {
	Args []cty.Value

	expr *hclsyntax.FunctionCallExpr
	node *node
	ctx  *hcl.EvalContext
}

// Unknown returns a result that lockaudit cannot know. Its reason is the call, followed by a comma and why.
func (c Call) Unknown(why string) cty.Value {
	reason := c.Reason()
	reason.What += ", " + why
	return Unknown(reason)
}

// Reason returns a new reason that names the call.
func (c Call) Reason() *Reason {
	return &Reason{What: describeCall(c.expr), Pos: c.node.ev.span(c.expr)}
}

// Prepaid returns v, and tells the evaluator that the function has charged it to the meter and that its unknown parts
// have reasons. The evaluator then need not walk through the value again.
func (c Call) Prepaid(v cty.Value) cty.Value {
	c.node.prepaid = true
	return v
}

// describeCall words a call for a report. It shows only a first argument that looks like a name or a path, because a
// default value or a command may hold a secret.
func describeCall(e *hclsyntax.FunctionCallExpr) string {
	if len(e.Args) == 0 {
		return e.Name + "()"
	}
	if first, ok := e.Args[0].(*hclsyntax.TemplateExpr); ok && first.IsStringLiteral() {
		value, _ := first.Value(nil)
		if text := value.AsString(); nameOrPath.MatchString(text) {
			if len(e.Args) > 1 {
				return fmt.Sprintf("%s(%q, ...)", e.Name, text)
			}
			return fmt.Sprintf("%s(%q)", e.Name, text)
		}
	}
	return e.Name + "(...)"
}

var nameOrPath = lazyregexp.New(`^[\w./][\w./-]{0,60}$`)
