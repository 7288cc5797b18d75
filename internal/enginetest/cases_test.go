package enginetest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/report"
)

func TestRealEnginesAgree(t *testing.T) {
	cases := clitest.ReadCases(t)
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for _, c := range cases {
			if !c.Applies(t, e.Release) {
				continue
			}
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				compareCase(t, c, e)
			})
		}
	})
}

// wantOutcome is [clitest.Case.Want] without the places, as [clitest.Outcome] sums up a report.
func wantOutcome(t *testing.T, c *clitest.Case, r clitest.Release) []string {
	words := c.Want(t, r)
	for i, word := range words {
		words[i], _, _ = strings.Cut(word, "@")
	}
	return slices.Compact(words)
}

// compareCase demands that the engine comes to the verdict that lockaudit predicts for a case.
func compareCase(t *testing.T, c *clitest.Case, e clitest.Engine) {
	dir := c.Unpack(t, e.Name)
	result := clitest.Predict(t, dir, e.Release)
	root, want := result.Roots[0], wantOutcome(t, c, e.Release)
	switch {
	case root.Verdict != report.Unknown:
		validate := root.Verdict == report.Unusable || strings.HasPrefix(c.Name, "hashes/")
		if observed, output := observe(e, dir, validate); observed != root.Verdict {
			t.Errorf("%v: predicted %v, observed %s\n%s", e.Release, clitest.Outcome(result), observed, output)
		}
	case want[0] != string(report.Unknown):
		t.Errorf("%v: got unknown, want %v\n%+v", e.Release, want, root.Gaps)
	case strings.Contains(root.Gaps[0].Reason, registryModule):
		compareWithUnseenModule(t, e, dir)
	default:
		skipUnknown(t, root)
	}
}

// registryModule is the one that the cases call.
const registryModule = "acme/a/null"

func publishRegistryModule(s *clitest.Site) {
	for _, version := range []string{"1.0.0", "2.0.0"} {
		s.Registry.PublishModule(registryModule, version,
			map[string]string{"main.tf": clitest.Need("hashicorp/null ~> 3.2"), "modules/b/main.tf": ""})
	}
}

// compareWithUnseenModule is for a root that is unknown for want of [registryModule].
// The engine must have to download that module too, and must come to the verdict of --online.
func compareWithUnseenModule(t *testing.T, e clitest.Engine, dir string) {
	s := clitest.NewSiteFor(t, e)
	s.Repo.Dir = dir
	publishRegistryModule(s)
	root := s.Audit("--online", "--root=.").Roots[0]
	s.Registry.ForgetRequests()
	observed, output := observe(s.Engine, dir, false)
	if len(s.Registry.Requests("^/archives/")) == 0 {
		t.Errorf("the engine has downloaded no module, so the verdict need not be unknown\n%s", output)
	}
	if observed != root.Verdict {
		t.Errorf("predicted %s online, observed %s\n%+v\n%s", root.Verdict, observed, root.Gaps, output)
	}
}

// skipUnknown is for a root that is expected to be unknown, which is no claim that an engine could refute.
func skipUnknown(t *testing.T, root report.Root) {
	t.Helper()
	t.Skipf("unknown, as expected: %s", root.Gaps[0].Reason)
}

// TestRemediesWork pastes the commands of a root's first finding into a shell. They must leave nothing to report.
func TestRemediesWork(t *testing.T) {
	cases := slices.DeleteFunc(clitest.ReadCases(t), func(c *clitest.Case) bool {
		return !strings.HasPrefix(c.Name, "remedies/")
	})
	workDir, err := os.Getwd()
	clitest.Must(t, err)
	platforms := "--platform=" + string(platform.Host) + "," + string(clitest.Elsewhere)
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for _, c := range cases {
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				dir := c.Unpack(t, e.Name)
				first := clitest.Predict(t, dir, e.Release, platforms).Findings[0]
				command := first.Remedy[strings.LastIndex(first.Remedy, "\n")+1:]
				if output, err := e.Shell(workDir, command); err != nil {
					t.Fatalf("%s: %v\n%s", command, err, output)
				}
				after := clitest.Predict(t, dir, e.Release, platforms)
				if !slices.Equal(clitest.Outcome(after), []string{"pass"}) {
					t.Errorf("after %s: %+v", command, after.Findings)
				}
				clitest.Must(t, os.RemoveAll(filepath.Join(dir, ".terraform")))
				if observed, output := observe(e, dir, true); observed != report.Pass {
					t.Errorf("after %s, the engine says %s\n%s", command, observed, output)
				}
			})
		}
	})
}

// Each row takes a run of the engine, so most are left out unless further engines are asked for.
func TestRealEnginesRefuseAsRecorded(t *testing.T) {
	recorded, rows := clitest.ReadRefusals(t)
	step := 16
	if os.Getenv("LOCKAUDIT_MORE_ENGINES") != "" {
		step = 1
	}
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		column := slices.Index(recorded, e.Release)
		if column < 0 {
			t.Skipf("nothing is recorded for %v", e.Release)
		}
		for i := 0; i < len(rows); i += step {
			dir := t.TempDir()
			rows[i].Unpack(t, dir)
			verdict, output := observe(e, dir, false)
			if (verdict == report.Pass) != (rows[i].Marks[column] == clitest.Accepted) {
				t.Errorf("%s: observed %s\n%s", rows[i].Text, verdict, output)
			}
		}
	})
}
