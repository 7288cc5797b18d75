package terragrunt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

const (
	crashed      = "an expression that lockaudit failed to evaluate"
	beyondLimits = "an expression that goes beyond the limits on size and depth"
)

// value evaluates an argument. An expression that fails is unknown: it may want a file that CI makes first.
func (s *scope) value(expr hclsyntax.Expression) (v cty.Value) {
	defer func() {
		if recover() != nil { // cty panics on values that it does not expect, and one unit must not end the audit of all
			v = unknown(doubtAt(expr, crashed))
		}
	}()
	v, diags := s.eval(expr, new(hcl.EvalContext))
	if diags.HasErrors() {
		problem := syntax.Problems(s.config.name, diags)[0]
		return unknown(&Doubt{fmt.Sprintf("an expression that fails here (%s)", problem.Message), problem.Pos})
	}
	return v
}

// eval takes a syntax tree one node at a time. HCL still does the work of most nodes, but in between, this keeps
// to the budget, asks for no local that is not needed, and keeps a [trace] on what is unknown.
// ctx holds only the variables of loops and templates.
func (s *scope) eval(expr hclsyntax.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if s.depth++; s.depth > maxDepth {
		s.budget = -1
	}
	defer func() { s.depth-- }()
	if !s.budget.Spend(1) {
		return s.beyondLimit(expr), nil
	}
	n := &node{scope: s}
	v, diags := n.evaluate(expr, ctx)
	switch {
	case diags.HasErrors():
		return cty.DynamicVal, diags[:1] // a loop would gather one for each turn
	case n.settled:
		return v, nil
	case !s.budget.Weigh(v):
		return s.beyondLimit(expr), nil
	case v.IsWhollyKnown():
		return v, nil
	}
	return blame(v, cmp.Or(n.doubt, doubtAt(expr, "an expression that lockaudit does not evaluate"))), nil
}

func (s *scope) beyondLimit(expr hcl.Expression) cty.Value {
	if s.excess == nil {
		s.excess = doubtAt(expr, beyondLimits)
	}
	s.personal = true
	return unknown(s.excess)
}

func doubtAt(expr hcl.Expression, what string) *Doubt {
	return &Doubt{what, syntax.SpanOf(expr.Range())}
}

// blame gives a reason to each unknown part of a value that has none.
func blame(v cty.Value, d *Doubt) cty.Value {
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		// A set cannot keep a trace on one element, and with one unknown, not even its size is known.
		if !part.IsKnown() && !part.IsMarked() || part.Type().IsSetType() && !part.IsWhollyKnown() {
			return unknown(d), nil
		}
		return part, nil
	})
	return v
}

// node evaluates one node, and notes the first doubt among its operands.
type node struct {
	*scope
	doubt  *Doubt
	direct bool // it is of a whole operand

	settled bool // the result has been weighed before, and has its traces
}

func (n *node) evaluate(expr hclsyntax.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return n.eval(e.Expression, ctx)
	case *hclsyntax.TemplateWrapExpr:
		return n.eval(e.Wrapped, ctx)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return cty.StringVal(name), nil
		}
		return n.eval(e.Wrapped, ctx)
	case *hclsyntax.ScopeTraversalExpr:
		return n.reference(e, ctx)
	case *hclsyntax.FunctionCallExpr:
		return n.call(e, ctx)
	case *hclsyntax.ConditionalExpr:
		return n.conditional(e, ctx)
	case *hclsyntax.TemplateExpr:
		return n.template(e, ctx)
	case *hclsyntax.TemplateJoinExpr:
		return n.loop(e, ctx)
	}
	return n.rebuild(expr).Value(ctx)
}

// rebuild returns a copy of a node whose operands come back to [scope.eval].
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
			e.Items[i] = hclsyntax.ObjectConsItem{KeyExpr: n.bind(item.KeyExpr, plain), ValueExpr: n.bind(item.ValueExpr, whole)}
		}
		return e
	case *hclsyntax.ForExpr:
		e = new(*e)
		e.CollExpr, e.KeyExpr, e.ValExpr, e.CondExpr = n.bind(e.CollExpr, bare), n.bind(e.KeyExpr, plain), n.bind(e.ValExpr, whole), n.bind(e.CondExpr, plain)
		return e
	case *hclsyntax.IndexExpr:
		e = new(*e)
		e.Collection, e.Key = n.bind(e.Collection, bare), n.bind(e.Key, plain)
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

// A trace must not outlive a change to its value. So an operand is passed whole where it becomes a part of the result,
// bare where its own parts do, and plain where something new is made of it.
func whole(v cty.Value) cty.Value { return v }

func plain(v cty.Value) cty.Value {
	v, _ = v.UnmarkDeep()
	return v
}

// operand stands in a rebuilt node for one of its operands.
type operand struct {
	hclsyntax.Expression
	of   *node
	pass func(cty.Value) cty.Value
}

func (o operand) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := o.of.eval(o.Expression, ctx)
	o.of.note(v)
	return o.pass(v), diags
}

// note prefers an operand that is unknown as a whole, since an unknown part of another may not even be used.
func (n *node) note(v cty.Value) {
	if d := markOf(v).doubt(); d != nil && !n.direct {
		n.doubt, n.direct = d, true
	} else if n.doubt == nil {
		n.doubt = doubtIn(v)
	}
}

func (n *node) bind(expr hclsyntax.Expression, pass func(cty.Value) cty.Value) hclsyntax.Expression {
	if expr == nil {
		return nil
	}
	return operand{expr, n, pass}
}

func (n *node) bindAll(exprs []hclsyntax.Expression, pass func(cty.Value) cty.Value) []hclsyntax.Expression {
	bound := make([]hclsyntax.Expression, len(exprs))
	for i, expr := range exprs {
		bound[i] = n.bind(expr, pass)
	}
	return bound
}

func failure(at hcl.Expression, format string, args ...any) (cty.Value, hcl.Diagnostics) {
	return cty.DynamicVal, hcl.Diagnostics{{Severity: hcl.DiagError, Summary: fmt.Sprintf(format, args...), Subject: at.Range().Ptr()}}
}
