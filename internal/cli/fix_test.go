package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// These are published for every test provider, and the tests require no other unless they say so.
const (
	linux   platform.Platform = "linux_amd64"
	mac     platform.Platform = "darwin_arm64"
	windows platform.Platform = "windows_amd64"
)

// root writes a root that needs these providers, in the form of @need.
func (s *site) root(dir, needs string) {
	s.write(dir+"/main.tf", "terraform {\n  backend \"local\" {}\n}\n@need "+needs+"\n")
}

// fix runs that command for the site's engine, on Linux unless the arguments name platforms.
func (s *site) fix(want Status, args ...string) string {
	s.Helper()
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--platform") }) {
		args = append(args, platformFlag(linux))
	}
	return s.expect(want,
		slices.Concat([]string{"fix", "--engine", string(s.engine.engine), "--engine-version", s.engine.version},
			args)...)
}

func platformFlag(platforms ...platform.Platform) string {
	return "--platform=" + strings.Join(text.Strings(platforms), ",")
}

// lockOf returns a lock as fix makes it for some needs, with hashes for some platforms.
func (s *site) lockOf(needs string, platforms ...platform.Platform) string {
	s.Helper()
	s.root("scratch", needs)
	s.fix(ExitClean, "scratch", "--no-cache", platformFlag(platforms...))
	lock := s.lock("scratch")
	must(s, os.RemoveAll(filepath.Join(s.dir, "scratch")))
	s.registry.ForgetRequests()
	return lock
}

func (s *site) lock(dir string) string { return s.read(dir + "/" + lockfile.Name) }

func (s *site) writeLock(dir, content string) {
	write(s, filepath.Join(s.dir, dir, lockfile.Name), []byte(content))
}

// locks demands that an entry has a version, the h1 of exactly these platforms, and no zh of another version.
func (s *site) locks(dir, provider, version string, platforms ...platform.Platform) {
	s.Helper()
	file, faults := lockfile.Parse(lockfile.Name, []byte(s.lock(dir)))
	address, err := lockfile.ParseAddress(provider, s.engine.engine)
	must(s, err)
	e := file.Entry(address)
	if len(faults) > 0 || e == nil || e.Version.String() != version {
		s.Fatalf("want %s %s in\n%s\n%v", provider, version, s.lock(dir), faults)
	}
	release := registrytest.Release{Provider: provider, Version: version}
	for _, on := range platforms {
		if p := release.Package(on); !slices.Contains(e.Hashes, p.H1()) || !slices.Contains(e.Hashes, p.ZH()) {
			s.Errorf("%s lacks a hash for %s", provider, on)
		}
	}
	signed := len(platform.CommonFirst(append(platform.Common(), platform.Host))) + 1 // and the manifest
	if e.Count(lockfile.H1) != len(platforms) || e.Count(lockfile.ZH) != signed {
		s.Errorf("want %d h1 and %d zh for %s in\n%s", len(platforms), signed, provider, s.lock(dir))
	}
}

// leaves demands that fix ends with a status, and does not touch a root's lock.
func (s *site) leaves(dir string, want Status, args ...string) string {
	s.Helper()
	name := filepath.Join(s.dir, dir, lockfile.Name)
	before, err := os.Stat(name)
	must(s, err)
	output := s.fix(want, args...)
	if after, err := os.Stat(name); err != nil || !os.SameFile(before, after) {
		s.Errorf("the lock in %s was written: %v\n%s", dir, err, output)
	}
	return output
}

func TestFixMovesOnlyWhatIsStaleAndKeepsItsPlatforms(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.writeLock("a", s.lockOf("hashicorp/null 3.1.0; hashicorp/random 3.5.1; hashicorp/google", mac, windows))
	s.root("a", "hashicorp/null ~> 3.2; hashicorp/random ~> 3.5; hashicorp/tls")
	s.shows(s.fix(ExitClean),
		"moved hashicorp/null from 3.1.0 to 3.2.1 (a)", "added hashes of hashicorp/random 3.5.1 for linux_amd64 (a)",
		"added hashicorp/tls 4.1.0 (a)", "removed hashicorp/google, which nothing needs (a)",
		"1 root: 1 mended, 0 unchanged. Used the network")
	s.locks("a", "hashicorp/null", "3.2.1", linux, mac, windows)
	s.locks("a", "hashicorp/random", "3.5.1", linux, mac, windows)
	s.locks("a", "hashicorp/tls", "4.1.0", linux, mac, windows)
	s.shows(s.leaves("a", ExitClean), "0 mended, 1 unchanged")
}

