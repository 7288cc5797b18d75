package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// widget is a provider that each test publishes in its own way.
var widget = registrytest.Release{
	Provider:    "acme/widget",
	Version:     "1.0.0",
	Platforms:   []platform.Platform{platform.Host, elsewhere},
	ListsHashes: true,
}

// pin makes the repository a root that has locked a release with these hashes.
func (s *site) pin(r registrytest.Release, hashes ...lockfile.Hash) {
	var list []byte
	for _, h := range hashes {
		list = fmt.Appendf(list, "    %q,\n", h)
	}
	s.write("main.tf", "@need "+r.Provider)
	s.write(lockfile.Name,
		fmt.Sprintf("provider \"@host/%s\" {\n  version = %q\n  hashes = [\n%s  ]\n}\n", r.Provider, r.Version, list))
}

// shows demands each of some pieces of text, however the spaces between their words have fallen.
func (s *site) shows(output string, pieces ...string) {
	s.Helper()
	for _, piece := range pieces {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), piece) {
			s.Errorf("no %q in\n%s", piece, output)
		}
	}
}

// finds demands an [outcome] of the first root.
func (s *site) finds(want string, args ...string) *report.Report {
	s.Helper()
	result := s.audit(args...)
	if got := strings.Join(outcome(result), " "); got != want {
		s.Fatalf("got %q, want %q\n%+v\n%+v", got, want, result.Findings, result.Roots[0].Gaps)
	}
	return result
}

// agrees is [site.finds] online, and demands the same verdict of the real engine.
func (s *site) agrees(dir, want string) *report.Report {
	s.Helper()
	settings := filepath.Join(s.registry.Home(), config.Name)
	// These locks have only the hashes that a test is about.
	write(s, settings, []byte(`rule "lock-incomplete" { severity = "off" }`))
	result := s.finds(want, "--online", "--root", dir, "--config", settings)
	if observed, output := s.engine.observe(filepath.Join(s.dir, dir), true); observed != result.Roots[0].Verdict {
		s.Errorf("predicted %s, observed %s\n%s", want, observed, output)
	}
	must(s, os.RemoveAll(filepath.Join(s.dir, dir, ".terraform")))
	return result
}

// unpack writes a package as init does, below a mirror, a plugin cache or .terraform/providers.
func (s *site) unpack(top string, p registrytest.Package) {
	for name, content := range p.Files() {
		write(s, filepath.Join(top, s.engine.engine.Host(), p.Provider, p.Version, string(p.Platform), name),
			[]byte(content))
	}
}

func (s *site) useFolder(r registrytest.Release, packed bool) {
	top := filepath.Join(s.registry.Home(), "mirror")
	for _, on := range r.Platforms {
		if p := r.Package(on); packed {
			write(s, filepath.Join(top, s.engine.engine.Host(), p.Provider, p.FileName()), p.Zip())
		} else {
			s.unpack(top, p)
		}
	}
	s.registry.Configure(fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", top))
}

func TestOnlineHashVerdictsAgreeWithRealEngines(t *testing.T) {
	origins := []struct {
		name  string
		setUp func(*site, registrytest.Release)
	}{
		{"registry", func(s *site, r registrytest.Release) { r.ListsHashes = false; s.registry.PublishRelease(r) }},
		{"registry that lists hashes", func(s *site, r registrytest.Release) { s.registry.PublishRelease(r) }},
		{"network mirror", func(s *site, r registrytest.Release) {
			s.registry.PublishRelease(r)
			s.registry.UseMirror()
		}},
		{"packed mirror", func(s *site, r registrytest.Release) { s.useFolder(r, true) }},
		{"unpacked mirror", func(s *site, r registrytest.Release) { s.useFolder(r, false) }},
	}
	folders := widget
	folders.Folders = true
	own, other, foldered := widget.Package(platform.Host), widget.Package(elsewhere), folders.Package(platform.Host)
	const unusable, missing = "unusable missing-platform-hash", "missing-platform-hash"
	locks := []struct {
		name             string
		release          registrytest.Release
		hashes           []lockfile.Hash
		zipped, unpacked string
	}{
		{"h1", widget, []lockfile.Hash{own.H1()}, "pass", "pass"},
		{"zh", widget, []lockfile.Hash{own.ZH()}, unusable, unusable},
		{"another platform's h1", widget, []lockfile.Hash{other.H1()}, missing, missing},
		{"another platform's h1, and zh", widget, []lockfile.Hash{other.H1(), other.ZH(), own.ZH()}, unusable, missing},
		{"another build", widget, []lockfile.Hash{foldered.H1(), foldered.ZH()}, "hash-mismatch", "hash-mismatch"},
		{"folders, h1 and zh", folders, []lockfile.Hash{foldered.H1(), foldered.ZH()}, "pass", "pass"},
		{"folders, h1", folders, []lockfile.Hash{foldered.H1()}, missing, "pass"},
		{"folders, packed h1", folders, []lockfile.Hash{foldered.PackedH1()}, unusable, "hash-mismatch"},
		{
			"folders, packed h1 and zh", folders, []lockfile.Hash{foldered.PackedH1(), foldered.ZH()}, unusable,
			"hash-mismatch",
		},
	}
	withRealEngines(t, func(t *testing.T, e realEngine) {
		for _, origin := range origins {
			for _, lock := range locks {
				t.Run(origin.name+"/"+lock.name, func(t *testing.T) {
					t.Parallel()
					s := newSiteFor(t, e)
					origin.setUp(s, lock.release)
					s.pin(lock.release, lock.hashes...)
					if origin.name == "unpacked mirror" {
						s.agrees(".", lock.unpacked)
					} else {
						s.agrees(".", lock.zipped)
					}
				})
			}
		}
	})
}

func TestWhatIsNotPublishedAgreesWithRealEngines(t *testing.T) {
	own := widget.Package(platform.Host)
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
	withRealEngines(t, func(t *testing.T, e realEngine) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				t.Parallel()
				s, r := newSiteFor(t, e), widget
				test.change(&r)
				s.registry.PublishRelease(r)
				s.pin(widget, own.H1(), widget.Package(elsewhere).H1())
				s.shows(fmt.Sprint(s.agrees(".", test.want).Findings), test.says)
			})
		}
	})
}

