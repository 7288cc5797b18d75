package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// manyRoots writes roots with the same needs and the same lock file, and returns their folders.
func manyRoots(s *clitest.Site, count int, needs, lock string) (dirs []string) {
	for i := range count {
		dirs = append(dirs, fmt.Sprint("root", i))
		s.Repo.WriteRoot(dirs[i], needs)
		s.Repo.WriteLock(dirs[i], lock)
	}
	return dirs
}

func TestFixFetchesEverythingOnce(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	manyRoots(s, 20, "hashicorp/null ~> 3.2; hashicorp/tls", s.MakeLock("hashicorp/null 3.1.0", clitest.Linux))
	output := s.Fix(cli.ExitClean, "--no-cache", clitest.PlatformFlag(clitest.Linux, clitest.Mac, clitest.Windows))
	s.Shows(output, "(root0, root1, root10 and 17 more)")
	asked := s.Registry.Requests("")
	for i, request := range asked {
		if slices.Contains(asked[:i], request) {
			t.Errorf("%s was fetched again", request.Path)
		}
	}
	if zips := s.Registry.Requests(`(3\.2\.1|4\.1\.0)_.*\.zip$`); len(zips) != 6 {
		t.Errorf("want two providers for three platforms, got %v", zips)
	}
}

func TestFixKeepsAnEditMadeWhileItRan(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	s.Repo.WriteRoot("a", "hashicorp/null")
	s.Registry.Inject(`\.zip$`, func(well http.Handler) http.HandlerFunc {
		s.Repo.WriteLock("a", "# mine\n")
		return well.ServeHTTP
	})
	s.Shows(s.Fix(cli.ExitFound), "another program has changed it")
	if s.Repo.Lock("a") != "# mine\n" {
		t.Errorf("got %s", s.Repo.Lock("a"))
	}
}

// firstWrite is closed by the first write to it.
type firstWrite chan struct{}

func (w firstWrite) Write(p []byte) (int, error) {
	select {
	case <-w:
	default:
		close(w)
	}
	return len(p), nil
}

func TestFixWaitsForAnotherRunAndLosesNothingOfIt(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	manyRoots(s, 2, "hashicorp/null 3.1.0", s.MakeLock("hashicorp/null 3.1.0", clitest.Linux))
	first := s.Command("fix", clitest.PlatformFlag(clitest.Mac))
	second := s.Command("fix", clitest.PlatformFlag(clitest.Windows))
	waiting, started := make(firstWrite), make(chan error, 1)
	second.Dir, second.Stderr = s.Repo.Path("root0"), waiting
	s.Registry.Inject(`darwin.*\.zip$`, registrytest.Fault(func(well http.Handler) http.HandlerFunc {
		err := second.Start() // the first run has read the locks by now
		started <- err
		if err == nil {
			select {
			case <-waiting:
			case <-t.Context().Done():
			}
		}
		return well.ServeHTTP
	}).Times(1))
	clitest.Must(t, first.Run())
	if len(started) == 0 {
		t.Fatal("the first run downloaded no package")
	}
	clitest.Must(t, <-started)
	clitest.Must(t, second.Wait())
	s.Repo.CheckLock("root0", "hashicorp/null", "3.1.0", clitest.Linux, clitest.Mac, clitest.Windows)
	s.Repo.CheckLock("root1", "hashicorp/null", "3.1.0", clitest.Linux, clitest.Mac)
}

func TestFixTakesEveryPlatformFromOpenTofusRegistry(t *testing.T) {
	t.Parallel()
	s := clitest.NewSiteFor(t, clitest.Engine{Release: clitest.OpenTofu})
	all := platform.CommonFirst(append(platform.Common(), platform.Host))
	for _, version := range []string{"1.0.0", "2.0.0"} {
		s.Registry.PublishRelease(registrytest.Release{Provider: "acme/widget", Version: version, ListsHashes: true})
	}
	manyRoots(s, 2, "acme/widget 1.0.0", s.MakeLock("acme/widget 1.0.0", clitest.Linux))
	s.Finds("pass", "--online", "--no-cache", clitest.PlatformFlag(clitest.Linux))

	s.Engine.Version = "1.12.0"
	result := s.Finds("pass lock-incomplete", "--online", "--no-cache", clitest.PlatformFlag(clitest.Linux))
	s.Shows(result.Findings[0].Message, "h1: hashes of other platforms")
	s.Repo.WriteRoot("root1", "acme/widget 2.0.0")
	s.Fix(cli.ExitClean, "--no-cache", clitest.PlatformFlag(clitest.Linux, clitest.Mac, clitest.Windows))
	s.Repo.CheckLock("root0", "acme/widget", "1.0.0", all...)
	s.Repo.CheckLock("root1", "acme/widget", "2.0.0", all...)
	s.Finds("pass", "--online", "--no-cache", clitest.PlatformFlag(clitest.Linux))
	whole := 0
	for _, r := range s.Registry.Requests(`\.zip$`) {
		if r.Range == "" {
			whole++
		}
	}
	if whole != 1 {
		t.Errorf("want one package of the new version, to check the list by, got %v", s.Registry.Requests(`\.zip$`))
	}

	listed := registrytest.Package{Provider: "acme/widget", Version: "2.0.0", Platform: clitest.Linux}
	other := registrytest.Package{Provider: "acme/other"}
	s.Registry.Inject("/download/", func(well http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			answer := httptest.NewRecorder()
			well.ServeHTTP(answer, r)
			body := strings.ReplaceAll(answer.Body.String(), string(listed.H1()), string(other.H1()))
			registrytest.Reply(answer.Code, body)(nil)(w, r)
		}
	})
	s.Repo.WriteRoot("root0", "acme/widget 2.0.0")
	s.Shows(s.FixLeaves("root0", cli.ExitFound, "root0", "--no-cache"), "that is not its package's")
}

func TestFixLeavesALockWhosePackageIsNotTheSignedOne(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	s.Repo.WriteLock("bad", s.MakeLock("hashicorp/null 3.1.0", clitest.Linux))
	s.Repo.WriteRoot("bad", "hashicorp/null ~> 3.2; hashicorp/tls") // of which tls alone could be mended
	s.Repo.WriteRoot("good", "hashicorp/random")
	other := registrytest.Release{Provider: "hashicorp/null", Version: "3.1.0", Build: clitest.Rebuilt}
	s.Registry.Inject(`null_3\.2\.1_.*\.zip`,
		registrytest.Reply(http.StatusOK, string(other.Package(clitest.Linux).Zip())))
	s.Shows(s.FixLeaves("bad", cli.ExitFound),
		"does not match its published checksum", "2 roots: 1 mended, 0 unchanged, 1 not mended.")
	s.Repo.CheckLock("good", "hashicorp/random", "3.6.0", clitest.Linux)
}
