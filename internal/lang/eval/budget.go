// Package eval evaluates expressions within a budget, and has the functions that depend only on their arguments.
//
// The budget is needed because a few lines can ask for more than any machine has:
// locals that each double the one before, or loops within loops.
package eval

import (
	"regexp"

	"github.com/zclconf/go-cty/cty"
)

// Budget is what is left of the work that may be done, counted in bytes of values made.
type Budget int

// Mark is a mark on a value that has a size of its own.
type Mark interface{ Weigh(*Budget) bool }

const (
	// Full is what an evaluation starts with.
	Full Budget = 64 << 20

	// ValueCost is that of any value, besides its text.
	ValueCost = 128

	maxNesting = 200  // of a value
	maxBits    = 1024 // of a number: spelling out 1e99999999 would take minutes
)

// Spend reports whether the cost was within the budget.
func (b *Budget) Spend(cost int) bool {
	*b = max(*b-Budget(cost), -1)
	return *b >= 0
}

var hugeNumber = regexp.MustCompile(`^[-+]?[\d._]+[eEpP][-+]?0*[1-9]\d{5,9}$`)

// Weigh spends the size of a value. Its parts may be shared, so only a walk that gives up in time can tell it.
func (b *Budget) Weigh(v cty.Value) bool { return b.weigh(v, 0) }

func (b *Budget) weigh(v cty.Value, nesting int) bool {
	if !b.Spend(ValueCost) || nesting > maxNesting {
		return false
	}
	v, marks := v.Unmark()
	for mark := range marks {
		if m, ok := mark.(Mark); ok && !m.Weigh(b) {
			return false
		}
	}
	switch {
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		return b.Spend(len(v.AsString())) && !hugeNumber.MatchString(v.AsString())
	case v.Type() == cty.Number:
		exponent := v.AsBigFloat().MantExp(nil)
		return max(exponent, -exponent) <= maxBits
	case v.CanIterateElements():
		for key, element := range v.Elements() {
			named := key.Type() == cty.String && key.IsKnown() && !key.IsNull() // a set's keys are its elements
			if named && !b.Spend(len(key.AsString())) || !b.weigh(element, nesting+1) {
				return false
			}
		}
	}
	return true
}

// SizeOf returns what [Budget.Weigh] would spend, or more than any budget has.
func SizeOf(v cty.Value) int {
	left := Full
	if !left.weigh(v, 0) {
		left = -1
	}
	return int(Full - left)
}
