package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// releases are those that each case is judged for.
var releases = []clitest.Release{
	{Name: lockfile.Terraform, Version: "1.5.7"},
	{Name: lockfile.Terraform, Version: "1.8.5"},
	{Name: lockfile.Terraform, Version: "1.11.4"},
	clitest.Terraform,
	{Name: lockfile.Terraform, Version: "1.16.0"},
	{Name: lockfile.OpenTofu, Version: "1.9.1"},
	clitest.OpenTofu,
	{Name: lockfile.OpenTofu, Version: "1.12.6"},
}

// shortReleases take their place with -short.
var shortReleases = []clitest.Release{releases[0], clitest.Terraform, clitest.OpenTofu}

// checkCase demands what a case, unpacked in dir, expects of a release: the verdict, and each error and warning with
// its place.
func checkCase(t *testing.T, c *clitest.Case, dir string, r clitest.Release) {
	t.Helper()
	result := clitest.Predict(t, dir, r)
	root := result.Roots[0]
	got := clitest.OutcomeWith(result, func(f report.Finding) string {
		return f.Rule + "@" + c.Place(t, r.Name, strings.TrimPrefix(f.Location.File, root.Path+"/"), f.Location.Line)
	})
	if want := c.Want(t, r); !slices.Equal(got, want) {
		t.Errorf("%v:\n got %s\nwant %s\n%+v\n%+v",
			r, strings.Join(got, " "), strings.Join(want, " "), result.Findings, root.Gaps)
	}
}

// checkPlacesAreGiven demands a place with each rule, also in an expectation that applies to none of [releases].
func checkPlacesAreGiven(t *testing.T, c *clitest.Case) {
	for word := range strings.FieldsSeq(strings.Join(c.Expectations, " ")) {
		if slices.Contains(rules.Names(), word) {
			t.Errorf("the case does not say where %s is blamed: write %[1]s@FILE:LINE", word)
		}
	}
}

func TestCases(t *testing.T) {
	t.Parallel()
	judged := releases
	if testing.Short() {
		judged = shortReleases
	}
	for _, c := range clitest.ReadCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			checkPlacesAreGiven(t, c)
			for _, engine := range clitest.Engines {
				dir := c.Unpack(t, engine)
				for _, r := range judged {
					if r.Name == engine && c.Applies(t, r) {
						checkCase(t, c, dir, r)
					}
				}
			}
		})
	}
}
