package tgeval

import (
	"reflect"
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

func TestAMemoChangesNoResultAndNoCost(t *testing.T) {
	scopeWith := func(a string, b cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"a": cty.StringVal(a), "b": b})
	}
	scopes := []cty.Value{
		scopeWith("x", cty.True), scopeWith("x", cty.False), scopeWith("y", cty.False), cty.EmptyObjectVal,
		scopeWith("y", UnknownAt(diag.Start("a.hcl"), "one")), scopeWith("y", UnknownAt(diag.Start("a.hcl"), "other")),
	}
	for src, isShared := range map[string]bool{
		`1`: true, `upper(v.a)`: true, `v.b ? v.a : "z"`: true, `[for i in [1, 2] : "${v.a}${i}"]`: true,
		`try(v.a, "z")`: true, `{ a = v.b }`: true, `v.a + 1`: true,

		`try(missing(), v.a)`: false, `try(v.none, 1)`: false,
	} {
		expr, memo := parsed(t, src), new(Memo)
		for _, scope := range slices.Concat(scopes, scopes[:1], scopes[:1], scopes[1:]) {
			got := outcomeOf(t, scope, src, func(ev *Evaluator) cty.Value { return ev.SharedValue(expr, memo) })
			want := outcomeOf(t, scope, src, func(ev *Evaluator) cty.Value { return ev.Value(expr) })
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s with %#v: got %+v, want %+v", src, scope, got, want)
			}
		}
		last, _ := memo.last.Peek(expr)
		kept := last.Load()
		outcomeOf(t, scopes[len(scopes)-1], src, func(ev *Evaluator) cty.Value { return ev.SharedValue(expr, memo) })
		if got := kept != nil && kept == last.Load(); got != isShared {
			t.Errorf("%s: shared is %t", src, got)
		}
	}
}
