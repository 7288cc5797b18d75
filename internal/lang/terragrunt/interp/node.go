package interp

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// node is the evaluation of one node of a syntax tree.
type node struct {
	in *Evaluator

	doubt  *trace.Doubt // the first doubt among the operands, which is blamed if the result is unknown
	direct bool         // doubt is about a whole operand, and not about one of its elements

	settled bool // the result has been paid for already, and its unknown parts have their reasons
}

func (n *node) evaluate(expr hclsyntax.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return n.in.eval(e.Expression, ctx)
	case *hclsyntax.TemplateWrapExpr:
		return n.in.eval(e.Wrapped, ctx)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return cty.StringVal(name), nil
		}
		return n.in.eval(e.Wrapped, ctx)
	case *hclsyntax.ScopeTraversalExpr:
		return n.in.reference(e, ctx)
	case *hclsyntax.FunctionCallExpr:
		return n.call(e, ctx)
	case *hclsyntax.ConditionalExpr:
		return n.in.conditional(e, ctx)
	case *hclsyntax.ForExpr:
		return n.forEach(e, ctx)
	case *hclsyntax.TemplateExpr:
		return n.in.template(e, ctx)
	case *hclsyntax.TemplateJoinExpr:
		return n.in.loop(e, ctx)
	}
	return n.rebuild(expr).Value(ctx)
}

// rebuild returns a copy of a node that HCL can evaluate, but whose operands come back to [Evaluator.eval].
func (n *node) rebuild(expr hclsyntax.Expression) hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		e = new(*e)
		e.Exprs = n.bindAll(e.Exprs, whole)
		return e
	case *hclsyntax.ObjectConsExpr:
		e = new(*e)
		e.Items = slices.Clone(e.Items)
		for i, item := range e.Items {
			e.Items[i] = hclsyntax.ObjectConsItem{
				KeyExpr: n.bind(item.KeyExpr, plain), ValueExpr: n.bind(item.ValueExpr, whole),
			}
		}
		return e
	case *hclsyntax.IndexExpr:
		e = new(*e)
		e.Collection, e.Key = n.bind(e.Collection, bare), choice{e.Key, n}
		return e
	case *hclsyntax.RelativeTraversalExpr:
		e = new(*e)
		e.Source = n.bind(e.Source, bare)
		return e
	case *hclsyntax.SplatExpr:
		e = new(*e)
		e.Source, e.Each = n.bind(e.Source, bare), n.bind(e.Each, whole)
		return e
	case *hclsyntax.BinaryOpExpr:
		e = new(*e)
		e.LHS, e.RHS = n.bind(e.LHS, plain), n.bind(e.RHS, plain)
		return e
	case *hclsyntax.UnaryOpExpr:
		e = new(*e)
		e.Val = n.bind(e.Val, plain)
		return e
	}
	return expr
}

// passing says which marks an operand keeps, for a mark must not outlive a change to its value.
type passing func(cty.Value) cty.Value

var (
	whole passing = func(v cty.Value) cty.Value { return v } // for an operand that becomes a part of the result
	bare  passing = trace.Bare                               // for an operand whose elements become parts of the result
	plain passing = trace.Plain                              // for an operand of which something new is made
)

// operand takes the place of an operand in a rebuilt node.
type operand struct {
	hclsyntax.Expression
	of   *node
	pass passing
}

func (o operand) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := o.of.in.eval(o.Expression, ctx)
	o.of.note(v)
	return o.pass(v), diags
}

// note records an operand's doubt. It prefers an operand that is unknown as a whole,
// because the node may not even use the unknown element of another operand.
func (n *node) note(v cty.Value) {
	if d := trace.On(v).Doubt(); d != nil && !n.direct {
		n.doubt, n.direct = d, true
	} else if n.doubt == nil {
		n.doubt = trace.DoubtIn(v)
	}
}

func (n *node) bind(expr hclsyntax.Expression, pass passing) hclsyntax.Expression {
	if expr == nil {
		return nil
	}
	return operand{expr, n, pass}
}

func (n *node) bindAll(exprs []hclsyntax.Expression, pass passing) []hclsyntax.Expression {
	bound := make([]hclsyntax.Expression, len(exprs))
	for i, expr := range exprs {
		bound[i] = n.bind(expr, pass)
	}
	return bound
}
