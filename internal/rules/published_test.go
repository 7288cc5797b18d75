package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/rules"
)

func TestAnUpgradeIsOfferedOnlyWithEveryPlatform(t *testing.T) {
	t.Parallel()
	const between = "lacks a required platform; 3.3.0 is the newest allowed release that has them all"
	for name, c := range map[string]struct {
		portable, ending string
		byFix, byInit    bool
	}{
		"every version has them":   {"3.2.1 3.3.0 3.4.0", "to 3.4.0", true, true},
		"the list names none":      {"", "to 3.4.0", true, true},
		"no newer one has them":    {"3.2.1", "lacks a required platform", false, false},
		"one in between has them":  {"3.2.1 3.3.0", between, true, false},
		"the locked one lacks one": {"3.3.0", between, true, false},
	} {
		given := files{"main.tf": need("null", "~> 3.2"), lock: gathertest.Lock("null", "3.2.1")}
		r := given.Root(t)
		published("3.2.1", "3.3.0", "3.4.0")(r)
		for v := range strings.FieldsSeq(c.portable) {
			r.Providers[0].Published.Portable = append(r.Providers[0].Published.Portable, version(v))
		}
		roots, err := dependency.WithRemedies(t.Context(), given.Open(t, gathertest.Options()), []*facts.Root{r})
		if err != nil {
			t.Fatal(err)
		}
		r = roots[0]
		hits := slices.DeleteFunc(rules.Check(r), func(h rules.Hit) bool { return h.Rule.Name != "upgrade-available" })
		if len(hits) != 1 {
			t.Fatalf("%s: got %+v", name, hits)
		}
		h := hits[0]
		if !strings.HasSuffix(h.Text(), c.ending) || h.Mendable != c.byFix || (h.Command != "") != c.byInit {
			t.Errorf("%s: got %+v", name, h)
		}
	}
}
