package terragrunt

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/syntax"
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

// sizeOf returns what [budget.weigh] would spend, or more than any budget has.
func sizeOf(v cty.Value) int {
	left := fullBudget
	if !left.weigh(v, 0) {
		left = -1
	}
	return int(fullBudget - left)
}

// weighed is a value that units share, with what it costs each of them.
type weighed struct {
	value cty.Value
	cost  int
}

// costOf bounds the work of a function that can make far more than it is given. The rest are weighed afterwards.
func costOf(name string, args []cty.Value) int {
	var text [3]string
	for i, arg := range args[:min(len(args), len(text))] {
		text[i], _ = syntax.AsString(bare(arg))
	}
	switch name {
	case "replace":
		return len(text[0]) * (len(text[1]) + len(text[2])) / 8
	case "regex", "regexall":
		return len(text[0]) * len(text[1])
	case "join":
		return len(text[0]) * sizeOf(cty.TupleVal(args)) / valueCost
	case "split":
		return valueCost * strings.Count(text[1], text[0])
	case "indent":
		return width(text[0]) * (1 + strings.Count(text[1], "\n"))
	case "format", "formatlist":
		return formatCost(text[0], sizeOf(cty.TupleVal(args)))
	case "distinct":
		size := sizeOf(cty.TupleVal(args))
		return size * size / valueCost / 8
	}
	return 0
}

var (
	verbs  = regexp.MustCompile(`%[^a-zA-Z%]*`)
	digits = regexp.MustCompile(`\d+`)
)

func formatCost(format string, size int) (cost int) {
	for _, verb := range verbs.FindAllString(format, -1) {
		cost += size
		for _, number := range digits.FindAllString(verb, -1) {
			cost += width(number) * size / valueCost
		}
		cost = min(cost, int(fullBudget)+1)
	}
	return cost
}

func width(number string) int {
	n, _ := strconv.ParseFloat(number, 64) // infinite if it is too large
	return int(min(max(n, 0), float64(fullBudget)))
}

// nesting counts brackets, whether or not they are in a string.
func nesting(text string) (deepest int) {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}
