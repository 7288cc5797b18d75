// Package interp evaluates HCL expressions in which some values are unknown.
//
// HCL still does the work of most nodes of a syntax tree. Between nodes, this package keeps to a budget, asks for no
// variable that is not needed, and keeps a [trace.Text] on each unknown value. A [Scope] supplies the variables and
// the functions that depend on more than their arguments.
package interp

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// Crashed is the reason for a value that is unknown because its evaluation panicked.
const Crashed = "an expression that lockaudit failed to evaluate"

// Scope gives a meaning to the names in the expressions of one file.
type Scope interface {
	// Variable evaluates a reference that does not start with the variable of a loop or a template.
	Variable(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics)

	// Function returns nil for a function that the scope cannot answer.
	Function(name string) Function

	// Insider returns an evaluator of the same file that sees the private values. It is asked only about a private
	// doubt.
	Insider() *Evaluator
}

// Evaluator evaluates the expressions of one file.
type Evaluator struct {
	file  *tgfile.File
	scope Scope
	meter *Meter
}

// New returns an evaluator that charges its work to meter.
func New(file *tgfile.File, scope Scope, meter *Meter) *Evaluator {
	return &Evaluator{file, scope, meter}
}

// Value evaluates an argument. An expression that fails is unknown, and its doubt says whether Terragrunt is sure to
// fail too.
func (in *Evaluator) Value(expr hclsyntax.Expression) cty.Value {
	return in.valueIn(expr, new(hcl.EvalContext))
}

func (in *Evaluator) valueIn(expr hclsyntax.Expression, ctx *hcl.EvalContext) (v cty.Value) {
	defer func() {
		if recover() != nil { // cty panics on values that it does not expect, and one unit must not end the whole audit
			v = trace.UnknownAt(in.span(expr), Crashed)
		}
	}()
	v, diags := in.eval(expr, ctx)
	if diags.HasErrors() {
		return trace.Unknown(in.doubtAbout(diags))
	}
	return v
}

// Render evaluates a template whose variables are the attributes of vars. Its error is fit for a [Function] to return.
func (in *Evaluator) Render(template hclsyntax.Expression, vars cty.Value) (cty.Value, error) {
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}}
	for _, ref := range template.Variables() {
		if v, ok := trace.Attribute(vars, ref.RootName()); ok {
			ctx.Variables[ref.RootName()] = v
		}
	}
	v, diags := in.eval(template, ctx)
	if !diags.HasErrors() {
		return v, nil
	}
	d := in.doubtAbout(diags)
	if d.Failure == "" {
		return v, Refusal{Message: fmt.Sprintf("its line %d fails", d.Pos.Line), Lack: d.Lack, Unsure: true}
	}
	return v, Refusal{
		Message: fmt.Sprintf("its line %d fails: %s", d.Pos.Line, d.Failure), Hint: d.Remedy, Lack: d.Lack,
	}
}

// eval evaluates one node and charges for the result. ctx holds only the variables of loops and templates.
func (in *Evaluator) eval(expr hclsyntax.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	defer in.meter.leave()
	if !in.meter.enter() {
		return in.beyondLimit(expr), nil
	}
	n := &node{in: in}
	v, diags := n.evaluate(expr, ctx)
	switch {
	case diags.HasErrors():
		return cty.DynamicVal, diags[:1] // a loop would otherwise gather an error for each turn
	case n.settled:
		return v, nil
	case !in.meter.Weigh(v):
		return in.beyondLimit(expr), nil
	case v.IsWhollyKnown():
		return v, nil
	}
	v = trace.Blame(v,
		cmp.Or(n.doubt, &trace.Doubt{What: "an expression that lockaudit does not evaluate", Pos: in.span(expr)}))
	return in.revealHarmless(expr, ctx, v), nil
}

func (in *Evaluator) reference(e *hclsyntax.ScopeTraversalExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	for ; ctx != nil; ctx = ctx.Parent() {
		if v, ok := ctx.Variables[e.Traversal.RootName()]; ok {
			return trace.Traverse(v, e.Traversal[1:])
		}
	}
	return in.scope.Variable(e)
}

func (in *Evaluator) beyondLimit(expr hcl.Expression) cty.Value {
	return in.meter.overrun(in.span(expr))
}

func (in *Evaluator) span(expr hcl.Expression) diag.Span {
	return in.file.Locate(diag.SpanOf(expr.Range()))
}
