package tgeval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// call evaluates a function call. A function that lockaudit lacks gives an unknown value and not an error,
// because an error would send try down a branch that Terragrunt does not take.
func (n *node) call(e *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if e.Name == "try" || e.Name == "can" {
		return n.ev.try(e, ctx)
	}
	_, isPure := pureFunctions[e.Name]
	scoped := n.ev.scope.Function(e.Name)
	if !isPure && scoped == nil {
		return UnknownAt(n.ev.span(e), describeCall(e)), nil
	}
	args, diags := n.arguments(e, ctx)
	var v cty.Value
	var err error
	switch {
	case diags.HasErrors() || args == nil:
		return cty.DynamicVal, diags
	case isPure:
		v, err = n.callPure(e, args)
	default:
		n.ev.markSpecific()
		v, err = scoped(Call{Args: args, expr: e, node: n, ctx: ctx})
	}
	if err != nil {
		return callFailed(e, describeCall(e), err)
	}
	return v, nil
}

// arguments evaluates the arguments of a call. It returns nil if not even their number is known.
func (n *node) arguments(e *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) ([]cty.Value, hcl.Diagnostics) {
	args := make([]cty.Value, len(e.Args))
	for i, arg := range e.Args {
		var diags hcl.Diagnostics
		bound := n.bind(arg, keepMarks)
		if i == 1 && !e.ExpandFinal && slices.Contains(selectingFunctions, e.Name) {
			bound = selector{arg, n}
		}
		args[i], diags = bound.Value(ctx)
		if diags.HasErrors() {
			return nil, diags
		}
	}
	if !e.ExpandFinal {
		return args, nil
	}
	last := Unmark(args[len(args)-1])
	if !last.IsKnown() || last.IsNull() || !last.CanIterateElements() {
		return nil, nil
	}
	return append(args[:len(args)-1], last.AsValueSlice()...), nil
}

// try evaluates both try and can.
func (ev *Evaluator) try(e *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	allFailed := CallError{Message: "no argument has a value"}
	for _, arg := range e.Args {
		switch v, diags := ev.eval(arg, ctx); {
		case diags.HasErrors():
			callErr := callErrorIn(diags)
			allFailed.Missing.Files = append(allFailed.Missing.Files, callErr.Missing.Files...)
			allFailed.Missing.Variable = allFailed.Missing.Variable || callErr.Missing.Variable
			allFailed.Uncertain = allFailed.Uncertain || callErr.Uncertain
		case !v.IsKnown():
			// The argument may fail in Terragrunt, so even its known parts are not sure.
			return catchFailures(Unknown(ReasonIn(v))), nil
		case e.Name == "can":
			return cty.True, nil
		case isWhollyKnown(v):
			return v, nil
		default:
			return catchFailures(v), nil
		}
	}
	if e.Name == "can" {
		return cty.False, nil
	}
	return callFailed(e, "try(...)", allFailed)
}

// callPure calls one of [pureFunctions], and keeps as much of the arguments' marks as that function allows.
func (n *node) callPure(e *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, error) {
	if len(args) == 1 && MarkedText(args[0]) != nil {
		switch e.Name {
		case "chomp":
			return MarkedText(args[0]).Trim("", "\r\n").Value(), nil
		case "trimspace":
			return MarkedText(args[0]).Trim(Whitespace, Whitespace).Value(), nil
		}
	}
	if n.reason != nil && slices.Contains(copyingFunctions, e.Name) {
		tagged, holes := tagHoles(args)
		if v, err := n.apply(e, tagged, UnmarkDeep); err == nil && v.IsKnown() && v.Type() == cty.String {
			return restoreHoles(v.AsString(), holes, n.ev.span(e)).Value(), nil
		}
	}
	if len(args) == 1 && (e.Name == "jsondecode" || e.Name == "yamldecode") {
		if text, ok := syntax.AsString(Unmark(args[0])); ok {
			return n.decode(e, text, MarkedText(args[0]))
		}
	}
	if v, ok := n.applyToKnownElements(e, args); ok {
		return v, nil
	}
	if e.Name == "lookup" {
		args = narrowed(args)
	}
	if e.Name == "merge" || e.Name == "lookup" { // these only pick among elements, so the elements' marks stay true
		return n.apply(e, args, Unmark)
	}
	return n.apply(e, args, UnmarkDeep)
}

// apply calls a pure function through HCL, which converts the arguments to the types of the parameters.
func (n *node) apply(e *hclsyntax.FunctionCallExpr, args []cty.Value, filter markFilter) (cty.Value, error) {
	if !n.ev.meter.Spend(eval.CostOf(e.Name, args)) {
		return n.ev.overLimit(e), nil
	}
	call := &hclsyntax.FunctionCallExpr{Name: e.Name}
	for _, arg := range args {
		call.Args = append(call.Args, &hclsyntax.LiteralValueExpr{Val: filter(arg)})
	}
	v, diags := call.Value(&hcl.EvalContext{Functions: pureFunctions})
	if diags.HasErrors() { // a function's own error may quote a value
		uncertain := slices.Contains(unifyingFunctions, e.Name)
		return v, CallError{Message: "it does not take these arguments", Uncertain: uncertain}
	}
	return v, nil
}

// unifyingFunctions need one type for all elements. They may fail here and not in Terragrunt,
// which gives both branches of a conditional one type, while only the branch that is taken is evaluated here.
var unifyingFunctions = []string{
	"chunklist", "distinct", "setintersection", "setproduct", "setsubtract", "setunion", "tolist", "tomap", "toset",
}
