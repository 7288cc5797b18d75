package interp

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// The result of fileset is unknown, since a pipeline may add files, but it has at least the committed ones.
// A loop that fails on one of those fails in Terragrunt too, so loops are run over the elements that are known.

// forEach evaluates a for expression.
func (n *node) forEach(e *hclsyntax.ForExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	collection, diags := n.bind(e.CollExpr, whole).Value(ctx)
	if diags.HasErrors() {
		return collection, diags
	}
	elements, isPartial := trace.KnownElements(collection)
	e = new(*e)
	e.CollExpr = &hclsyntax.LiteralValueExpr{Val: bare(elements), SrcRange: e.CollExpr.Range()}
	e.KeyExpr, e.ValExpr, e.CondExpr = n.bind(e.KeyExpr, plain), n.bind(e.ValExpr, whole), n.bind(e.CondExpr, plain)
	v, diags := e.Value(ctx)
	if !isPartial || diags.HasErrors() {
		return v, diags
	}
	return trace.AtLeast(v, trace.DoubtIn(collection)), nil
}

// growingFunctions take one collection, and lose no element of their result if that collection gains one.
var growingFunctions = []string{"distinct", "flatten", "keys", "sort", "tolist", "toset", "values"}

// applyToKnown calls a function on the known elements of its argument. It reports false if that tells nothing.
func (n *node) applyToKnown(e *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, bool) {
	if len(args) != 1 || !slices.Contains(growingFunctions, e.Name) {
		return cty.NilVal, false
	}
	elements, isPartial := trace.KnownElements(args[0])
	if !isPartial {
		return cty.NilVal, false
	}
	v, err := n.apply(e, []cty.Value{elements}, plain)
	if err != nil {
		return cty.NilVal, false
	}
	return trace.AtLeast(v, trace.DoubtIn(args[0])), true
}
