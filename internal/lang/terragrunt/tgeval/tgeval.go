// Package tgeval evaluates the HCL expressions of a Terragrunt configuration, in which some values are unknown.
//
// Every unknown value carries a [Reason]. A string that is only partly unknown keeps its known parts, as a [Text] with
// holes. HCL still does the work of most nodes of a syntax tree. Between nodes, this package keeps to a budget, asks
// for no variable that is not needed, and passes the reasons on. A [Scope] supplies the variables, and the functions
// that depend on more than their arguments.
package tgeval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// Crashed is the reason for a value that is unknown because its evaluation panicked.
const Crashed = "an expression that lockaudit failed to evaluate"

// Scope gives a meaning to the names in the expressions of one file.
type Scope interface {
	// Variable evaluates a reference that does not start with the variable of a loop or a template.
	Variable(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics)

	// Function returns nil for a function that the scope cannot answer.
	Function(name string) Function

	// Unredacted returns an evaluator of the same file in which the private values are known.
	// It is called only once a value has turned out to be private.
	Unredacted() *Evaluator
}

// Evaluator evaluates the expressions of one file.
type Evaluator struct {
	filename string
	src      []byte
	scope    Scope
	meter    *Meter
	deriving *derivation // of the expression that [Evaluator.SharedValue] is evaluating, or nil
}

// New returns an evaluator for the file with this name and content. It charges its work to meter.
func New(filename string, src []byte, scope Scope, meter *Meter) *Evaluator {
	return &Evaluator{filename: filename, src: src, scope: scope, meter: meter}
}

// Value evaluates an argument. An expression that fails is unknown, and its [Reason] says whether
// Terragrunt is sure to fail too.
func (ev *Evaluator) Value(expr hclsyntax.Expression) cty.Value {
	return ev.valueIn(expr, new(hcl.EvalContext))
}

// valueIn is [Evaluator.Value] with the variables of the enclosing loops and templates.
func (ev *Evaluator) valueIn(expr hclsyntax.Expression, ctx *hcl.EvalContext) (v cty.Value) {
	defer ev.survivePanic(expr, &v)
	v, diags := ev.eval(expr, ctx)
	if diags.HasErrors() {
		return Unknown(ev.reasonForError(diags))
	}
	return v
}

// survivePanic is deferred to make the value of an expression unknown after a panic. cty panics on values that it does
// not expect, and one unit must not end the whole audit.
func (ev *Evaluator) survivePanic(expr hclsyntax.Expression, v *cty.Value) {
	if recover() != nil {
		ev.markSpecific()
		*v = UnknownAt(ev.span(expr), Crashed)
	}
}

// Render evaluates a template whose variables are the attributes of vars. Its error is fit for a [Function] to return.
func (ev *Evaluator) Render(template hclsyntax.Expression, vars cty.Value) (cty.Value, error) {
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}}
	for _, ref := range template.Variables() {
		if v, ok := Attribute(vars, ref.RootName()); ok {
			ctx.Variables[ref.RootName()] = v
		}
	}
	v, diags := ev.eval(template, ctx)
	if !diags.HasErrors() {
		return v, nil
	}
	reason := ev.reasonForError(diags)
	message := fmt.Sprintf("its line %d fails", reason.Pos.Line)
	if reason.Fails() {
		message += ": " + reason.Diagnostic.Message
	}
	return v, CallError{Message: message, Hint: reason.Hint, Missing: reason.Missing, Uncertain: !reason.Fails()}
}

// eval evaluates one node and charges for the result. ctx holds only the variables of loops and templates.
func (ev *Evaluator) eval(expr hclsyntax.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	defer ev.meter.leave()
	if !ev.meter.enter() {
		return ev.overLimit(expr), nil
	}
	n := &node{ev: ev}
	v, diags := n.evaluate(expr, ctx)
	switch {
	case diags.HasErrors():
		return cty.DynamicVal, diags[:1] // a loop would otherwise gather an error for each iteration
	case n.prepaid:
		return v, nil
	case !ev.meter.SpendSizeOf(v):
		return ev.overLimit(expr), nil
	case isWhollyKnown(v):
		return v, nil
	}
	reason := n.reason
	if reason == nil {
		reason = &Reason{What: "an expression that lockaudit does not evaluate", Pos: ev.span(expr)}
	}
	return ev.revealHarmless(expr, ctx, withReason(v, reason)), nil
}

// reference looks a name up among the variables of loops and templates, and then in the scope.
func (ev *Evaluator) reference(e *hclsyntax.ScopeTraversalExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	for ; ctx != nil; ctx = ctx.Parent() {
		if v, ok := ctx.Variables[e.Traversal.RootName()]; ok {
			return Traverse(v, e.Traversal[1:])
		}
	}
	return ev.variable(e)
}

// overLimit returns the unknown value of an expression that the budget does not cover.
func (ev *Evaluator) overLimit(expr hcl.Expression) cty.Value {
	return ev.meter.overLimit(ev.span(expr))
}

func (ev *Evaluator) span(expr hcl.Expression) diag.Span { return ev.inFile(diag.SpanOf(expr.Range())) }

// inFile gives the file's name to a span that has none. Some parts of a template in a JSON string have such a span,
// which counts from the start of that string, so where they end in the file is not known.
func (ev *Evaluator) inFile(pos diag.Span) diag.Span {
	if pos.Filename == "" {
		return diag.Span{Filename: ev.filename, Line: pos.Line, Column: pos.Column}
	}
	return pos
}
