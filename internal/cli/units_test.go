package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// unitCases is what is left to check of one file of testdata/terragrunt.
type unitCases struct {
	wants  map[string]string // by root
	blamed map[string]bool   // by FILE:LINE, whether something has pointed at it
}

// points notes the marked lines among some locations, and reports whether there is one.
func (c *unitCases) points(locations ...report.Location) (hit bool) {
	for _, at := range locations {
		line := fmt.Sprintf("%s:%d", at.File, at.Line)
		if _, marked := c.blamed[line]; marked {
			c.blamed[line], hit = true, true
		}
	}
	return hit
}

// checkRoot demands the verdict and the rules that are expected of a root. Further words must be in a gap's reason.
func (c *unitCases) checkRoot(t *testing.T, root report.Root, findings []report.Finding) {
	got, want := clitest.RootOutcome(root, findings), strings.Fields(c.wants[root.Path])
	words := min(1, len(want))
	for words < len(want) && slices.Contains(rules.Names(), want[words]) {
		words++
	}
	explained := root.Verdict != report.Unknown
	for _, gap := range root.Gaps {
		c.points(gap.Location)
		explained = explained || strings.Contains(gap.Reason, strings.Join(want[words:], " "))
	}
	if !slices.Equal(got, want[:words]) || !explained {
		t.Errorf("%s: got %v, want %v\n%+v", root.Path, got, want, root.Gaps)
	}
	delete(c.wants, root.Path)
}

func TestUnits(t *testing.T) {
	t.Parallel()
	clitest.EachUnitCases(t, func(t *testing.T, files clitest.UnitCases) {
		s := clitest.NewSite(t)
		wants, blamed := files.Unpack(s)
		c := &unitCases{wants, map[string]bool{}}
		for _, line := range blamed {
			c.blamed[line] = false
		}
		result := s.Audit()
		for _, root := range result.Roots {
			c.checkRoot(t, root, result.Findings)
		}
		for _, f := range result.Findings {
			locations := []report.Location{f.Location}
			for _, e := range slices.Concat(f.Related, f.Conflict) {
				locations = append(locations, e.Location)
			}
			if f.Severity != report.Note && !c.points(locations...) && !strings.HasPrefix(f.Rule, "lock-") {
				t.Errorf("%v: %s is blamed on %v: %s", f.Roots, f.Rule, locations, f.Message)
			}
		}
		for line, hit := range c.blamed {
			if !hit {
				t.Errorf("nothing points at %s", line)
			}
		}
		if len(c.wants) > 0 {
			t.Errorf("these are no roots: %v", c.wants)
		}
	})
}
