package tgeval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// node is the evaluation of one node of a syntax tree.
type node struct {
	ev *Evaluator

	reason         *Reason // of the first unknown operand; it becomes the result's reason, if the result is unknown
	isWholeOperand bool    // reason is about a whole operand, and not about one of its elements

	prepaid bool // the result has been charged to the meter already, and its unknown parts have their reasons
}

// evaluate handles the kinds of node in which HCL would lose a reason, or evaluate too much. It leaves the rest to HCL.
func (n *node) evaluate(expr hclsyntax.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return n.ev.eval(e.Expression, ctx)
	case *hclsyntax.TemplateWrapExpr:
		return n.ev.eval(e.Wrapped, ctx)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return cty.StringVal(name), nil
		}
		return n.ev.eval(e.Wrapped, ctx)
	case *hclsyntax.ScopeTraversalExpr:
		return n.ev.reference(e, ctx)
	case *hclsyntax.RelativeTraversalExpr:
		return n.traversal(e, ctx)
	case *hclsyntax.FunctionCallExpr:
		return n.call(e, ctx)
	case *hclsyntax.ConditionalExpr:
		return n.ev.conditional(e, ctx)
	case *hclsyntax.ForExpr:
		return n.forExpression(e, ctx)
	case *hclsyntax.TemplateExpr:
		return n.ev.template(e, ctx)
	case *hclsyntax.TemplateJoinExpr:
		return n.ev.forDirective(e, ctx)
	}
	return n.rebuild(expr).Value(ctx)
}

// traversal evaluates the steps after an expression. HCL would pass the summary of one step's value on to the next.
func (n *node) traversal(e *hclsyntax.RelativeTraversalExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := n.bind(e.Source, Unmark).Value(ctx)
	for _, step := range e.Traversal {
		if !diags.HasErrors() {
			v, diags = step.TraversalStep(withoutSummary(v))
		}
	}
	return v, diags
}

// rebuild returns a copy of a node that HCL can evaluate, but whose operands come back to [Evaluator.eval].
func (n *node) rebuild(expr hclsyntax.Expression) hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		e = new(*e)
		e.Exprs = n.bindAll(e.Exprs, keepMarks)
		return e
	case *hclsyntax.ObjectConsExpr:
		e = new(*e)
		e.Items = slices.Clone(e.Items)
		for i, item := range e.Items {
			e.Items[i].KeyExpr = n.bind(item.KeyExpr, UnmarkDeep)
			e.Items[i].ValueExpr = n.bind(item.ValueExpr, keepMarks)
		}
		return e
	case *hclsyntax.IndexExpr:
		e = new(*e)
		e.Collection, e.Key = n.bind(e.Collection, Unmark), selector{e.Key, n}
		return e
	case *hclsyntax.SplatExpr:
		e = new(*e)
		e.Source, e.Each = n.bind(e.Source, Unmark), n.bind(e.Each, keepMarks)
		return e
	case *hclsyntax.BinaryOpExpr:
		e = new(*e)
		e.LHS, e.RHS = n.bind(e.LHS, UnmarkDeep), n.bind(e.RHS, UnmarkDeep)
		return e
	case *hclsyntax.UnaryOpExpr:
		e = new(*e)
		e.Val = n.bind(e.Val, UnmarkDeep)
		return e
	}
	return expr
}

// markFilter removes the marks that would be untrue of a node's result. It is one of three functions:
//
//   - [keepMarks] for an operand that becomes a part of the result
//   - [Unmark] for an operand whose elements become parts of the result
//   - [UnmarkDeep] for an operand from which something new is computed
type markFilter func(cty.Value) cty.Value

func keepMarks(v cty.Value) cty.Value { return v }

// operand stands for an operand in a node that [node.rebuild] has copied.
type operand struct {
	hclsyntax.Expression
	parent *node
	filter markFilter
}

// Value evaluates the operand with our evaluator, and tells its parent why it is unknown, if it is.
func (o operand) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := o.parent.ev.eval(o.Expression, ctx)
	o.parent.noteReason(v)
	return o.filter(v), diags
}

// noteReason records why an operand is unknown. It prefers an operand that is unknown as a whole, because the node may
// not even use the unknown element of another operand.
func (n *node) noteReason(v cty.Value) {
	if reason := MarkedText(v).Reason(); reason != nil && !n.isWholeOperand {
		n.reason, n.isWholeOperand = reason, true
	} else if n.reason == nil {
		n.reason = ReasonIn(v)
	}
}

// bind wraps an operand of the node, so that HCL hands its evaluation back to [Evaluator.eval].
func (n *node) bind(expr hclsyntax.Expression, filter markFilter) hclsyntax.Expression {
	if expr == nil {
		return nil
	}
	return operand{expr, n, filter}
}

func (n *node) bindAll(exprs []hclsyntax.Expression, filter markFilter) []hclsyntax.Expression {
	bound := make([]hclsyntax.Expression, len(exprs))
	for i, expr := range exprs {
		bound[i] = n.bind(expr, filter)
	}
	return bound
}
