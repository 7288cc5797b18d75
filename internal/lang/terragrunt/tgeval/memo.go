package tgeval

import (
	"slices"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Memo remembers the last value of each expression, because all the units below a parent evaluate the parent's
// expressions, and mostly alike. Its zero value is ready to use, and it is safe for concurrent use.
type Memo struct {
	last once.Map[hclsyntax.Expression, *atomic.Pointer[derivation]]
}

// derivation is the value of an expression, with all that it has got from its scope.
type derivation struct {
	value      cty.Value
	cost       int // what each unit that uses the value pays, beside the cost of the references
	references []resolved
	seen       map[*hclsyntax.ScopeTraversalExpr]bool
	isSpecific bool // the scope has given more than the values of references, so no other scope can use it
}

// resolved is a reference with its value.
type resolved struct {
	ref   *hclsyntax.ScopeTraversalExpr
	value cty.Value
}

// SharedValue is [Evaluator.Value], but takes the memo's value if the references that led to that have the same values
// in this scope. A scope must use it for all of its expressions, or for none.
func (ev *Evaluator) SharedValue(expr hclsyntax.Expression, memo *Memo) (v cty.Value) {
	defer ev.survivePanic(expr, &v)
	last := memo.last.Get(expr, func() *atomic.Pointer[derivation] { return new(atomic.Pointer[derivation]) })
	outer := ev.deriving
	defer func() { ev.deriving = outer }()
	if d := last.Load(); d != nil && ev.agreesWith(d) && ev.meter.Spend(d.cost) {
		return d.value
	}
	d := &derivation{seen: map[*hclsyntax.ScopeTraversalExpr]bool{}}
	ev.deriving = d
	cost, limited := ev.meter.CostOf(func() { d.value = ev.Value(expr) })
	if !limited && !d.isSpecific {
		d.value, d.cost = Summarize(d.value), d.cost+cost
		last.Store(d)
	}
	return d.value
}

// agreesWith reports whether the references of a derivation have the same values in this scope. It asks for them in
// order and stops at the first that differs, so it evaluates nothing that the expression would not.
func (ev *Evaluator) agreesWith(d *derivation) bool {
	ev.meter.depth++ // a chain of locals has to meet the limit on depth here too
	defer ev.meter.leave()
	return ev.meter.depth <= maxDepth && !slices.ContainsFunc(d.references, func(was resolved) bool {
		v, diags := ev.scope.Variable(was.ref)
		if s := markOf[summary](v); s != nil {
			return s != markOf[summary](was.value)
		}
		return diags.HasErrors() || !v.RawEquals(was.value)
	})
}

// variable asks the scope for the value of a reference, and notes that in the current derivation.
func (ev *Evaluator) variable(ref *hclsyntax.ScopeTraversalExpr) (v cty.Value, diags hcl.Diagnostics) {
	d := ev.deriving
	if d == nil || d.seen[ref] {
		return ev.scope.Variable(ref)
	}
	cost, _ := ev.meter.CostOf(func() { v, diags = ev.scope.Variable(ref) })
	d.seen[ref], d.references = true, append(d.references, resolved{ref, v})
	d.cost -= cost
	d.isSpecific = d.isSpecific || diags.HasErrors()
	return v, diags
}

// markSpecific notes that the current expression depends on more of its scope than the values of references.
func (ev *Evaluator) markSpecific() {
	if ev.deriving != nil {
		ev.deriving.isSpecific = true
	}
}
