package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
)

func TestManyRunsShareOneMirror(t *testing.T) {
	t.Parallel()
	s, versions := clitest.NewSite(t), []string{"3.1.0", "3.2.1"}
	const runs = 6
	for i := range runs {
		s.Repo.WriteRoot(fmt.Sprint(i), "hashicorp/null")
		s.Repo.WriteLock(fmt.Sprint(i), "@lock hashicorp/null "+versions[i%len(versions)])
	}
	mirror := filepath.Join(s.Registry.Home(), "mirror")
	parallel.Each(runs, runs, func(i int) {
		if output, err := s.Command("mirror", mirror, "--packed", fmt.Sprint(i)).CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	})
	if got := s.Registry.Downloads(); got != len(versions) {
		t.Errorf("%d downloads", got)
	}
	s.Shows(s.Expect(cli.ExitClean, "mirror", mirror, "--check"), "2 present")
	if entries, _ := os.ReadDir(mirror); len(entries) != 2 { // the ID, and the registry's folder
		t.Errorf("the mirror holds %v", entries)
	}
}
