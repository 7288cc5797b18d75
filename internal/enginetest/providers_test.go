package enginetest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

func TestRealEnginesInstallFromTheTestRegistry(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Registry.PublishModule("acme/net/aws", "1.0.0",
			map[string]string{"main.tf": clitest.Need(registrytest.Private + "/acme/null")})
		s.Repo.Write("main.tf", "@need hashicorp/random\n@call net \"acme/net/aws\"; version = \"1.0.0\"\n")
		s.Sh("$ENGINE init && $ENGINE providers lock -platform=windows_amd64")
		for _, on := range []platform.Platform{platform.Host, "windows_amd64"} {
			p := registrytest.Package{Provider: "acme/null", Version: "1.0.0", Platform: on}
			lock := s.Repo.Read(lockfile.Name)
			if !strings.Contains(lock, string(p.H1())) || !strings.Contains(lock, string(p.ZH())) {
				t.Errorf("no hashes for %s in\n%s", on, lock)
			}
		}

		s.Registry.UseMirror()
		s.Registry.ForgetRequests()
		s.Sh("rm -r .terraform && $ENGINE init -lockfile=readonly")
		if direct := s.Registry.Requests("^/v1/providers/"); len(direct) > 0 {
			t.Errorf("the mirror was passed by: %v", direct)
		}
		if got := clitest.Outcome(s.Audit("--online")); !slices.Equal(got, []string{"pass"}) {
			t.Errorf("got %v", got)
		}
	})
}

// agrees is [clitest.Site.Finds] online, and demands the same verdict of the real engine.
func agrees(s *clitest.Site, dir, want string) *report.Report {
	s.Helper()
	settings := filepath.Join(s.Registry.Home(), config.Name)
	// These locks have only the hashes that a test is about.
	clitest.WriteFile(s, settings, `rule "lock-incomplete" { severity = "off" }`)
	result := s.Finds(want, "--online", "--root", dir, "--config", settings)
	if observed, output := observe(s.Engine, s.Repo.Path(dir), true); observed != result.Roots[0].Verdict {
		s.Errorf("predicted %s, observed %s\n%s", want, observed, output)
	}
	clitest.Must(s, os.RemoveAll(filepath.Join(s.Repo.Dir, dir, ".terraform")))
	return result
}

// useFolder has providers installed from a filesystem mirror that holds one release.
func useFolder(s *clitest.Site, r registrytest.Release, packed bool) {
	top := filepath.Join(s.Registry.Home(), "mirror")
	for _, on := range r.Platforms {
		if p := r.Package(on); packed {
			clitest.WriteFile(s, filepath.Join(top, s.Engine.Name.Host(), p.Provider, p.FileName()), string(p.Zip()))
		} else {
			s.Repo.Install(top, p)
		}
	}
	s.Registry.Configure(fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", top))
}

func TestOnlineHashVerdictsAgreeWithRealEngines(t *testing.T) {
	origins := []struct {
		name  string
		setUp func(*clitest.Site, registrytest.Release)
	}{
		{"registry", func(s *clitest.Site, r registrytest.Release) {
			r.ListsHashes = false
			s.Registry.PublishRelease(r)
		}},
		{"registry that lists hashes", func(s *clitest.Site, r registrytest.Release) { s.Registry.PublishRelease(r) }},
		{"network mirror", func(s *clitest.Site, r registrytest.Release) {
			s.Registry.PublishRelease(r)
			s.Registry.UseMirror()
		}},
		{"packed mirror", func(s *clitest.Site, r registrytest.Release) { useFolder(s, r, true) }},
		{"unpacked mirror", func(s *clitest.Site, r registrytest.Release) { useFolder(s, r, false) }},
	}
	plain, folders := clitest.Widget, clitest.Widget
	folders.Folders = true
	own, other := plain.Package(platform.Host), plain.Package(clitest.Elsewhere)
	foldered := folders.Package(platform.Host)
	const unusable, missing = "unusable missing-platform-hash", "missing-platform-hash"
	locks := []struct {
		name             string
		release          registrytest.Release
		hashes           []lockfile.Hash
		zipped, unpacked string
	}{
		{"h1", plain, []lockfile.Hash{own.H1()}, "pass", "pass"},
		{"zh", plain, []lockfile.Hash{own.ZH()}, unusable, unusable},
		{"another platform's h1", plain, []lockfile.Hash{other.H1()}, missing, missing},
		{"another platform's h1, and zh", plain, []lockfile.Hash{other.H1(), other.ZH(), own.ZH()}, unusable, missing},
		{"another build", plain, []lockfile.Hash{foldered.H1(), foldered.ZH()}, "hash-mismatch", "hash-mismatch"},
		{"folders, h1 and zh", folders, []lockfile.Hash{foldered.H1(), foldered.ZH()}, "pass", "pass"},
		{"folders, h1", folders, []lockfile.Hash{foldered.H1()}, missing, "pass"},
		{"folders, packed h1", folders, []lockfile.Hash{foldered.PackedH1()}, unusable, "hash-mismatch"},
		{
			"folders, packed h1 and zh", folders, []lockfile.Hash{foldered.PackedH1(), foldered.ZH()}, unusable,
			"hash-mismatch",
		},
	}
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for _, origin := range origins {
			for _, lock := range locks {
				t.Run(origin.name+"/"+lock.name, func(t *testing.T) {
					t.Parallel()
					s := clitest.NewSiteFor(t, e)
					origin.setUp(s, lock.release)
					s.Repo.WriteLocked(lock.release, lock.hashes...)
					if origin.name == "unpacked mirror" {
						agrees(s, ".", lock.unpacked)
					} else {
						agrees(s, ".", lock.zipped)
					}
				})
			}
		}
	})
}

