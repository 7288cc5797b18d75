package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASavedAnswerIsTheEnginesOwn(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s, dir := newSiteFor(t, e), t.TempDir()
		s.setenv("PATH=" + filepath.Dir(e.program) + string(os.PathListSeparator) + os.Getenv("PATH"))
		s.write("main.tf", "@need hashicorp/null\n")
		for _, version := range []string{"3.1.0", "3.1.0", "4.0.0-beta1", "4.0.0-beta1"} {
			s.write(".terraform.lock.hcl", "@lock hashicorp/null "+version+"\n")
			audit := func(flag string) string { return s.lockaudit("--format=json", flag).stdout }
			if got := audit("--cache-dir=" + dir); got != audit("--no-cache") ||
				!strings.Contains(got, `"selected": "`+version) {
				t.Errorf("%s: %s", version, got)
			}
		}
	})
}
