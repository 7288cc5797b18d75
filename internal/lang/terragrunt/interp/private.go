package interp

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// A value from the process or from a private file may be a secret, so an evaluator takes it for unknown, and nothing
// can be made from it. Such a value may still be a version, or choose among what the repository holds: a branch, an
// element or a file. At those places the evaluator asks its insider, which evaluates the same file with the value, and
// keeps only that much.

// Reveal returns v, the value of an argument, as it is with the private values. The caller must show no part of the
// result.
func (in *Evaluator) Reveal(expr hclsyntax.Expression, v cty.Value) cty.Value {
	return in.reveal(expr, new(hcl.EvalContext), v)
}

// reveal returns v itself unless the private values make it known.
func (in *Evaluator) reveal(expr hclsyntax.Expression, ctx *hcl.EvalContext, v cty.Value) cty.Value {
	if v.IsKnown() {
		return v
	}
	if d := trace.DoubtIn(v); d == nil || !d.Private {
		return v
	}
	if actual := in.scope.Insider().valueIn(expr, ctx); actual.IsWhollyKnown() {
		return plain(actual)
	}
	return v // the insider's own reasons are dropped, since a failure may quote a value
}

// revealHarmless returns a private value if it is a version, or the result of a test, which is no more than a choice.
func (in *Evaluator) revealHarmless(expr hclsyntax.Expression, ctx *hcl.EvalContext, v cty.Value) cty.Value {
	actual := in.reveal(expr, ctx, v)
	if actual.IsMarked() || !actual.IsKnown() || actual.IsNull() {
		return v
	}
	if actual.Type() == cty.Bool || actual.Type() == cty.String && constraint.IsPlain(actual.AsString()) {
		return actual
	}
	return v
}

// choice takes the place of an operand that only chooses, such as the key of an index.
type choice struct {
	hclsyntax.Expression
	of *node
}

func (c choice) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := c.of.in.eval(c.Expression, ctx)
	v = c.of.in.reveal(c.Expression, ctx, v)
	c.of.note(v)
	return plain(v), diags
}

// pickingFunctions choose an element of their first argument by their second.
var pickingFunctions = []string{"element", "lookup"}

// Choosing returns the call with its first argument revealed, for a function that uses it only to find a file.
func (c Call) Choosing() Call {
	if len(c.Args) > 0 && !c.expr.ExpandFinal {
		c.Args = append([]cty.Value{c.node.in.reveal(c.expr.Args[0], c.ctx, c.Args[0])}, c.Args[1:]...)
	}
	return c
}
