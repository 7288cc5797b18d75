package change

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// OpenEnd is a release of a module that admits a provider's new major only because it sets no ceiling.
type OpenEnd struct {
	Major           string // such as hashicorp/aws 6
	Module, Release string
	Roots           []string
}

// warningsOf returns a warning for each major of a provider, with a step for each module that sets no ceiling on it.
// With offer, it says how to find out whether they work.
func warningsOf(ends []OpenEnd, offer bool) (warnings []Note) {
	ends = slices.SortedFunc(slices.Values(ends), func(a, b OpenEnd) int {
		return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Module, b.Module))
	})
	for _, sameMajor := range text.GroupBy(ends, func(e OpenEnd) string { return e.Major }) {
		n := Note{Text: "these modules set no ceiling, and may be from before " + sameMajor[0].Major}
		if offer {
			n.Text += ": --validate tries them with it"
		}
		for _, sameModule := range text.GroupBy(sameMajor, func(e OpenEnd) string { return e.Module }) {
			var releases []string
			for _, e := range sameModule {
				releases, n.Roots = append(releases, e.Release), append(n.Roots, e.Roots...)
			}
			line := strings.TrimSpace(sameModule[0].Module + " " + text.Join(sortedVersions(releases)))
			n.Steps = append(n.Steps, dependency.Step{Text: line})
		}
		warnings = append(warnings, n)
	}
	return warnings
}
