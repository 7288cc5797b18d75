package enginetest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/report"
)

func TestAPlainInitAgreesUnderWritable(t *testing.T) {
	cases := clitest.ReadCases(t)
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		shared := clitest.NewSiteFor(t, e)
		publishRegistryModule(shared)
		for _, c := range cases {
			if !c.Applies(t, e.Release) {
				continue
			}
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				comparePlainInit(shared.In(t, c.Unpack(t, e.Name)), strings.HasPrefix(c.Name, "hashes/"))
			})
		}
	})
}

// comparePlainInit demands that a plain init comes to the verdict of --lockfile=writable, and that the report has an
// error only if that init fails.
func comparePlainInit(s *clitest.Site, validate bool) {
	// --online is about a clean checkout, in which init downloads every module.
	clitest.Must(s, os.RemoveAll(filepath.Join(s.Repo.Dir, ".terraform", "modules")))
	result := s.Audit("--online", "--lockfile=writable", "--root=.")
	root := result.Roots[0]
	if root.Verdict == report.Unknown {
		s.Skipf("unknown: %s", root.Gaps[0].Reason)
	}
	observed, output := observeInit(s.Engine, s.Repo.Dir, validate)
	hasError := slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Severity == report.Error })
	if observed != root.Verdict || hasError != (observed != report.Pass) {
		s.Errorf("predicted %s with %v, observed %s\n%s", root.Verdict, clitest.Outcome(result), observed, output)
	}
}