func TestWhatIsNotPublishedAgreesWithRealEngines(t *testing.T) {
	own := clitest.Widget.Package(platform.Host)
	tests := []struct {
		name, want, says string
		change           func(*registrytest.Release)
	}{
		{"provider", "version-unavailable", "has no provider acme/widget", func(r *registrytest.Release) {
			r.Provider = "acme/gadget"
		}},
		{
			"version", "version-unavailable", "does not have that version",
			func(r *registrytest.Release) { r.Version = "1.0.1" },
		},
		{"platform", "platform-unavailable", "for " + string(platform.Host), func(r *registrytest.Release) {
			r.Platforms = r.Platforms[1:]
		}},
		{"old protocol", "version-unavailable", "protocol 4.0", func(r *registrytest.Release) {
			r.Protocols = []string{"4.0"}
		}},
		{"future protocol", "version-unavailable", "protocol 7.0", func(r *registrytest.Release) {
			r.Protocols = []string{"7.0"}
		}},
		{"one protocol of two", "pass", "", func(r *registrytest.Release) { r.Protocols = []string{"4", "6.1"} }},
		{"no protocol", "pass", "", func(r *registrytest.Release) { r.Protocols = []string{} }},
	}
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				t.Parallel()
				s, r := clitest.NewSiteFor(t, e), clitest.Widget
				test.change(&r)
				s.Registry.PublishRelease(r)
				s.Repo.WriteLocked(clitest.Widget, own.H1(), clitest.Widget.Package(clitest.Elsewhere).H1())
				s.Shows(fmt.Sprint(agrees(s, ".", test.want).Findings), test.says)
			})
		}
	})
}

func TestSignaturesAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s, r := clitest.NewSiteFor(t, e), clitest.Widget
		s.Repo.WriteLocked(r, r.Package(platform.Host).H1())
		for r.Flaw = registrytest.OtherDocument; r.Flaw <= registrytest.UnreadableKey; r.Flaw++ {
			s.Registry.PublishRelease(r)
			result := s.Audit("--online")
			if observed, output := observe(s.Engine, s.Repo.Dir, true); observed != result.Roots[0].Verdict {
				t.Errorf("flaw %d: predicted %v, observed %s\n%s", r.Flaw, clitest.Outcome(result), observed, output)
			}
			s.Sh("rm -rf .terraform")
		}
	})
}

func TestUnsignedReleasesAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s, r := clitest.NewSiteFor(t, e), clitest.Widget
		r.Unsigned = true
		s.Registry.PublishRelease(r)
		s.Repo.WriteLocked(r, r.Package(platform.Host).H1())
		for _, enforce := range []string{"false", "true"} {
			s.Export("OPENTOFU_ENFORCE_GPG_VALIDATION=" + enforce)
			_, refusal := s.Engine.Run(s.Repo.Dir, "init", "-lockfile=readonly")
			clitest.Must(t, os.RemoveAll(s.Repo.Path(".terraform")))
			verdict := s.Audit("--online").Roots[0].Verdict
			if (refusal != nil) != (verdict == report.Fail) || verdict == report.Unknown {
				t.Errorf("enforced %s: the engine gives %v, and lockaudit %v", enforce, refusal, verdict)
			}
		}
	})
}
