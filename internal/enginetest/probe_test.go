package enginetest

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
)

func TestASavedAnswerIsTheEnginesOwn(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s, dir := clitest.NewSiteFor(t, e), t.TempDir()
		putFirstOnPath(s)
		s.Repo.Write("main.tf", "@need hashicorp/null\n")
		for _, version := range []string{"3.1.0", "3.1.0", "4.0.0-beta1", "4.0.0-beta1"} {
			s.Repo.Write(".terraform.lock.hcl", "@lock hashicorp/null "+version+"\n")
			audit := func(flag string) string { return s.Run("--format=json", flag).Stdout }
			got := audit("--cache-dir=" + dir)
			if got != audit("--no-cache") || !strings.Contains(got, `"selected": "`+version) {
				t.Errorf("%s: %s", version, got)
			}
		}
	})
}