func TestFixStopsOnceEachOldHashIsAccountedFor(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.writeLock("a", s.lockOf("hashicorp/null 3.1.0", linux))
	s.root("a", "hashicorp/null ~> 3.2")
	s.fix(ExitClean)
	if zips := s.registry.Requests(`\.zip$`); len(zips) != 2 {
		t.Errorf("want one package of each version, got %v", zips)
	}
}

func TestFixUpgradesWhatItIsToldTo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.writeLock("a", s.lockOf("hashicorp/null 3.1.0; hashicorp/random 3.5.1", linux, mac))
	s.root("a", "hashicorp/null; hashicorp/random")
	s.shows(s.leaves("a", ExitCannotRun, "--upgrade=randon"), "did you mean random?")
	s.fix(ExitClean, "--upgrade=random")
	s.locks("a", "hashicorp/null", "3.1.0", linux, mac)
	s.locks("a", "hashicorp/random", "3.6.0", linux, mac)
	s.fix(ExitClean, "--upgrade=all")
	s.locks("a", "hashicorp/null", "3.2.1", linux, mac) // and not the pre-release
}

func TestFixSaysWhyAVersionOrAPlatformHadToGo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.writeLock("withdrawn", strings.ReplaceAll(s.lockOf("hashicorp/tls", mac), "4.1.0", "4.0.0"))
	s.root("withdrawn", "hashicorp/tls")
	s.writeLock("narrowed", s.lockOf("hashicorp/null 3.1.0", linux, windows))
	s.root("narrowed", "hashicorp/null 3.3.0")
	s.registry.PublishRelease(registrytest.Release{
		Provider: "hashicorp/null", Version: "3.3.0", Platforms: []platform.Platform{linux},
	})
	s.shows(s.fix(ExitClean), "registry.terraform.io has no hashicorp/tls 4.0.0",
		"dropped windows_amd64 from hashicorp/null 3.3.0, which has no such package")
	s.locks("withdrawn", "hashicorp/tls", "4.1.0", platform.Common()...)
}

func TestFixDoesNotNarrowALockToWhatAMirrorHas(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.writeLock("a", s.lockOf("hashicorp/null 3.1.0", linux, mac))
	s.root("a", "hashicorp/null ~> 3.2")
	for _, version := range []string{"3.1.0", "3.2.1"} {
		s.registry.PublishRelease(registrytest.Release{
			Provider: "hashicorp/null", Version: version, Platforms: []platform.Platform{linux},
		})
	}
	s.registry.UseMirror()
	s.shows(s.leaves("a", ExitFound), "for fewer platforms than the lock covers now")
}

// merge gives a root the lock that git makes of three.
func (s *site) merge(dir, style, base, ours, theirs string) {
	s.write("base", base)
	s.write("theirs", theirs)
	s.writeLock(dir, ours)
	s.sh(fmt.Sprintf("! git merge-file %s %s/%s base theirs", style, dir, lockfile.Name))
}

func TestFixResolvesMerges(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.registry.Publish("hashicorp/random", "3.4.0", "3.9.0")
	base := s.lockOf("hashicorp/random 3.4.0", linux)
	older := s.lockOf("hashicorp/random 3.5.1", linux, mac)
	newer := s.lockOf("hashicorp/random 3.6.0", linux)
	for _, dir := range []string{"both-fit", "diff3", "twice", "wider"} {
		s.root(dir, "hashicorp/random ~> 3.4")
	}
	s.root("one-fits", "hashicorp/random < 3.6")
	s.merge("both-fit", "", base, older, newer)
	s.merge("diff3", "--diff3", base, newer, older)
	s.merge("one-fits", "", base, older, newer)
	s.writeLock("twice", newer+older)
	// Only one branch has changed the version, so git gives it to the other's hashes too.
	s.merge("wider", "", base, newer, s.lockOf("hashicorp/random 3.4.0", linux, mac))
	s.shows(s.leaves("wider", ExitFound, "wider", "--offline"), "need the network")

	s.shows(s.fix(ExitClean), "resolved a merge conflict",
		"kept hashicorp/random 3.6.0 over 3.5.1 (both-fit, diff3, twice)",
		"dropped the hashes that a merge had mixed into")
	for _, dir := range []string{"both-fit", "diff3", "twice"} {
		s.locks(dir, "hashicorp/random", "3.6.0", linux, mac)
	}
	s.locks("one-fits", "hashicorp/random", "3.5.1", linux, mac)
	s.locks("wider", "hashicorp/random", "3.6.0", linux, mac)
}

