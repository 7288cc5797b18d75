package eval

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// These are the functions that are written here, and not taken from cty.
func TestFunctions(t *testing.T) {
	const fails, unknown = "(fails)", "(unknown)"
	ctx := &hcl.EvalContext{Functions: Functions, Variables: map[string]cty.Value{"later": cty.DynamicVal}}
	for src, want := range map[string]string{
		`alltrue([])`:                      "true",
		`alltrue([true, null])`:            "false",
		`anytrue([])`:                      "false",
		`anytrue([false, "true"])`:         "true",
		`anytrue([false, later])`:          unknown,
		`coalesce(null, "", "b")`:          "b",
		`coalesce(null, "")`:               fails,
		`endswith("abc", "bc")`:            "true",
		`startswith("abc", "bc")`:          "false",
		`strcontains("abc", "b")`:          "true",
		`index(["a", "b"], "b")`:           "1",
		`index(["a"], "b")`:                fails,
		`index([later, "b"], "b")`:         unknown,
		`length("héé")`:                    "3",
		`length({ a = 1, b = 2 })`:         "2",
		`length(1)`:                        fails,
		`lookup({ a = 1 }, "a")`:           "1",
		`lookup({ a = 1 }, "b", 2)`:        "2",
		`lookup({ a = 1 }, "b")`:           fails,
		`one(["a"])`:                       "a",
		`one([]) == null`:                  "true",
		`one(["a", "b"])`:                  fails,
		`replace("a.b", ".", "-")`:         "a-b",
		`replace("a1", "/(\\d)/", "<$1>")`: "a<1>",
		`sum([1, 2.5])`:                    "3.5",
		`sum([])`:                          fails,
	} {
		expr, fault := syntax.ParseExpression(src)
		if fault != nil {
			t.Fatal(fault)
		}
		value, diags := Evaluate(expr, ctx)
		got, _ := syntax.AsString(value)
		if diags.HasErrors() {
			got = fails
		} else if !value.IsKnown() {
			got = unknown
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", src, got, want)
		}
	}
}

func TestSizeOf(t *testing.T) {
	deep := cty.True
	for range maxNesting + 1 {
		deep = cty.TupleVal([]cty.Value{deep})
	}
	const beyond = int(FullBudget) + 1
	for name, c := range map[string]struct {
		value cty.Value
		want  int
	}{
		"a string":              {cty.StringVal("abc"), ValueCost + 3},
		"an object":             {cty.ObjectVal(map[string]cty.Value{"key": cty.True}), 2*ValueCost + 3},
		"a huge number":         {cty.MustParseNumberVal("1e9999"), beyond},
		"a huge number as text": {cty.StringVal("1e9999999"), beyond},
		"a deep list":           {deep, beyond},
	} {
		if got := SizeOf(c.value); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestCostOfForeseesALargeResult(t *testing.T) {
	long := cty.StringVal(strings.Repeat("a", 1<<16))
	list := cty.ListVal(slices.Repeat([]cty.Value{cty.True}, 100))
	for _, c := range []struct {
		name   string
		args   []cty.Value
		beyond bool
	}{
		{"upper", []cty.Value{long}, false},
		{"replace", []cty.Value{long, cty.StringVal("a"), cty.StringVal("b")}, false},
		{"replace", []cty.Value{long, cty.StringVal("a"), long}, true},
		{"format", []cty.Value{cty.StringVal("%5d"), cty.Zero}, false},
		{"format", []cty.Value{cty.StringVal("%999999999d"), cty.Zero}, true},
		{"setproduct", []cty.Value{list, list}, false},
		{"setproduct", []cty.Value{list, list, list}, true},
	} {
		if cost := CostOf(c.name, c.args); cost > int(FullBudget) != c.beyond {
			t.Errorf("%s of %d arguments costs %d", c.name, len(c.args), cost)
		}
	}
}
