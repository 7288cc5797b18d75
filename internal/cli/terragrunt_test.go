package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// unitCases is one file of testdata/terragrunt, whose README has the format.
type unitCases struct {
	files  []txtar.File
	wants  map[string]string // by root
	blamed map[string]bool   // by FILE:LINE, whether something has pointed at it
}

var wantComment = regexp.MustCompile(`# want (?:(\S+): )?(.*?)(?:",)?$`)

func eachUnitCases(t *testing.T, test func(*testing.T, *unitCases)) {
	names, err := filepath.Glob("../../testdata/terragrunt/*.txtar")
	must(t, err)
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		must(t, err)
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			test(t, &unitCases{archive.Files, map[string]string{}, map[string]bool{}})
		})
	}
}

func (c *unitCases) unpack(s *site) {
	s.sh("git init --quiet")
	for _, file := range c.files {
		s.write(file.Name, string(file.Data))
		for i, line := range strings.Split(s.read(file.Name), "\n") {
			if match := wantComment.FindStringSubmatch(line); match != nil {
				c.wants[path.Join(path.Dir(file.Name), match[1])] = match[2]
			}
			if strings.Contains(line, "# blamed") {
				c.blamed[fmt.Sprintf("%s:%d", file.Name, i+1)] = false
			}
		}
	}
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

// outcomeOf returns a root's verdict, errors and warnings.
func outcomeOf(root report.Root, findings []report.Finding) []string {
	got := []string{string(root.Verdict)}
	for _, f := range findings {
		if f.Severity != report.Note && slices.Contains(f.Roots, root.Path) {
			got = append(got, f.Rule)
		}
	}
	return slices.Compact(got)
}

func (c *unitCases) checkRoot(t *testing.T, root report.Root, findings []report.Finding) {
	got, want := outcomeOf(root, findings), strings.Fields(c.wants[root.Path])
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
	eachUnitCases(t, func(t *testing.T, c *unitCases) {
		s := newSite(t)
		c.unpack(s)
		result := s.audit()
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

// withTerragrunt runs a test for each real engine. It skips as [withRealEngines] does.
func withTerragrunt(t *testing.T, test func(*testing.T, realEngine)) {
	if _, err := exec.LookPath("terragrunt"); err != nil && os.Getenv("LOCKAUDIT_REQUIRE_ENGINES") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("terragrunt is not installed, so agreement with it is not tested")
	}
	withRealEngines(t, test)
}

// terragrunt runs the site's engine in a unit.
func (s *site) terragrunt(unit string, args ...string) (string, error) {
	return s.engine.exec(filepath.Join(s.dir, unit), "terragrunt",
		slices.Concat([]string{
			"run", "--non-interactive", "--no-color", "--no-auto-init", "--tf-path", s.engine.program, "--",
		}, args)...)
}

func (s *site) observeUnit(unit string) (report.Verdict, string) {
	// A stack lies at the top of the repository, in the first folder of its units' paths.
	if stack, _, _ := strings.Cut(unit, "/"); fileExists(filepath.Join(s.dir, stack, "terragrunt.stack.hcl")) {
		if output, err := s.engine.exec(filepath.Join(s.dir, stack), "terragrunt", "stack", "generate", "--tf-path",
			s.engine.program); err != nil {
			return report.Fail, output
		}
	}
	output, err := s.terragrunt(unit, "init", "-lockfile=readonly", "-backend=false")
	if err != nil {
		return report.Fail, output
	}
	return report.Pass, output
}

func fileExists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func (c *unitCases) holdAgainst(t *testing.T, s *site, root report.Root) {
	if root.Verdict == report.Unknown {
		if want := c.wants[root.Path]; !strings.HasPrefix(want, string(report.Unknown)) {
			t.Fatalf("got unknown, want %q\n%+v", want, root.Gaps)
		}
		skipUnknown(t, root)
	}
	if observed, output := s.observeUnit(root.Path); observed != root.Verdict {
		t.Errorf("predicted %s, observed %s\n%s", root.Verdict, observed, output)
	}
}

func TestRealTerragruntAgrees(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e realEngine) {
		eachUnitCases(t, func(t *testing.T, c *unitCases) {
			s := newSiteFor(t, e)
			c.unpack(s)
			before := s.audit()
			for _, root := range before.Roots {
				t.Run(root.Path, func(t *testing.T) { c.holdAgainst(t, s, root) })
			}
			if len(before.Roots) != len(c.wants) {
				t.Errorf("%d roots, want %d", len(before.Roots), len(c.wants))
			}
			// What those runs have left behind must change no verdict.
			verdicts := func(r *report.Report) (all []string) {
				for _, root := range r.Roots {
					all = append(all, root.Path+" "+string(root.Verdict))
				}
				return all
			}
			if got, want := verdicts(s.audit()), verdicts(before); !slices.Equal(got, want) {
				t.Errorf("after the runs:\n got %v\nwant %v", got, want)
			}
		})
	})
}