func TestFixKeepsLineEndsModeAndLinks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	want := s.lockOf("hashicorp/null ~> 3.2", linux)
	s.writeLock("shared", strings.ReplaceAll(s.lockOf("hashicorp/null 3.1.0", linux), "\n", "\r\n"))
	s.root("a", "hashicorp/null ~> 3.2")
	s.root("b", "hashicorp/null")
	s.sh("chmod 640 shared/.terraform.lock.hcl; ln -s ../shared/.terraform.lock.hcl a/; ln -s " +
		"../shared/.terraform.lock.hcl b/")
	s.shows(s.fix(ExitClean, "a"), "moved hashicorp/null from 3.1.0 to 3.2.1 (a, b)")
	if got := s.lock("shared"); got != strings.ReplaceAll(want, "\n", "\r\n") {
		t.Errorf("got %q", got)
	}
	s.sh(`test -L a/.terraform.lock.hcl; test -L b/.terraform.lock.hcl; test "$(find shared -type f -perm 640)" = ` +
		`"$(find shared -type f)"`)

	s.root("b", "hashicorp/null < 3.2")
	s.shows(s.leaves("shared", ExitFound, "b"), "fits all the roots that share a lock",
		"give each root a lock of its own")
	s.root("b", "hashicorp/null; hashicorp/tls")
	s.shows(s.leaves("shared", ExitFound, "b"), "need different ones")
}

func TestFixOverwritesNothingButALock(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for name, content := range map[string]string{"notes.txt": "", "settings.hcl": "region = \"eu\"\n"} {
		s.write(name, content)
		s.root("a", "hashicorp/null")
		s.sh("ln -sf ../" + name + " a/" + lockfile.Name)
		s.shows(s.leaves("a", ExitFound), "point the link at a lock file")
	}
}

func TestFixLeavesWhatItCannotMendAndGoesOn(t *testing.T) {
	t.Parallel()
	rebuilt := registrytest.Release{Provider: "hashicorp/null", Version: "3.1.0", Build: registrytest.Build{Padding: 1}}
	tests := []struct {
		name, needs string
		spoil       func(*site)
		want        Status
		says        string
	}{
		{"empty intersection", "hashicorp/null > 4, < 3", func(*site) {}, ExitFound, "error[empty-intersection]"},
		{"unpublished", "hashicorp/null >= 9", func(*site) {}, ExitFound, "error[version-unavailable]"},
		{"truncated", "hashicorp/null", func(s *site) {
			s.writeLock("bad", s.lock("bad")[:300])
		}, ExitFound, "cannot be made out"},
		{"broken configuration", "hashicorp/null", func(s *site) {
			s.write("bad/more.tf", "module {")
		}, ExitFound, "error[invalid-config]"},
		{"republished", "hashicorp/null", func(s *site) {
			s.registry.PublishRelease(rebuilt)
		}, ExitFound, "hash-mismatch"},
		{"republished and stale", "hashicorp/null ~> 3.2", func(s *site) {
			s.registry.PublishRelease(rebuilt)
		}, ExitFound, "hash-mismatch"},
		{"bad signature", "hashicorp/null ~> 3.2", func(s *site) {
			s.registry.Serve("/files/hashicorp/null/3.2.1/SHA256SUMS.sig", []byte("junk"))
		}, ExitFound, "signature"},
		{"other package than was signed", "hashicorp/null ~> 3.2", func(s *site) {
			s.registry.Inject(`null_3\.2\.1_.*\.zip`,
				registrytest.Reply(http.StatusOK, string(rebuilt.Package(linux).Zip())))
		}, ExitFound, "does not match its published checksum"},
		{"no credentials", "hashicorp/null ~> 3.2", func(s *site) {
			s.registry.Inject("/null/", registrytest.RequireToken("secret"))
		}, ExitIncomplete, "wants credentials"},
		{"module out of reach", "hashicorp/null", func(s *site) {
			s.write("bad/more.tf", `@call net "acme/net/aws"`)
			s.registry.Inject("/modules/", registrytest.RequireToken("secret"))
		}, ExitIncomplete, "wants credentials"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.writeLock("bad", s.lockOf("hashicorp/null 3.1.0", linux))
			s.root("bad", test.needs+"; hashicorp/tls") // which alone could be mended
			s.root("good", "hashicorp/random")
			test.spoil(s)
			s.shows(s.leaves("bad", test.want), test.says, "2 roots: 1 mended, 0 unchanged, 1 not mended.")
			s.locks("good", "hashicorp/random", "3.6.0", linux)
		})
	}
}

