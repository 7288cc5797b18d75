package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// onOtherDrive returns a new folder on another drive than that of the temporary files.
func onOtherDrive(t *testing.T) string {
	top := os.Getenv("LOCKAUDIT_OTHER_DRIVE")
	if top == "" {
		t.Skip("LOCKAUDIT_OTHER_DRIVE names no folder on a second drive")
	}
	dir, err := os.MkdirTemp(top, "lockaudit-test-")
	clitest.Must(t, err)
	t.Cleanup(func() { clitest.Must(t, os.RemoveAll(dir)) })
	return dir
}

func TestTheDataFolderMayBeOnAnotherDrive(t *testing.T) {
	t.Parallel()
	s, data := clitest.NewSite(t), onOtherDrive(t)
	module := map[string]string{"main.tf": clitest.Need("hashicorp/null 3.2.1")}
	s.Registry.PublishModule("acme/net/aws", "1.0.0", module)
	s.Repo.Write("main.tf", "@backend local\n@call net \"acme/net/aws\"; version = \"1.0.0\"\n")
	s.Export("TF_DATA_DIR=" + strings.ToLower(data[:2]) + strings.ToUpper(data[2:]))
	s.Fix(cli.ExitClean, clitest.PlatformFlag(platform.Host))
	s.Finds("unknown")

	s.Expect(cli.ExitClean, append([]string{"install-modules"}, s.Engine.Flags()...)...)
	manifest := clitest.ReadFile(t, filepath.Join(data, "modules", "modules.json"))
	s.Shows(strings.ToLower(manifest), strings.ToLower(`"Dir":"`+filepath.ToSlash(data)+`/modules/net"`))
	s.Finds("pass")

	installed := registrytest.Release{Provider: "hashicorp/null", Version: "3.2.1"}.Package(platform.Host)
	s.Repo.Install(filepath.Join(data, "providers"), installed)
	clitest.Must(t, os.Remove(s.Repo.Path(lockfile.Name))) // so that the hash can only come from the package
	s.Shows(s.Expect(cli.ExitClean, append([]string{"snapshot"}, s.Engine.Flags()...)...), string(installed.H1()))
}

func TestPathsMayBeOnAnotherDriveOrInLowerCase(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	s.Repo.WriteRoot("app", "hashicorp/null 3.2.1")
	s.Repo.Write(".gitignore", "")
	lower := s.In(t, strings.ToLower(s.Repo.Dir))
	lower.Fix(cli.ExitClean, strings.ToUpper(s.Repo.Path("app")))
	lower.Judges(map[string]string{"app": "pass"}, clitest.PlatformFlag(clitest.Linux), s.Repo.Dir)

	elsewhere, shown := s.In(t, onOtherDrive(t)), filepath.ToSlash(s.Repo.Path("app"))
	clitest.Must(t, os.Remove(s.Repo.Path("app/"+lockfile.Name)))
	elsewhere.Judges(map[string]string{shown: "fail lock-missing"}, s.Repo.Dir)
	elsewhere.Fix(cli.ExitClean, shown)
	elsewhere.Judges(map[string]string{shown: "pass"}, clitest.PlatformFlag(clitest.Linux), s.Repo.Dir)
}

// holdOpen opens a file as another program might, sharing it only in some ways, and returns what closes it.
func holdOpen(t *testing.T, name string, share uint32) (release func()) {
	wide, err := syscall.UTF16PtrFromString(name)
	clitest.Must(t, err)
	handle, err := syscall.CreateFile(wide, syscall.GENERIC_READ, share, nil, syscall.OPEN_EXISTING, 0, 0)
	clitest.Must(t, err)
	return func() { _ = syscall.CloseHandle(handle) }
}

func TestALockThatIsHeldOpenIsNamedAndKept(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	s.Repo.WriteLock(".", s.MakeLock("hashicorp/null 3.1.0", clitest.Linux))
	s.Repo.WriteRoot(".", "hashicorp/null 3.2.1")
	before, lock := s.Repo.Contents(), s.Repo.Path(lockfile.Name)
	said := []string{lockfile.Name, "another program holds it open", "close that program"}

	release := holdOpen(t, lock, 0)
	s.Shows(s.Expect(cli.ExitFound, s.Engine.Flags()...), said...)
	s.Shows(s.Fix(cli.ExitFound), said...)
	release()

	release = holdOpen(t, lock, syscall.FILE_SHARE_READ)
	s.Shows(s.Fix(cli.ExitFound), said...)
	if after := s.Repo.Contents(); len(after) != len(before) || after[lockfile.Name] != before[lockfile.Name] {
		t.Errorf("the folder holds %q", after)
	}

	time.AfterFunc(time.Second, release)
	s.Fix(cli.ExitClean)
	s.Repo.CheckLock(".", "hashicorp/null", "3.2.1", clitest.Linux)
}
