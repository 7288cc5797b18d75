package tgeval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

// A value from the process or from a private file may be a secret, so an evaluator takes it for unknown, and nothing
// can be made from it. Such a value may still be a version, or choose among what the repository holds: a branch, an
// element or a file. At those places the expression is evaluated again by [Scope.Unredacted], and only the version or
// the choice is kept.

// Reveal takes an argument and its value v, and returns the value that it has once the private values are known. The
// caller must show no part of the result.
func (ev *Evaluator) Reveal(expr hclsyntax.Expression, v cty.Value) cty.Value {
	return ev.reveal(expr, new(hcl.EvalContext), v)
}

// reveal evaluates expr again with the private values. It returns v unless that makes the whole value known.
func (ev *Evaluator) reveal(expr hclsyntax.Expression, ctx *hcl.EvalContext, v cty.Value) cty.Value {
	if v.IsKnown() {
		return v
	}
	if reason := ReasonIn(v); reason == nil || !reason.Private {
		return v
	}
	ev.markSpecific()
	if actual := ev.scope.Unredacted().valueIn(expr, ctx); isWhollyKnown(actual) {
		return UnmarkDeep(actual)
	}
	return v // the unredacted reasons are dropped, since an error may quote a value
}

// revealHarmless reveals a private value only if it is a boolean or a plain version constraint,
// since neither gives a secret away.
func (ev *Evaluator) revealHarmless(expr hclsyntax.Expression, ctx *hcl.EvalContext, v cty.Value) cty.Value {
	actual := ev.reveal(expr, ctx, v)
	if actual.IsMarked() || !actual.IsKnown() || actual.IsNull() {
		return v
	}
	if actual.Type() == cty.Bool || actual.Type() == cty.String && constraint.IsPlain(actual.AsString()) {
		return actual
	}
	return v
}

// selector stands for an operand that only selects, such as the key of an index. It may therefore be a private value.
type selector struct {
	hclsyntax.Expression
	parent *node
}

// Value is [operand.Value] with the private values revealed.
func (c selector) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := c.parent.ev.eval(c.Expression, ctx)
	v = c.parent.ev.reveal(c.Expression, ctx, v)
	c.parent.noteReason(v)
	return UnmarkDeep(v), diags
}

// selectingFunctions select an element of their first argument by their second.
var selectingFunctions = []string{"element", "lookup"}

// RevealPath returns the call with its first argument revealed, for a function that uses it only to find a file.
func (c Call) RevealPath() Call {
	if len(c.Args) > 0 && !c.expr.ExpandFinal {
		c.Args = append([]cty.Value{c.node.ev.reveal(c.expr.Args[0], c.ctx, c.Args[0])}, c.Args[1:]...)
	}
	return c
}