func TestOnlineNamesThePlatforms(t *testing.T) {
	t.Parallel()
	s, r := newSite(t), registrytest.Release{Provider: "hashicorp/null", Version: "3.2.1"}
	// Three hashes for three platforms, which no count can fault.
	s.pin(r, r.Package("linux_amd64").H1(), r.Package("darwin_amd64").H1(), r.Package("linux_arm64").H1())
	const platforms = "--platform=linux_amd64,darwin_arm64,windows_amd64"
	s.finds("pass", platforms)
	if got := s.finds("missing-platform-hash", "--online", platforms).Findings[0].Platforms; !slices.Equal(got,
		[]string{"darwin_arm64", "windows_amd64"}) {
		t.Errorf("got %v", got)
	}
}

func TestForeignHash(t *testing.T) {
	t.Parallel()
	s, own := newSite(t), widget.Package(platform.Host)
	s.registry.PublishRelease(widget)
	planted := widget.Package("plan9_386").ZH()
	s.pin(widget, own.H1(), own.ZH(), planted)
	s.shows(s.finds("pass foreign-hash", "--online").Findings[0].Message, string(planted))
}

func TestNoPackageIsDownloadedWhereItsHashIsAtHand(t *testing.T) {
	t.Parallel()
	unlisted := widget
	unlisted.ListsHashes, unlisted.Padding = false, 100_000
	listed := unlisted
	listed.ListsHashes = true
	own := unlisted.Package(platform.Host)
	for name, setUp := range map[string]func(*site){
		"registry that lists hashes": func(s *site) { s.registry.PublishRelease(listed) },
		"network mirror":             func(s *site) { s.registry.UseMirror() },
		"installed":                  func(s *site) { s.unpack(filepath.Join(s.dir, ".terraform", "providers"), own) },
		"plugin cache": func(s *site) {
			s.unpack(filepath.Join(s.registry.Home(), "plugins"), own)
			s.registry.Configure(`plugin_cache_dir = "${HOME}/plugins"`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.registry.PublishRelease(unlisted)
			setUp(s)
			s.pin(unlisted, append(unlisted.Signed(), own.H1())...)
			s.finds("pass", "--online")
			if slices.ContainsFunc(s.registry.Requests(`\.zip$`),
				func(r registrytest.Request) bool { return r.Range == "" }) {
				t.Error("the package was downloaded")
			}
			s.registry.ForgetRequests()
			s.finds("pass", "--online")
			if again := s.registry.Requests(`\.zip$`); len(again) > 0 {
				t.Errorf("the second run asked for %v", again)
			}
		})
	}
}

func TestAnEditedInstalledCopyIsNotBelieved(t *testing.T) {
	t.Parallel()
	s, r := newSite(t), registrytest.Release{Provider: "hashicorp/null", Version: "3.2.1"}
	s.pin(r, r.Package(platform.Host).H1(), r.Package(platform.Host).ZH())
	r.Padding = 1
	s.unpack(filepath.Join(s.dir, ".terraform", "providers"), r.Package(platform.Host))
	if got := s.audit("--online").Roots[0].Verdict; got != report.Pass {
		t.Errorf("got %s", got)
	}
}

func TestNoURLIsAskedForTwice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": needBlock("hashicorp/random")})
	for i := range 40 {
		s.write(fmt.Sprint(i, "/main.tf"), "@need hashicorp/null\n@call net \"acme/net/aws\"; version = \"1.0.0\"")
		s.write(fmt.Sprint(i, "/", lockfile.Name), "@lock hashicorp/null 3.2.1\n@lock hashicorp/random 3.6.0")
	}
	s.shows(s.expect(ExitClean, "--online", "--engine-version=1.15.5"), "40 pass")
	seen := map[registrytest.Request]bool{}
	for _, r := range s.registry.Requests("") {
		if seen[r] {
			t.Errorf("%s was asked for again", r.Path)
		}
		seen[r] = true
	}
}

func TestUpgradeAvailable(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.registry.Publish("hashicorp/null", "4.1.0")
	s.write("main.tf", "@need hashicorp/null >= 3.0\n@call old \"./old\"")
	s.write("old/main.tf", "@need hashicorp/null < 4.0")
	s.write(lockfile.Name, "@lock hashicorp/null 3.1.0")
	output := s.expect(ExitClean, "--online", "--engine-version=1.15.5", "--show=upgrade-available")
	s.shows(output, "would move hashicorp/null from 3.1.0 to 3.2.1", "the newest release, 4.1.0, is held back",
		"old/main.tf:3 < 4.0")

	s.write(lockfile.Name, "@lock hashicorp/null 3.2.1")
	if output := s.expect(ExitClean, "--online", "--engine-version=1.15.5", "--show=all"); strings.Contains(output,
		"upgrade-available") {
		t.Error(output)
	}
}
