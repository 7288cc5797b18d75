package eval

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

func TestEvaluate(t *testing.T) {
	nested := func(opening, core, closing string) string {
		return strings.Repeat(opening, 60) + core + strings.Repeat(closing, 60)
	}
	for src, want := range map[string]string{
		`join("-", [for a in ["a", "b"] : try(upper(a), "")])`: "A-B",
		`"%{ for a in [1, 2] }${a}%{ endfor }"`:                "12",

		nested("[for a in [1, 2] : ", "a", "]"):          "",
		nested(`[for a in ["${a}${a}"] : `, "1", "]"):    "",
		nested("[for a in [[a, a]] : ", "1", "]"):        "",
		nested(`replace(`, `"aa"`, `, "a", "aaaaaaaa")`): "",
		`format("%999999999d", 1)`:                       "",
	} {
		if want == "" && testing.Short() {
			continue // spending the whole budget takes a good part of a second each time
		}
		expr, fault := syntax.ParseExpression(src)
		if fault != nil {
			t.Fatal(fault)
		}
		for range 2 { // the expression is left as it was
			ctx := &hcl.EvalContext{Functions: Functions, Variables: map[string]cty.Value{"a": cty.StringVal("a")}}
			value, diags := Evaluate(expr, ctx)
			if got, _ := syntax.AsString(value); got != want || Exceeded(diags) != (want == "") {
				t.Errorf("%.60s: got %q, %v", src, got, diags)
			}
		}
	}
}
