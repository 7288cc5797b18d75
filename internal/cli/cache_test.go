package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/report"
)

// newCacheSite has a root whose only h1 is another platform's, which takes a download to find out.
func newCacheSite(t *testing.T) (*site, registrytest.Release) {
	t.Parallel()
	s, r := newSite(t), widget
	r.ListsHashes = false
	s.registry.PublishRelease(r)
	s.pin(r, r.Package(elsewhere).H1(), r.Package(elsewhere).ZH(), r.Package(platform.Host).ZH())
	return s, r
}

const lacksOwnHash = "unusable missing-platform-hash"

// downloads counts the packages that were asked for since the last call.
func (s *site) downloads() int {
	defer s.registry.ForgetRequests()
	return len(s.registry.Requests(`\.zip$`))
}

func TestASecondRunDownloadsNoPackage(t *testing.T) {
	s, _ := newCacheSite(t)
	elsewhere := "--cache-dir=" + t.TempDir()
	for i, run := range []struct {
		flag string
		want int
	}{
		{"--no-cache", 1}, {"--no-cache=false", 1}, {"--no-cache=false", 0}, {"--no-cache", 1}, {elsewhere, 1},
		{elsewhere, 0},
	} {
		s.finds(lacksOwnHash, "--online", run.flag)
		if got := s.downloads(); got != run.want {
			t.Errorf("run %d, with %s: %d downloads, want %d", i, run.flag, got, run.want)
		}
	}
}

func TestOfflineRunsUseTheCacheAndSaySo(t *testing.T) {
	s, r := newCacheSite(t)
	s.finds("pass")
	s.finds(lacksOwnHash, "--online")
	s.registry.ForgetRequests()
	s.shows(s.finds(lacksOwnHash).Findings[0].Message, "for "+string(platform.Host), "by the hashes in the cache")
	s.finds("pass", "--no-cache")

	s.pin(r, r.Package(platform.Host).H1())
	if got := s.finds("pass").Roots[0].Providers[0].Verified; got != report.VerifiedByCache {
		t.Errorf("verified: %q", got)
	}
	s.shows(s.expect(ExitClean, "--engine-version=1.15.5"), "Hashes from the cache were used for 1 root")

	r.Padding = 1 // as from a mirror that builds its own, of which the cache knows nothing
	s.pin(r, r.Package(platform.Host).H1())
	s.finds("pass")
	if asked := s.registry.Requests(""); len(asked) > 0 {
		t.Errorf("an offline run asked for %v", asked)
	}
}

func TestARepublishedVersionIsNotTakenFromTheCache(t *testing.T) {
	s, r := newCacheSite(t)
	s.pin(r, append(r.Signed(), r.Package(platform.Host).H1())...)
	s.finds("pass", "--online")
	r.Padding = 1
	s.registry.PublishRelease(r)
	s.finds("hash-mismatch", "--online")
}

func TestADamagedCacheIsNotBelieved(t *testing.T) {
	s, r := newCacheSite(t)
	s.finds(lacksOwnHash, "--online")
	for name, damage := range map[string]func([]byte) []byte{
		"emptied": func([]byte) []byte { return nil },
		"cut":     func(entry []byte) []byte { return entry[:len(entry)/2] },
		"edited": func(entry []byte) []byte {
			return bytes.ReplaceAll(entry, []byte(r.Package(platform.Host).H1()), []byte(r.Package(elsewhere).H1()))
		},
	} {
		for _, file := range s.cacheFiles() {
			entry, err := os.ReadFile(file)
			must(t, err)
			write(t, file, damage(entry))
		}
		s.downloads()
		if got := s.finds("pass").Roots[0].Providers[0].Verified; got != "" {
			t.Errorf("%s: verified by %s", name, got)
		}
		s.finds(lacksOwnHash, "--online")
		if s.downloads() != 1 {
			t.Errorf("%s: the package was not downloaded again", name)
		}
	}
	s.finds(lacksOwnHash, "--online", "--cache-dir", filepath.Join(s.dir, "main.tf")) // where nothing can be written
}

func TestRunsShareACache(t *testing.T) {
	s, _ := newCacheSite(t)
	var runs sync.WaitGroup
	for range 6 {
		runs.Go(func() {
			if output, _ := s.command(online...).Output(); !bytes.Contains(output, []byte("1 unusable")) {
				t.Errorf("got\n%s", output)
			}
		})
	}
	runs.Wait()
	s.downloads()
	s.finds(lacksOwnHash, "--online")
	if s.downloads() > 0 {
		t.Error("the runs have left no whole entry")
	}
}
