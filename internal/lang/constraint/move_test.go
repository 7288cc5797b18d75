package constraint

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAConstraintMovesInItsOwnStyle(t *testing.T) {
	for _, c := range []struct{ from, to, moved, widened string }{
		{"5.31.0", "6.4.0", "6.4.0", ">= 5.31.0, <= 6.4.0"},
		{"= 5.31.0", "6.4.0", "= 6.4.0", ">= 5.31.0, <= 6.4.0"},
		{"5.31", "6.4.2", "6.4.2", ">= 5.31, <= 6.4.2"},
		{"v5.31.0", "6.4.0", "v6.4.0", ">= v5.31.0, <= v6.4.0"},
		{"~> 5.0", "6.4.2", "~> 6.4", ">= 5.0, < 7.0"},
		{"~>5.31.0", "6.4.2", "~>6.4.2", ">=5.31.0, <6.5.0"},
		{">= 5.0, < 6.0", "6.4.0", ">= 5.0, < 7.0", ">= 5.0, < 7.0"},
		{">=5,<6", "7.1.0", ">=5,<8", ">=5,<8"},
		{"< 5.40.0", "6.4.0", "< 6.5.0", "< 6.5.0"},
		{"<= 5.99", "6.4.2", "<= 6.4.2", "<= 6.4.2"},
		{">= 5.0", "6.4.0", ">= 5.0", ">= 5.0"},
		{"~> 5.0, != 5.2.0", "6.4.0", "~> 6.4, != 5.2.0", ">= 5.0, < 7.0, != 5.2.0"},
		{"!= 6.4.0, >= 5.0", "6.4.0", ">= 5.0", ">= 5.0"},
		{"!= 6.4.0", "6.4.0", ">= 0", ">= 0"},
		{"> 6.0", "5.31.0", ">= 5.31", ">= 5.31"},
		{"~> 6.4", "5.31.0", "~> 5.31", ">= 5.31, < 7.0"},
		{"~> 5.0", "6.0.0-beta1", "6.0.0-beta1", ">= 5.0, < 7.0"},
	} {
		from := Of(Module, c.from)
		to, _ := ParseVersion(c.to)
		if moved, widened := from.MoveTo(to), from.Widen(to); moved != c.moved || widened != c.widened {
			t.Errorf("%q to %s: moved to %q and widened to %q, want %q and %q",
				c.from, to, moved, widened, c.moved, c.widened)
		}
	}
}

func TestAMovedConstraintAdmitsItsTarget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() Version {
		return Version{Major: random.Uint64N(3), Minor: random.Uint64N(3), Patch: random.Uint64N(3)}
	}
	operators := []string{"", "= ", "!= ", "> ", ">=", "< ", "<= ", "~> "}
	for range 3000 {
		var terms []string
		for range 1 + random.IntN(3) {
			terms = append(terms, operators[random.IntN(len(operators))]+formatNumbers(some(), 1+random.IntN(3)))
		}
		dialect, to := Dialect(random.IntN(4)), some()
		from := Of(dialect, strings.Join(terms, ", "))
		if to == (Version{}) {
			continue // to the engines, 0.0.0 is no version
		}
		moved, widened := Of(dialect, from.MoveTo(to)), Of(dialect, from.Widen(to))
		what := fmt.Sprintf("dialect %d: %q to %s gives %q and %q", dialect, from, to, from.MoveTo(to), from.Widen(to))
		if moved == nil || widened == nil || !moved.Admits(to) || !widened.Admits(to) ||
			from.Admits(to) && moved != from {
			t.Fatal(what)
		}
		for range 10 {
			if v := some(); from.Admits(v) && !widened.Admits(v) {
				t.Fatalf("%s, and %s is lost", what, v)
			}
		}
	}
}
