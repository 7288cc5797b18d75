package tgeval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// The result of fileset is unknown, since a pipeline may add files, but it has at least the committed ones.
// A loop that fails on one of those fails in Terragrunt too, so loops are run over the elements that are known.

// forExpression evaluates a for expression.
func (n *node) forExpression(e *hclsyntax.ForExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	collection, diags := n.bind(e.CollExpr, keepMarks).Value(ctx)
	if diags.HasErrors() {
		return collection, diags
	}
	elements, isPartial := knownElements(collection)
	e = new(*e)
	e.CollExpr = &hclsyntax.LiteralValueExpr{Val: Unmark(elements), SrcRange: e.CollExpr.Range()}
	e.KeyExpr = n.bind(e.KeyExpr, UnmarkDeep)
	e.ValExpr = n.bind(e.ValExpr, keepMarks)
	e.CondExpr = n.bind(e.CondExpr, UnmarkDeep)
	v, diags := e.Value(ctx)
	if !isPartial || diags.HasErrors() {
		return v, diags
	}
	return AtLeast(v, ReasonIn(collection)), nil
}

// monotonicFunctions take one collection, and lose no element of their result if that collection gains one.
var monotonicFunctions = []string{"distinct", "flatten", "keys", "sort", "tolist", "toset", "values"}

// applyToKnownElements calls one of [monotonicFunctions] on the elements that a partly known collection is sure to
// have. It reports false for any other call, and for one that fails.
func (n *node) applyToKnownElements(e *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, bool) {
	if len(args) != 1 || !slices.Contains(monotonicFunctions, e.Name) {
		return cty.NilVal, false
	}
	elements, isPartial := knownElements(args[0])
	if !isPartial {
		return cty.NilVal, false
	}
	v, err := n.apply(e, []cty.Value{elements}, UnmarkDeep)
	if err != nil {
		return cty.NilVal, false
	}
	return AtLeast(v, ReasonIn(args[0])), true
}
