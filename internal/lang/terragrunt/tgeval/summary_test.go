package tgeval

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// valueScope gives one value to every name.
type valueScope struct {
	testScope
	value cty.Value
}

func (s valueScope) Variable(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics) {
	return Traverse(s.value, ref.Traversal[1:])
}

// outcome is all that can be told of an evaluation.
type outcome struct {
	value    string
	reason   *Reason
	failures []*Reason
	cost     int
}

// outcomeOf evaluates an expression in which every name has one value.
func outcomeOf(t *testing.T, value cty.Value, src string, evaluate func(*Evaluator) cty.Value) (o outcome) {
	t.Helper()
	ev := New("a.hcl", []byte(src), valueScope{value: value}, NewMeter(new(Decoder)))
	var v cty.Value
	o.cost, _ = ev.meter.CostOf(func() { v = evaluate(ev) })
	o.value, o.reason, o.failures = UnmarkDeep(v).GoString(), ReasonIn(v), FailuresIn(v)
	return o
}

func parsed(t *testing.T, src string) hclsyntax.Expression {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(src), "a.hcl", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return expr
}

func TestASummaryChangesNoResultAndNoCost(t *testing.T) {
	rows := map[string]cty.Value{}
	for i := range 40 {
		rows[fmt.Sprint("r", i)] = cty.ObjectVal(map[string]cty.Value{"n": cty.NumberIntVal(int64(i))})
	}
	known := cty.ObjectVal(rows)
	rows["gap"] = UnknownAt(diag.Start("a.hcl"), "a gap")
	rows["failure"] = Unknown(&Reason{What: "a failure", Diagnostic: new(diag.Diagnostic)})
	plain := cty.ObjectVal(map[string]cty.Value{
		"known": known, "partly": cty.ObjectVal(rows), "list": cty.TupleVal([]cty.Value{known, known}),
	})
	summarized := Summarize(plain)
	if markOf[summary](Unmark(summarized).GetAttr("known")) == nil {
		t.Fatal("the table has no summary")
	}
	for _, src := range []string{
		`v`, `[v.known, v.partly]`, `v.known.r1`, `v["partly"]["gap"]`, `(v).known.r1`, `(v).partly.r1.n`,
		`(v).partly.gap.a`, `(v).known.none.a`, `v.list[*].r2`, `v.list.*.r2.n`, `[for k, row in v.known : row.n]`,
		`{ for k, part in v : k => part }`, `try(v.partly, 1)`, `try(v.known, 1)`, `can(v.known.none)`,
		`lookup(v.known, "r3")`, `lookup(v.known, "none", v.list)`, `lookup(v.known, "none")`, `lookup(v, "known")`,
		`lookup(v.partly, "r3", 1)`, `lookup(v.known, v.partly.gap, 1)`, `merge(v, { a = 1 })`, `merge(v.list...)`,
		`merge(v.partly, v.partly.gap)`, `length(v.partly)`, `jsonencode(v.partly)`, `toset(v.list)`, `"a${v.known}"`,
		`v.known == v.list[0]`, `v.partly.gap ? v.known : v.list[1]`,
	} {
		expr := parsed(t, src)
		evaluate := func(ev *Evaluator) cty.Value { return ev.Value(expr) }
		got, want := outcomeOf(t, summarized, src, evaluate), outcomeOf(t, plain, src, evaluate)
		if !reflect.DeepEqual(got, want) || got.reason != nil && got.reason.What == Crashed {
			t.Errorf("%s: got %.300v, want %.300v", src, got, want)
		}
	}
}

func TestLookupInAnObject(t *testing.T) {
	object := cty.ObjectVal(map[string]cty.Value{"a": cty.StringVal("x"), "1": cty.StringVal("y")})
	for src, want := range map[string]string{
		`lookup(v, "a", "z")`: "x", `lookup(v, 1)`: "y", `lookup(v, "b", "z")`: "z",
	} {
		got := outcomeOf(t, object, src, func(ev *Evaluator) cty.Value { return ev.Value(parsed(t, src)) })
		if got.value != cty.StringVal(want).GoString() {
			t.Errorf("%s: got %+v, want %s", src, got, want)
		}
	}
}
