package interp

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// call evaluates a function call. A function that lockaudit lacks gives an unknown value and not an error,
// because an error would send try down a branch that Terragrunt does not take.
func (n *node) call(e *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if e.Name == "try" || e.Name == "can" {
		return n.in.try(e, ctx)
	}
	_, isPure := pureFunctions[e.Name]
	scoped := n.in.scope.Function(e.Name)
	if !isPure && scoped == nil {
		return trace.UnknownAt(n.in.span(e), spellCall(e)), nil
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
		v, err = scoped(Call{args, e, n, ctx})
	}
	if err != nil {
		return failureOf(e, spellCall(e), err)
	}
	return v, nil
}

// arguments evaluates the arguments of a call. It returns nil if not even their number is known.
func (n *node) arguments(e *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) ([]cty.Value, hcl.Diagnostics) {
	args := make([]cty.Value, len(e.Args))
	for i, arg := range e.Args {
		var diags hcl.Diagnostics
		bound := n.bind(arg, whole)
		if i == 1 && !e.ExpandFinal && slices.Contains(pickingFunctions, e.Name) {
			bound = choice{arg, n}
		}
		args[i], diags = bound.Value(ctx)
		if diags.HasErrors() {
			return nil, diags
		}
	}
	if !e.ExpandFinal {
		return args, nil
	}
	last := bare(args[len(args)-1])
	if !last.IsKnown() || last.IsNull() || !last.CanIterateElements() {
		return nil, nil
	}
	return append(args[:len(args)-1], last.AsValueSlice()...), nil
}

// try evaluates both try and can.
func (in *Evaluator) try(e *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	all := Refusal{Message: "no argument has a value"}
	for _, arg := range e.Args {
		switch v, diags := in.eval(arg, ctx); {
		case diags.HasErrors():
			lack := refusalIn(diags).Lack
			all.Files, all.Variable = append(all.Files, lack.Files...), all.Variable || lack.Variable
			all.Unsure = all.Unsure || !isSure(diags)
		case !v.IsKnown():
			// The argument may fail in Terragrunt, so even its known parts are not sure.
			return trace.Forgive(trace.Unknown(trace.DoubtIn(v))), nil
		case e.Name == "can":
			return cty.True, nil
		case v.IsWhollyKnown():
			return v, nil
		default:
			return trace.Forgive(v), nil
		}
	}
	if e.Name == "can" {
		return cty.False, nil
	}
	return failureOf(e, "try(...)", all)
}

// callPure calls one of [pureFunctions], and keeps as much of the arguments' marks as that function allows.
func (n *node) callPure(e *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, error) {
	if len(args) == 1 && trace.On(args[0]) != nil {
		switch e.Name {
		case "chomp":
			return trace.On(args[0]).Trim("", "\r\n").Value(), nil
		case "trimspace":
			return trace.On(args[0]).Trim(trace.Whitespace, trace.Whitespace).Value(), nil
		}
	}
	if n.doubt != nil && slices.Contains(copyingFunctions, e.Name) {
		filled, holes := tagHoles(args)
		if v, err := n.apply(e, filled, plain); err == nil && v.IsKnown() && v.Type() == cty.String {
			return restoreHoles(v.AsString(), holes, n.in.span(e)).Value(), nil
		}
	}
	if len(args) == 1 && (e.Name == "jsondecode" || e.Name == "yamldecode") {
		if text, ok := syntax.AsString(bare(args[0])); ok {
			return n.decode(e, text, trace.On(args[0]))
		}
	}
	if v, ok := n.applyToKnown(e, args); ok {
		return v, nil
	}
	if e.Name == "merge" || e.Name == "lookup" { // these only pick among elements, so the elements' marks stay true
		return n.apply(e, args, bare)
	}
	return n.apply(e, args, plain)
}

// apply calls a pure function through HCL, which converts the arguments to the types of the parameters.
func (n *node) apply(e *hclsyntax.FunctionCallExpr, args []cty.Value, pass passing) (cty.Value, error) {
	if !n.in.meter.Spend(eval.CostOf(e.Name, args)) {
		return n.in.beyondLimit(e), nil
	}
	call := &hclsyntax.FunctionCallExpr{Name: e.Name}
	for _, arg := range args {
		call.Args = append(call.Args, &hclsyntax.LiteralValueExpr{Val: pass(arg)})
	}
	v, diags := call.Value(&hcl.EvalContext{Functions: pureFunctions})
	if diags.HasErrors() { // a function's own error may quote a value
		return v, Refusal{
			Message: "it does not take these arguments", Unsure: slices.Contains(unifyingFunctions, e.Name),
		}
	}
	return v, nil
}

// unifyingFunctions need one type for all elements. They may fail here and not in Terragrunt,
// which gives both branches of a conditional one type, while only the branch that is taken is evaluated here.
var unifyingFunctions = []string{
	"chunklist", "distinct", "setintersection", "setproduct", "setsubtract", "setunion", "tolist", "tomap", "toset",
}
