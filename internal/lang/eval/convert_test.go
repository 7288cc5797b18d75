package eval

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

func TestConvert(t *testing.T) {
	const large = `[for a in [1,2,3,4,5,6,7,8] : [for b in [1,2,3,4,5,6,7,8] : [for c in [1,2,3,4,5,6,7,8] :
		[1,2,3,4,5,6,7,8]]]]`
	for src, want := range map[string]string{
		`convert(1, string)`: "1",
		`convert({}, object({a = optional(string, "b")})).a`:      "b",
		`convert(null, list(any)) == null`:                        "true",
		`convert("a", number)`:                                    "an error",
		`convert("a", text)`:                                      "an error",
		`convert(` + large + `, list(any))`:                       "too large",
		`convert({}, object({a = optional(any, ` + large + `)}))`: "too large",
	} {
		expr, fault := syntax.ParseExpression(src)
		if fault != nil {
			t.Fatal(fault)
		}
		var got string
		functions := map[string]function.Function{"convert": Convert(func() { got = "too large" })}
		value, diags := Evaluate(expr, &hcl.EvalContext{Functions: functions})
		if text, ok := syntax.AsString(value); diags.HasErrors() {
			got = "an error"
		} else if ok {
			got = text
		}
		if got != want {
			t.Errorf("%.60s: got %q, want %q", src, got, want)
		}
	}
}
