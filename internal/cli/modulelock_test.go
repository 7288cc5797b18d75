package cli_test

import (
	"os"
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
	if got := string(lock.Bytes()); got != s.Repo.Read(modules.LockName) {
		t.Errorf("it is written back as\n%s", got)
	}
	if got := s.Expect(cli.ExitClean, "tree", "--engine-version=1.15.5"); got != s.Repo.Read("tree.txt") {
		t.Errorf("its graph is\n%s", got)
	}
}
