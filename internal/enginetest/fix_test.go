package enginetest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// accepts demands that the real engine takes a root's lock as it is, in a clean checkout.
func accepts(s *clitest.Site, dir string) {
	s.Helper()
	clitest.Must(s, os.RemoveAll(filepath.Join(s.Repo.Dir, dir, ".terraform")))
	if verdict, output := observe(s.Engine, s.Repo.Path(dir), true); verdict != report.Pass {
		s.Errorf("the engine says %s of\n%s\n%s", verdict, s.Repo.Lock(dir), output)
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
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for _, way := range ways {
			t.Run(way.name, func(t *testing.T) {
				t.Parallel()
				s := clitest.NewSiteFor(t, e)
				lock := "providers lock -platform=" + string(platform.Host) + " -platform=windows_amd64"
				for _, provider := range []string{"acme/widget", "acme-labs/gadget", "acme/gizmo"} {
					way.release.Provider, way.release.Version = provider, "1.0.0"
					s.Registry.PublishRelease(way.release)
				}
				if way.mirrored {
					s.Registry.UseMirror()
					lock += " -net-mirror=" + s.Registry.MirrorURL()
				}
				for _, dir := range []string{"ours", "theirs"} {
					s.Repo.WriteRoot(dir, needs)
				}
				s.Sh("$ENGINE -chdir=theirs " + lock)
				s.Fix(cli.ExitClean, "ours", clitest.PlatformFlag(platform.Host, clitest.Windows))
				if s.Repo.Lock("ours") != s.Repo.Lock("theirs") {
					t.Errorf("fix wrote\n%s\nand the engine\n%s", s.Repo.Lock("ours"), s.Repo.Lock("theirs"))
				}
				accepts(s, "ours")
			})
		}
	})
}

func TestFixGivesAMirroredZipWithFoldersItsZH(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Registry.PublishRelease(registrytest.Release{
			Provider: "acme/widget", Version: "1.0.0", Build: registrytest.Build{Folders: true},
		})
		s.Registry.UseMirror()
		s.Repo.WriteRoot("a", "acme/widget")
		s.Fix(cli.ExitClean, clitest.PlatformFlag(platform.Host))
		accepts(s, "a")
	})
}

func TestFixTakesOverTheOtherEnginesLock(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Registry.Publish("acme/widget", "1.0.0", "2.0.0")
		s.Repo.WriteRoot("a", "hashicorp/null 3.1.0; acme/widget 1.0.0")
		s.Expect(cli.ExitClean, "fix", "--engine", string(e.Name.Other()),
			"--engine-version=1.11.0", clitest.PlatformFlag(clitest.Windows))
		s.Repo.WriteRoot("a", "hashicorp/null; acme/widget")
		s.Fix(cli.ExitClean, clitest.PlatformFlag(platform.Host))
		s.Repo.CheckLock("a", "hashicorp/null", "3.1.0", platform.Host, clitest.Windows)
		s.Repo.CheckLock("a", "acme/widget", "1.0.0", platform.Host, clitest.Windows)
		accepts(s, "a")
	})
}

// lockRules are those that a lock file alone gives rise to.
var lockRules = []string{
	"invalid-lock", "stale-selection", "lock-host-mismatch", "lock-missing", "provider-not-locked", "lock-entry-unused",
	"missing-platform-hash",
}

// beyondFix has the cases with such a finding that no lock's content can mend, and what fix says of each.
var beyondFix = map[string]string{
	"hosts/other-registry-with-other-hashes":             "hash-mismatch",
	"hosts/source-names-the-other-registry":              "take the host out",
	"hosts/source-names-the-other-registry-and-is-stale": "take the host out",
	"hashes/folder":                       "not a regular file",
	"hashes/link-to-nothing":              "point the link at a lock file",
	"hashes/source-names-terraforms-host": "take the host out of that source",
	// fix sees modules as a clean checkout does.
	"installed/module-makes-the-lock-stale":    "its registry has no such module",
	"remedies/not-locked-and-locked-elsewhere": "hash-mismatch", // its one hash is made up
}

func TestFixMendsEveryCaseThatALockCan(t *testing.T) {
	cases := clitest.ReadCases(t)
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for _, c := range cases {
			if !c.Applies(t, e.Release) ||
				!slices.ContainsFunc(wantOutcome(t, c, e.Release), func(w string) bool {
					return slices.Contains(lockRules, w)
				}) {
				continue
			}
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				s := clitest.NewSiteFor(t, e)
				s.Repo.Dir = c.Unpack(t, e.Name)
				args := []string{"--root=.", clitest.PlatformFlag(platform.Host)}
				if says, beyond := beyondFix[c.Name]; beyond {
					s.Shows(s.Fix(cli.ExitFound, args...), says)
					return
				}
				s.Fix(cli.ExitClean, args...)
				s.FixLeaves(".", cli.ExitClean, args...)
				validate := strings.HasPrefix(c.Name, "hashes/")
				if verdict, output := observe(s.Engine, s.Repo.Dir, validate); verdict != report.Pass {
					t.Errorf("the engine says %s of\n%s\n%s", verdict, s.Repo.Read(lockfile.Name), output)
				}
			})
		}
	})
}

func TestAfterFixAPlainInitChangesNothing(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Repo.WriteRoot("a", "hashicorp/null")
		const incomplete = "@lock hashicorp/null 3.2.1 h1"
		s.Repo.Write("a/"+lockfile.Name, incomplete)
		s.Finds("pass lock-incomplete", "--online")
		s.Sh("$ENGINE -chdir=a init; rm -r a/.terraform")
		theirs := s.Repo.Lock("a")

		s.Repo.Write("a/"+lockfile.Name, incomplete)
		s.Fix(cli.ExitClean, clitest.PlatformFlag(platform.Host))
		s.Finds("pass", "--online")
		if ours := s.Repo.Lock("a"); ours != theirs {
			t.Errorf("fix wrote\n%s\nand init\n%s", ours, theirs)
		}
	})
}

func TestModuleLockAgreesWithWhatInitInstalls(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Use("remote-modules")
		s.Fix(cli.ExitClean, clitest.PlatformFlag(platform.Host))
		_, calls, _ := strings.Cut(s.Repo.Read("app/main.tf"), "}\n}\n")
		s.Repo.Write("app/again.tf", strings.ReplaceAll(calls, "module \"", "module \"second_"))
		s.LockModules(cli.ExitClean)
		accepts(s, "app")
		s.Finds("pass")

		s.Repo.Write("app/.terraform/modules/net/keys/make.sh", "false\n")
		s.Finds("pass module-changed")
		s.Repo.Write("app/.terraform/modules/net/keys/make.sh", "true\n")
		s.Repo.Write("app/.terraform/modules/net/lambda.zip", "what a plan has made")
		s.Shows(s.Expect(cli.ExitClean, "--show=module-changed", "--engine-version", e.Version),
			"note[module-changed]: module.net is installed with more files")
		s.Repo.Write("app/.terraform/modules/net/more.tf", "# no module writes these\n")
		s.Finds("pass module-changed")
	})
}
