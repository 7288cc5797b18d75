package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/modules"
)

func TestModuleLockFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	clitest.Must(t, os.CopyFS(s.Repo.Dir, os.DirFS(clitest.Testdata+"/modulelock/format-1")))
	lock, err := modules.ParseLock(modules.LockName, []byte(s.Repo.Read(modules.LockName)))
	clitest.Must(t, err)
	_, got, _ := strings.Cut(string(lock.Bytes()), "\nformat_version") // only a comment comes before that
	if _, want, _ := strings.Cut(s.Repo.Read(modules.LockName), "\nformat_version"); got != want || got == "" {
		t.Errorf("it is written back as\n%s", got)
	}
	if got := s.Expect(cli.ExitClean, "tree", "--engine-version=1.15.5"); got != s.Repo.Read("tree.txt") {
		t.Errorf("its graph is\n%s", got)
	}
}
