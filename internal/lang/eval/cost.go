package eval

import (
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// CostOf estimates the most that a call can cost, for the functions whose work or result can far exceed their
// arguments. It returns 0 for the other functions, whose results are weighed after the call.
func CostOf(name string, args []cty.Value) int {
	var text [3]string
	for i, arg := range args[:min(len(args), len(text))] {
		arg, _ = arg.Unmark()
		text[i], _ = syntax.AsString(arg)
	}
	switch name {
	case "replace":
		return len(text[0]) * (len(text[1]) + len(text[2])) / 8
	case "regex", "regexall":
		return len(text[0]) * len(text[1])
	case "join":
		return len(text[0]) * SizeOf(cty.TupleVal(args)) / ValueCost
	case "split":
		return ValueCost * strings.Count(text[1], text[0])
	case "indent":
		return parseWidth(text[0]) * (1 + strings.Count(text[1], "\n"))
	case "format", "formatlist":
		return formatCost(text[0], SizeOf(cty.TupleVal(args)))
	case "distinct":
		size := SizeOf(cty.TupleVal(args))
		return size * size / ValueCost / 8
	case "parseint":
		return len(text[0]) * len(text[0]) / 64
	case "csvdecode": // each row repeats the names in the first
		header, _, _ := strings.Cut(text[0], "\n")
		return len(header) * strings.Count(text[0], "\n")
	case "setproduct":
		return productCost(args)
	}
	return 0
}

// productCost is the size of all the combinations of one element from each argument.
func productCost(args []cty.Value) int {
	cost := ValueCost * len(args)
	for _, arg := range args {
		arg, _ = arg.Unmark()
		if arg.IsKnown() && !arg.IsNull() && arg.CanIterateElements() {
			cost = min(cost*arg.LengthInt(), int(FullBudget)+1)
		}
	}
	return cost
}

var (
	verbs  = lazyregexp.New(`%[^a-zA-Z%]*`)
	digits = lazyregexp.New(`\d+`)
)

// formatCost estimates the result of a format string whose arguments have a size: each verb
// may repeat them, and pad them.
func formatCost(format string, size int) (cost int) {
	for _, verb := range verbs.FindAllString(format, -1) {
		cost += size
		for _, number := range digits.FindAllString(verb, -1) {
			cost += parseWidth(number) * size / ValueCost
		}
		cost = min(cost, int(FullBudget)+1)
	}
	return cost
}

// parseWidth reads a count of spaces or digits, and caps it at the full budget.
func parseWidth(number string) int {
	n, _ := strconv.ParseFloat(number, 64) // n is infinite if the number is too large
	return int(min(max(n, 0), float64(FullBudget)))
}
