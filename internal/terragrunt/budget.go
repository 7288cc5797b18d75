package terragrunt

import (
	"regexp"

	"github.com/zclconf/go-cty/cty"
)

// budget is what is left of the work that one unit may cause, counted in bytes of values made.
// A few lines can ask for more than any machine has: locals that each double the one before, or loops within loops.
type budget int

const (
	fullBudget budget = 64 << 20

	valueCost  = 128   // of any value, besides its text
	maxNesting = 200   // of a value
	maxDepth   = 2_000 // of expressions, with the locals and files that they lead to
	maxBits    = 1024  // of a number: spelling out 1e99999999 would take minutes
)

// spend reports whether the cost was within the budget.
func (b *budget) spend(cost int) bool {
	*b = max(*b-budget(cost), -1)
	return *b >= 0
}

var hugeNumber = regexp.MustCompile(`^[-+]?[\d._]+[eEpP][-+]?0*[1-9]\d{5,9}$`)

// weigh spends the size of a value. Its parts may be shared, so only a walk that gives up in time can tell it.
func (b *budget) weigh(v cty.Value, nesting int) bool {
	if !b.spend(valueCost) || nesting > maxNesting || !b.weighTrace(markOf(v)) {
		return false
	}
	switch v = bare(v); {
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		return b.spend(len(v.AsString())) && !hugeNumber.MatchString(v.AsString())
	case v.Type() == cty.Number:
		exponent := v.AsBigFloat().MantExp(nil)
		return max(exponent, -exponent) <= maxBits
	case v.CanIterateElements():
		for key, element := range v.Elements() {
			named := key.Type() == cty.String && key.IsKnown() && !key.IsNull() // a set's keys are its elements
			if named && !b.spend(len(key.AsString())) || !b.weigh(element, nesting+1) {
				return false
			}
		}
	}
	return true
}

func (b *budget) weighTrace(t trace) bool {
	for _, p := range t {
		if !b.spend(valueCost + len(p.text)) {
			return false
		}
		for _, branch := range p.branches {
			if !b.weighTrace(branch) {
				return false
			}
		}
	}
	return true
}

// sizeOf returns what [budget.weigh] would spend, or about the whole budget.
func sizeOf(v cty.Value) int {
	left := fullBudget
	left.weigh(v, 0)
	return int(fullBudget - left)
}
