package constraint

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apparentlymart/go-versions/versions"
	goversion "github.com/hashicorp/go-version"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// The seed is fixed, so that a failure is never a matter of luck. The command line can still choose other settings.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// Terms use the numbers 0 to 2. The grid goes well beyond them, so any range that is not empty holds one of its points.
var grid = func() []Version {
	var all []Version
	for n := range uint64(5 * 5 * 12) {
		all = append(all, Version{Major: n / 60, Minor: n / 12 % 5, Patch: n % 12})
	}
	return all[1:] // go-versions takes 0.0.0 for "no version"
}()

func drawSet(t *rapid.T, d Dialect) Set {
	term := rapid.Custom(func(t *rapid.T) string {
		choices := []string{"", "= ", "!= ", "> ", ">= ", ">= ", "< ", "<= ", "~> ", "~> "}
		operator := rapid.SampledFrom(choices).Draw(t, "operator")
		numbers := rapid.SliceOfN(rapid.SampledFrom([]string{"1", "0", "2"}), 1, 3).Draw(t, "numbers")
		if len(numbers) == 3 && d != Engine {
			numbers[2] += rapid.SampledFrom([]string{"", "", "", "-beta1", "+build"}).Draw(t, "suffix")
		}
		return operator + strings.Join(numbers, ".")
	})
	var set Set
	for _, terms := range rapid.SliceOfN(rapid.SliceOfN(term, 1, 2), 1, 4).Draw(t, "constraints") {
		c, err := Parse(d, strings.Join(terms, ", "))
		if err != nil {
			t.Fatal(err)
		}
		set = append(set, c)
	}
	return set
}

// library answers from the text alone, with none of this package's code.
func library(t *rapid.T, set Set) func(Version) bool {
	var texts []string
	for _, c := range set {
		texts = append(texts, c.text)
	}
	if set[0].dialect == Provider {
		allowed, err := versions.MeetingConstraintsStringRuby(strings.Join(texts, ", "))
		if err != nil {
			t.Fatal(err)
		}
		return allowed.Has
	}
	allowed := goversion.MustConstraints(goversion.NewConstraint(strings.Join(texts, ", ")))
	return func(v Version) bool { return allowed.Check(goversion.Must(goversion.NewVersion(v.String()))) }
}

func forEachDialect(t *testing.T, property func(*rapid.T, Set)) {
	for _, d := range []Dialect{Provider, Module, Engine} {
		t.Run(fmt.Sprint("dialect ", d), rapid.MakeCheck(func(t *rapid.T) { property(t, drawSet(t, d)) }))
	}
}

func TestRangeHoldsWhatTheLibrariesAdmit(t *testing.T) {
	forEachDialect(t, func(t *rapid.T, set Set) {
		admits, r, count := library(t, set), set.Range(), 0
		for _, v := range grid {
			if r.Has(v) != admits(v) || set.Admits(v) != admits(v) {
				t.Fatalf("%s: the library says %v, the range %q says %v, Admits says %v",
					v, admits(v), r, r.Has(v), set.Admits(v))
			}
			if admits(v) {
				count++
			}
		}
		if r.Has(Version{}) {
			count++
		}
		if r.HasRelease() != (count > 0) {
			t.Fatalf("HasRelease is %v for %q, which holds %d releases", r.HasRelease(), r, count)
		}
		if _, single := r.Single(); r.HasRelease() && single != (count == 1) {
			t.Fatalf("Single is %v for %q, which holds %d releases", single, r, count)
		}
	})
}

func TestRangeTextMeansTheRange(t *testing.T) {
	forEachDialect(t, func(t *rapid.T, set Set) {
		r := set.Range()
		if !r.HasRelease() {
			return
		}
		spelt, err := Parse(set[0].dialect, strings.NewReplacer("only ", "", "any release", ">= 0").Replace(r.String()))
		if err != nil {
			t.Fatalf("%q: %v", r, err)
		}
		again := library(t, Set{spelt})
		if i := slices.IndexFunc(grid, func(v Version) bool { return again(v) != r.Has(v) }); i >= 0 {
			t.Fatalf("%q is wrong about %s", r, grid[i])
		}
	})
}

func TestConflictIsMinimal(t *testing.T) {
	forEachDialect(t, func(t *rapid.T, set Set) {
		indexes := set.Conflict()
		if (indexes != nil) != set.Range().Empty() {
			t.Fatalf("conflict %v for the range %q", indexes, set.Range())
		}
		var members Set
		for _, i := range indexes {
			members = append(members, set[i])
		}
		if len(members) > 0 && slices.ContainsFunc(grid, library(t, members)) {
			t.Fatalf("%v admits a release", members)
		}
		for i := range members {
			rest := slices.Delete(slices.Clone(members), i, i+1)
			if len(rest) > 0 && rest.excludesAll(set.specialPins()) {
				t.Fatalf("%v conflicts without %v", members, members[i])
			}
		}
	})
}

func TestNormalFormIsStableAndMeansTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set := drawSet(t, Provider)
		normal, err := Parse(Provider, set.Normal())
		if err != nil {
			t.Fatal(err)
		}
		shuffled := rapid.Permutation(set).Draw(t, "order")
		if again := (Set{normal}).Normal(); again != set.Normal() || shuffled.Normal() != again {
			t.Fatalf("%q, then %q, and shuffled %q", set.Normal(), again, shuffled.Normal())
		}
		before, after := library(t, set), library(t, Set{normal})
		if i := slices.IndexFunc(grid, func(v Version) bool { return before(v) != after(v) }); i >= 0 {
			t.Fatalf("%q is wrong about %s", normal, grid[i])
		}
	})
}

// Has reports whether v is in the range.
func (r Range) Has(v Version) bool {
	if v != release(v) {
		return slices.Contains(r.named, v.String())
	}
	return r.inInterval(v) && !slices.Contains(r.holes, v)
}
