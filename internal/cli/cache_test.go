package cli_test

import (
	"bytes"
	"strings"
	"sync"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// newCacheSite has a root whose only h1 is another platform's, which takes a download to find out.
func newCacheSite(t *testing.T) (*clitest.Site, registrytest.Release) {
	s, r := clitest.NewSite(t), clitest.Widget
	r.ListsHashes = false
	s.Registry.PublishRelease(r)
	other := r.Package(clitest.Elsewhere)
	s.Repo.WriteLocked(r, other.H1(), other.ZH(), r.Package(platform.Host).ZH())
	return s, r
}

const lacksOwnHash = "unusable missing-platform-hash"

func TestADamagedCacheIsNotBelieved(t *testing.T) {
	t.Parallel()
	s, r := newCacheSite(t)
	s.Finds(lacksOwnHash, "--online")
	own, other := string(r.Package(platform.Host).H1()), string(r.Package(clitest.Elsewhere).H1())
	for name, damage := range map[string]func(entry string) string{
		"emptied": func(string) string { return "" },
		"cut":     func(entry string) string { return entry[:len(entry)/2] },
		"edited":  func(entry string) string { return strings.ReplaceAll(entry, own, other) },
	} {
		for _, file := range s.Registry.CacheFiles() {
			clitest.WriteFile(t, file, damage(clitest.ReadFile(t, file)))
		}
		s.Registry.ForgetRequests()
		if got := s.Finds("pass").Roots[0].Providers[0].Verified; got != "" {
			t.Errorf("%s: verified by %s", name, got)
		}
		s.Finds(lacksOwnHash, "--online")
		if s.Registry.Downloads() != 1 {
			t.Errorf("%s: the package was not downloaded again", name)
		}
	}
	s.Finds(lacksOwnHash, "--online", "--cache-dir", s.Repo.Path("main.tf")) // where nothing can be written
}

func TestRunsShareACache(t *testing.T) {
	t.Parallel()
	s, _ := newCacheSite(t)
	var runs sync.WaitGroup
	for range 6 {
		runs.Go(func() {
			if output, _ := s.Command(online...).Output(); !bytes.Contains(output, []byte("1 unusable")) {
				t.Errorf("got\n%s", output)
			}
		})
	}
	runs.Wait()
	s.Registry.ForgetRequests()
	s.Finds(lacksOwnHash, "--online")
	if s.Registry.Downloads() > 0 {
		t.Error("the runs have left no whole entry")
	}
}
