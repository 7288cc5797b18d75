// Package eval evaluates HCL expressions within a budget, and with functions that depend only on their arguments.
//
// The budget is needed because a few lines can ask for more than any machine has:
// locals that each double the one before, or loops within loops.
package eval

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Budget is how much work an evaluation may still do, counted in bytes of the values that it makes.
type Budget int

// Mark is a cty mark that holds data of its own, which is charged to the budget together with the marked value.
type Mark interface{ Charge(*Budget) bool }

// SizeMark is a cty mark that has the [SizeOf] of the marked value, which then need not be walked through.
type SizeMark interface{ Size() int }

const (
	// FullBudget is the budget that an evaluation starts with.
	FullBudget Budget = 64 << 20

	// ValueCost is what each value costs, in addition to the length of its text.
	ValueCost = 128

	maxNesting = 200  // levels in a value
	maxBits    = 1024 // in a number's exponent: spelling out 1e99999999 would take minutes
)

// Spend takes cost from the budget, and reports whether the budget covered it.
func (b *Budget) Spend(cost int) bool {
	*b = max(*b-Budget(cost), -1)
	return *b >= 0
}

var hugeNumber = lazyregexp.New(`^[-+]?[\d._]+[eEpP][-+]?0*[1-9]\d{5,9}$`)

// isHugeNumber reports whether a string such as "1e999999" would take minutes to convert to a number and back.
func isHugeNumber(text string) bool {
	return text != "" && strings.IndexByte("+-._0123456789", text[0]) >= 0 && strings.ContainsAny(text, "eEpP") &&
		hugeNumber.MatchString(text)
}

// Charge spends the size of a value, and reports whether it is within the budget and the limits on nesting and numbers.
// A value whose parts are shared can be far larger than its memory, so the walk stops once the budget is spent.
func (b *Budget) Charge(v cty.Value) bool { return b.charge(v, 0) }

func (b *Budget) charge(v cty.Value, nesting int) bool {
	if !b.Spend(ValueCost) || nesting > maxNesting {
		return false
	}
	v, marks := v.Unmark()
	for mark := range marks {
		switch m := mark.(type) {
		case SizeMark:
			return b.Spend(m.Size() - ValueCost)
		case Mark:
			if !m.Charge(b) {
				return false
			}
		}
	}
	switch {
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		return b.Spend(len(v.AsString())) && !isHugeNumber(v.AsString())
	case v.Type() == cty.Number:
		exponent := v.AsBigFloat().MantExp(nil)
		return max(exponent, -exponent) <= maxBits
	case v.CanIterateElements():
		return b.chargeElements(v, nesting+1)
	}
	return true
}

func (b *Budget) chargeElements(collection cty.Value, nesting int) bool {
	for key, element := range collection.Elements() {
		named := key.Type() == cty.String && key.IsKnown() && !key.IsNull() // a set's keys are its elements
		if named && !b.Spend(len(key.AsString())) || !b.charge(element, nesting) {
			return false
		}
	}
	return true
}

// SizeOf returns what [Budget.Charge] would spend on a value,
// or more than [FullBudget] if the value is beyond the limits.
func SizeOf(v cty.Value) int {
	left := FullBudget
	if !left.charge(v, 0) {
		left = -1
	}
	return int(FullBudget - left)
}
