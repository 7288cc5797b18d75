package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// accepts demands that the real engine takes a root's lock as it is, in a clean checkout.
func (s *site) accepts(dir string) {
	s.Helper()
	must(s, os.RemoveAll(filepath.Join(s.dir, dir, ".terraform")))
	if verdict, output := s.engine.observe(filepath.Join(s.dir, dir), true); verdict != report.Pass {
		s.Errorf("the engine says %s of\n%s\n%s", verdict, s.lock(dir), output)
	}
}

func TestFixWritesTheBytesOfProvidersLock(t *testing.T) {
	// As whole addresses, the last two sort the other way round.
	const needs = "hashicorp/null >=3.1, ~> 3, != 3.1.5; hashicorp/google; hashicorp/google-beta 6.1; " +
		registrytest.Private + "/acme/widget; acme-labs/gadget; acme/gizmo"
	ways := []struct {
		name     string
		release  registrytest.Release
		mirrored bool
	}{
		{name: "registry"},
		{name: "zips with folders", release: registrytest.Release{Build: registrytest.Build{Folders: true}}},
		{name: "registry that lists hashes", release: registrytest.Release{ListsHashes: true}},
		{name: "network mirror", mirrored: true},
	}
	withRealEngines(t, func(t *testing.T, e realEngine) {
		for _, way := range ways {
			t.Run(way.name, func(t *testing.T) {
				t.Parallel()
				s, lock := newSiteFor(t, e), "providers lock -platform="+string(platform.Host)+
					" -platform=windows_amd64"
				for _, provider := range []string{"acme/widget", "acme-labs/gadget", "acme/gizmo"} {
					way.release.Provider, way.release.Version = provider, "1.0.0"
					s.registry.PublishRelease(way.release)
				}
				if way.mirrored {
					s.registry.UseMirror()
					lock += " -net-mirror=" + s.registry.MirrorURL()
				}
				for _, dir := range []string{"ours", "theirs"} {
					s.root(dir, needs)
				}
				s.sh("$ENGINE -chdir=theirs " + lock)
				s.fix(ExitClean, "ours", platformFlag(platform.Host, windows))
				if s.lock("ours") != s.lock("theirs") {
					t.Errorf("fix wrote\n%s\nand the engine\n%s", s.lock("ours"), s.lock("theirs"))
				}
				s.accepts("ours")
			})
		}
	})
}

func TestFixGivesAMirroredZipWithFoldersItsZH(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s := newSiteFor(t, e)
		s.registry.PublishRelease(registrytest.Release{
			Provider: "acme/widget", Version: "1.0.0", Build: registrytest.Build{Folders: true},
		})
		s.registry.UseMirror()
		s.root("a", "acme/widget")
		s.fix(ExitClean, platformFlag(platform.Host))
		s.accepts("a")
	})
}

func TestFixTakesOverTheOtherEnginesLock(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s := newSiteFor(t, e)
		s.registry.Publish("acme/widget", "1.0.0", "2.0.0")
		s.root("a", "hashicorp/null 3.1.0; acme/widget 1.0.0")
		s.expect(ExitClean, "fix", "--engine", string(engines[1-slices.Index(engines, e.engine)]),
			"--engine-version=1.11.0", platformFlag(windows))
		s.root("a", "hashicorp/null; acme/widget")
		s.fix(ExitClean, platformFlag(platform.Host))
		s.locks("a", "hashicorp/null", "3.1.0", platform.Host, windows)
		s.locks("a", "acme/widget", "1.0.0", platform.Host, windows)
		s.accepts("a")
	})
}

// lockRules are those that a lock file alone gives rise to.
var lockRules = []string{
	"invalid-lock", "stale-selection", "lock-host-mismatch", "lock-missing", "provider-not-locked", "lock-entry-unused",
	"missing-platform-hash",
}

// beyondFix has the cases with such a finding that no lock's content can mend, and what fix says of each.
var beyondFix = map[string]string{
	"hashes/folder":                       "not a regular file",
	"hashes/link-to-nothing":              "point the link at a lock file",
	"hashes/source-names-terraforms-host": "take the host out of that source",
	// fix sees modules as a clean checkout does.
	"installed/module-makes-the-lock-stale":    "its registry has no such module",
	"remedies/not-locked-and-locked-elsewhere": "hash-mismatch", // its one hash is made up
}

func TestFixMendsEveryCaseThatALockCan(t *testing.T) {
	cases := readCases(t)
	withRealEngines(t, func(t *testing.T, e realEngine) {
		for _, c := range cases {
			if !c.applies(t, e.engineRelease) ||
				!slices.ContainsFunc(c.wantOutcome(t, e.engineRelease), func(w string) bool {
					return slices.Contains(lockRules, w)
				}) {
				continue
			}
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				s := newSiteFor(t, e)
				s.dir = c.unpack(t, e.engine)
				args := []string{"--root=.", platformFlag(platform.Host)}
				if says, beyond := beyondFix[c.name]; beyond {
					s.shows(s.fix(ExitFound, args...), says)
					return
				}
				s.fix(ExitClean, args...)
				s.leaves(".", ExitClean, args...)
				if verdict, output := s.engine.observe(s.dir,
					strings.HasPrefix(c.name, "hashes/")); verdict != report.Pass {
					t.Errorf("the engine says %s of\n%s\n%s", verdict, s.read(lockfile.Name), output)
				}
			})
		}
	})
}