func TestFixDoesNotVouchForOneReplacedPackage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	now := registrytest.Release{Provider: "hashicorp/null", Version: "3.1.0"}.Package(mac)
	was := now
	was.Padding = 1
	s.writeLock("a",
		strings.NewReplacer(string(now.H1()), string(was.H1()), string(now.ZH()),
			string(was.ZH())).Replace(s.lockOf("hashicorp/null 3.1.0", linux, mac)))
	s.root("a", "hashicorp/null; hashicorp/tls")
	s.shows(s.leaves("a", ExitFound, platformFlag(linux, mac)), "hash-mismatch")
	s.fix(ExitClean)
	if strings.Contains(s.lock("a"), string(now.ZH())) {
		t.Errorf("the new package was let in on the side:\n%s", s.lock("a"))
	}
}

func TestFixRemovesNothingFromAPartlySeenRoot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.writeLock("a", s.lockOf("hashicorp/null ~> 3.1.0; hashicorp/random 3.5.1", linux))
	s.root("a", "hashicorp/null; hashicorp/tls")
	s.write("a/more.tf", `@call unseen "hg::https://hg.example.com/unseen"`)
	s.shows(s.fix(ExitClean, "--upgrade=all"), "added hashicorp/tls", "1 root only partly seen")
	s.locks("a", "hashicorp/null", "3.1.0", linux)
	s.locks("a", "hashicorp/random", "3.5.1", linux)

	s.root("a", "hashicorp/null; hashicorp/tls; hashicorp/google")
	s.registry.Inject("/random/", registrytest.Reply(http.StatusNotFound, ""))
	s.shows(s.leaves("a", ExitFound), "has no provider hashicorp/random")
}

func TestFixLeavesAnIgnoredError(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.writeLock("a", s.lockOf("hashicorp/null 3.1.0", linux))
	s.root("a", "hashicorp/null ~> 3.2")
	const ignore = "ignore \"stale-selection\" {\n  paths = [\"a\"]\n  reason = \"Frozen\"\n  expires = %q\n}\n"
	s.write(".lockaudit.hcl", fmt.Sprintf(ignore, "2999-01-01"))
	s.shows(s.leaves("a", ExitClean), "errors are ignored: Frozen (a)", "0 unchanged, 1 ignored")
	s.root("a", "hashicorp/null ~> 3.2; hashicorp/tls")
	s.shows(s.leaves("a", ExitFound), "would also undo an error that is ignored (Frozen)")
	s.write(".lockaudit.hcl", fmt.Sprintf(ignore, "2020-01-01"))
	s.fix(ExitClean)
	s.locks("a", "hashicorp/null", "3.2.1", linux)
}

func TestFixOffline(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	want, old := s.lockOf("hashicorp/null ~> 3.1.0", linux), s.lockOf("hashicorp/null ~> 3.1.0; hashicorp/tls", linux)
	s.root("unused", "hashicorp/null ~> 3.1.0")
	s.writeLock("unused", strings.Replace(old, "~> 3.1.0", "~>3.1.0", 1))
	s.root("stale", "hashicorp/null ~> 3.2")
	s.writeLock("stale", old)
	s.shows(s.leaves("stale", ExitFound, "--offline"), "choosing a version of hashicorp/null needs the network",
		"Did not use the network.")
	if got := s.lock("unused"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	s.shows(s.leaves("unused", ExitFound, "unused", "--offline", platformFlag(linux, mac)),
		"the hashes of hashicorp/null 3.1.0 need the network")
	if asked := s.registry.Requests(""); len(asked) > 0 {
		t.Errorf("asked for %v", asked)
	}

	s.root("warm", "hashicorp/null 3.1.0")
	s.fix(ExitClean, "warm", platformFlag(mac))
	s.fix(ExitClean, "unused", "--offline", platformFlag(linux, mac))
	s.locks("unused", "hashicorp/null", "3.1.0", linux, mac)
}

func TestFixDryRunPrintsAPatch(t *testing.T) {
	t.Parallel()
	for _, apply := range []string{"patch -p1 --binary", "git apply"} {
		t.Run(apply, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			if _, err := s.engine.exec(s.dir, strings.Fields(apply)[0], "--version"); err != nil {
				t.Skip(err)
			}
			old, want := s.lockOf("hashicorp/null 3.1.0", linux), s.lockOf("hashicorp/null ~> 3.2", linux)
			for dir, lock := range map[string]string{
				"plain":     old,
				"it's café": old,
				"bom":       "\uFEFF" + old,
				"crlf":      strings.ReplaceAll(old, "\n", "\r\n"),
				"no-end":    strings.TrimSpace(old),
			} {
				s.writeLock(dir, lock)
				s.root(dir, "hashicorp/null ~> 3.2")
			}
			s.root("new", "hashicorp/null ~> 3.2")
			s.write("changes.diff", s.leaves("plain", ExitClean, "--dry-run"))
			s.sh(apply + " < changes.diff")
			s.shows(s.fix(ExitClean), "0 mended, 6 unchanged")
			if s.lock("bom") != want || s.lock("new") != want {
				t.Errorf("got\n%s\nand\n%s", s.lock("bom"), s.lock("new"))
			}
		})
	}
}

