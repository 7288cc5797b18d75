package lockmodules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

func TestSummary(t *testing.T) {
	for want, lock := range map[string]Lock{
		"Wrote m.hcl, with 2 remote calls.":                      {Path: "m.hcl", Written: true, Calls: 2},
		"Wrote m.hcl, with 0 remote calls.":                      {Path: "m.hcl", Written: true},
		"m.hcl is unchanged, with 1 remote call.":                {Path: "m.hcl", Calls: 1},
		"No remote call was recorded, so m.hcl was not written.": {Path: "m.hcl"},
	} {
		if got := lock.summary(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDrawShowsEachReasonOnceAndCountsTheRest(t *testing.T) {
	for _, test := range []struct {
		places, reasons, shown int
		rest                   string
	}{
		{places: 2, reasons: 2, shown: 2},
		{places: 4, reasons: 1, shown: 1, rest: "and in 3 more places (--format json has them all)"},
		{places: 11, reasons: 11, shown: 10, rest: "and in 1 more place (--format json has them all)"},
	} {
		var result Result
		for i := range test.places {
			result.Skipped = append(result.Skipped, Skipped{Reason: fmt.Sprint(i % test.reasons)})
		}
		page := new(screen.Page)
		result.Draw(page)
		got := strings.TrimSpace(page.String())
		counted := strings.Contains(got, "more place")
		if strings.Count(got, "not recorded") != test.shown || !strings.HasSuffix(got, test.rest) ||
			counted != (test.rest != "") {
			t.Errorf("%+v:\n%s", test, got)
		}
	}
}

func TestSkippedCalls(t *testing.T) {
	shared := backend + gathertest.Call("shared", "../shared")
	for _, test := range []struct {
		name  string
		files gathertest.Files
		want  []string
	}{
		{"nothing wrong", gathertest.Files{"a/main.tf": shared, "shared/main.tf": ""}, nil},
		{
			"an error in a root",
			gathertest.Files{"a/main.tf": backend + gathertest.Call("m", "./gone")},
			[]string{string(edit.Refused) + " a/main.tf:5"},
		},
		{
			"a module that was not seen",
			gathertest.Files{"a/main.tf": backend + gathertest.Call("m", "acme/net/aws")},
			[]string{string(edit.Unanswered) + " a/main.tf:5"},
		},
		{
			"one error in two roots",
			gathertest.Files{"a/main.tf": shared, "b/main.tf": shared, "shared/main.tf": "module {}\n"},
			[]string{string(edit.Refused) + " shared/main.tf:1"},
		},
		{
			"an error in a library",
			gathertest.Files{"a/main.tf": backend, "modules/lib/main.tf": gathertest.Call("m", "./gone")},
			nil,
		},
	} {
		roots, err := test.files.Open(t, gathertest.Options()).Roots(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, s := range skippedCalls(roots) {
			got = append(got, string(s.Status)+" "+s.Location.String())
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