func (s *site) manyRoots(count int, needs, lock string) (dirs []string) {
	for i := range count {
		dirs = append(dirs, fmt.Sprint("root", i))
		s.root(dirs[i], needs)
		s.writeLock(dirs[i], lock)
	}
	return dirs
}

func TestFixFetchesEverythingOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.manyRoots(20, "hashicorp/null ~> 3.2; hashicorp/tls", s.lockOf("hashicorp/null 3.1.0", linux))
	s.shows(s.fix(ExitClean, "--no-cache", platformFlag(linux, mac, windows)), "(root0, root1, root10 and 17 more)")
	asked := s.registry.Requests("")
	for i, request := range asked {
		if slices.Contains(asked[:i], request) {
			t.Errorf("%s was fetched again", request.Path)
		}
	}
	if zips := s.registry.Requests(`(3\.2\.1|4\.1\.0)_.*\.zip$`); len(zips) != 6 {
		t.Errorf("want two providers for three platforms, got %v", zips)
	}
}

func TestFixKilledHalfWayLeavesEveryLockWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const needs = "hashicorp/null ~> 3.2"
	old, want := s.lockOf("hashicorp/null 3.1.0", linux), s.lockOf(needs, linux)
	dirs := s.manyRoots(100, needs, old)
	run := s.command("fix", "--engine-version", s.engine.version, platformFlag(linux))
	must(t, run.Start())
	ended := make(chan error, 1)
	go func() { ended <- run.Wait() }()
	for s.lock(dirs[0]) == old && len(ended) == 0 {
		time.Sleep(time.Millisecond) // until it has begun to write
	}
	_ = run.Process.Kill() // it may have been quicker
	<-ended
	for _, dir := range dirs {
		if got := s.lock(dir); got != want && (got != old || dir == dirs[0]) {
			t.Fatalf("%s holds\n%s", dir, got)
		}
	}
	s.fix(ExitClean)
	s.locks(dirs[len(dirs)-1], "hashicorp/null", "3.2.1", linux)
}

func TestFixKeepsAnEditMadeWhileItRan(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.root("a", "hashicorp/null")
	s.registry.Inject(`\.zip$`, func(well http.Handler) http.HandlerFunc {
		s.writeLock("a", "# mine\n")
		return well.ServeHTTP
	})
	s.shows(s.fix(ExitFound), "another program has changed it")
	if s.lock("a") != "# mine\n" {
		t.Errorf("got %s", s.lock("a"))
	}
}

func TestFixGivesOneCauseForAnImpossibleCall(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.publishNet("1.0.0", "hashicorp/null")
	s.write("main.tf", `@call net "acme/net/aws"; version = ">= 2, < 1"`)
	if output := s.fix(ExitFound, "--root=."); strings.Count(output, "error[") != 1 ||
		!strings.Contains(output, "empty-intersection") {
		t.Error(output)
	}
}

func TestFixSaysWhenItHasNoRoot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("main.tf", "@need hashicorp/null")
	s.shows(s.fix(ExitClean), "No root to mend: only 1 library")
}

func TestFixJSON(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.root("a", "hashicorp/tls")
	s.root("b", "hashicorp/tls > 4, < 3")
	var got fix.Result
	must(t, json.Unmarshal([]byte(s.fix(ExitFound, "--format=json")), &got))
	const want = "[{a/.terraform.lock.hcl [a] mended true [added hashicorp/tls 4.1.0] []   } " +
		"{b/.terraform.lock.hcl [b] refused true [] []  it has an error that no lock can mend }]"
	if fmt.Sprint(got.Locks) != want || len(got.Findings) != 1 || got.Findings[0].Rule != "empty-intersection" {
		t.Errorf("got %v", got)
	}
}
