package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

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
	s := newSite(t)
	s.manyRoots(2, "hashicorp/null 3.1.0", s.lockOf("hashicorp/null 3.1.0", linux))
	first, second := s.command("fix", platformFlag(mac)), s.command("fix", platformFlag(windows))
	waiting, started := make(firstWrite), make(chan error, 1)
	second.Dir, second.Stderr = filepath.Join(s.dir, "root0"), waiting
	s.registry.Inject(`darwin.*\.zip$`, registrytest.Fault(func(well http.Handler) http.HandlerFunc {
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
	must(t, first.Run())
	if len(started) == 0 {
		t.Fatal("the first run downloaded no package")
	}
	must(t, <-started)
	must(t, second.Wait())
	s.locks("root0", "hashicorp/null", "3.1.0", linux, mac, windows)
	s.locks("root1", "hashicorp/null", "3.1.0", linux, mac)
}

func TestTheNextRunClearsWhatAKilledOneLeft(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.manyRoots(1, "hashicorp/null 3.1.0", s.lockOf("hashicorp/null 3.1.0", linux))
	want := len(s.contents())
	for _, name := range []string{"root0/" + lockfile.Name, modules.LockName} {
		s.write(name+".ABCDEFG2.tmp", "half")
	}
	s.leaves("root0", ExitClean)
	s.lockModules(ExitClean)
	if len(s.contents()) != want {
		t.Errorf("left %v", s.contents())
	}
}

func TestFixMindsWhatIsNotCheckedOut(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ arrange, checkOut, says string }{
		"a root that shares the lock": {
			"ln -s ../r/.terraform.lock.hcl q/", "r", "the lock is shared with q, which is not checked out",
		},
		"a file of the root": {
			"cp q/main.tf r/more_override.tf", "--no-cone '/*' '!more*'", "r/more_override.tf is not checked out",
		},
		"the root's tests": {
			"mkdir r/tests r/docs; touch r/tests/a.tftest.hcl r/docs/a", "r/docs",
			"r/tests/a.tftest.hcl is not checked out",
		},
		"a unit with the same source": {
			`mkdir m; mv r/main.tf r/.terraform.lock.hcl m/; rm q/*; echo 'terraform { source = "../m" }' | tee ` +
				`q/terragrunt.hcl > r/terragrunt.hcl`,
			"r m", "may be shared with the unit q",
		},
		"the lock": {"true", "--no-cone '/*' '!*.hcl'", "the lock is in git and is not checked out"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.writeLock("r", s.lockOf("hashicorp/null; hashicorp/tls", linux))
			s.root("r", "hashicorp/null")
			s.root("q", "hashicorp/null; hashicorp/tls")
			s.sh(test.arrange + "; git init -q; " + commitAndTag + "; git sparse-checkout set " + test.checkOut)
			s.shows(s.fix(ExitFound, "--remove-unused", "r"), test.says)
			if s.sh("git status --porcelain") != "" {
				t.Error(s.sh("git status"))
			}
		})
	}
}

func TestLockModulesKeepsTheRecordsOfUnreadRoots(t *testing.T) {
	t.Parallel()
	for name, hide := range map[string]string{
		"excluded":        `echo 'exclude = ["q"]' > .lockaudit.hcl`,
		"not checked out": "git init -q; " + commitAndTag + "; git sparse-checkout set r",
		"in a submodule": `echo 'module "m" { source = "../q" }' > r/more.tf; rm q/*; printf '[submodule "q"]\npath ` +
			`= q\n' > .gitmodules`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			for _, dir := range []string{"gone", "q", "r"} {
				s.registry.PublishModule("acme/"+dir+"/aws", "1.0.0", map[string]string{"main.tf": ""})
				s.write(dir+"/main.tf",
					"terraform {\n  backend \"local\" {}\n}\n@call m \"acme/"+dir+"/aws\"; version = \"1.0.0\"\n")
			}
			s.lockModules(ExitClean)
			s.sh("rm -r gone; " + hide)
			s.registry.ForgetRequests()
			s.lockaudit("lock-modules", "--upgrade")
			lock := s.read(modules.LockName)
			if !strings.Contains(lock, "acme/q/aws") || len(s.registry.Requests("/q/")) > 0 ||
				name == "excluded" && strings.Contains(lock, "acme/gone/aws") {
				t.Errorf("asked for %v, and wrote\n%s", s.registry.Requests(""), lock)
			}
		})
	}
}

func TestALinkChoosesNothingToOverwrite(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	outside := filepath.Join(t.TempDir(), "any.hcl")
	write(t, outside, []byte("format_version = 1\n"))
	s.registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": ""})
	s.write("main.tf", `@call net "acme/net/aws"`)
	s.sh("git init -q; touch " + outside + ".txt; ln -s " + outside + " " + modules.LockName + "; ln -s " + outside +
		".txt away.json; ln -s main.tf code.json")
	s.shows(s.lockModules(ExitCannotRun), "it lies outside the repository")
	s.shows(s.expect(ExitCannotRun, "--output=away.json"), "a link to no file of the repository")
	s.shows(s.expect(ExitCannotRun, "--output=code.json"), "a link to an input file")
	if content, err := os.ReadFile(outside); err != nil || string(content) != "format_version = 1\n" {
		t.Errorf("the file outside holds %q: %v", content, err)
	}
}

func TestFixDoesNotGoBackForAMirrorThatIsBehind(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.registry.Publish("acme/widget", "1.0.0", "1.1.0", "1.2.0")
	s.manyRoots(1, "acme/widget", s.lockOf("acme/widget 1.1.0", linux))
	s.registry.UseMirror()
	mend := s.registry.Inject("/index.json", registrytest.Reply(http.StatusOK, `{"versions": {"1.0.0": {}}}`))
	s.shows(s.leaves("root0", ExitFound), "has no acme/widget 1.1.0, and only older versions")
	mend()

	// The old entry's zh hashes let init pass on every platform, and a mirror has none to replace them with.
	s.registry.Inject("/index.json", registrytest.Reply(http.StatusOK, `{"versions": {"1.0.0": {}, "1.2.0": {}}}`))
	s.fix(ExitClean)
	for _, on := range platform.Common() {
		s.shows(s.lock("root0"),
			string(registrytest.Package{Provider: "acme/widget", Version: "1.2.0", Platform: on}.H1()))
	}
}

func TestAfterFixAPlainInitChangesNothing(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s := newSiteFor(t, e)
		s.root("a", "hashicorp/null")
		const incomplete = "@lock hashicorp/null 3.2.1 h1"
		s.write("a/"+lockfile.Name, incomplete)
		s.finds("pass lock-incomplete", "--online")
		s.sh("$ENGINE -chdir=a init; rm -r a/.terraform")
		theirs := s.lock("a")

		s.write("a/"+lockfile.Name, incomplete)
		s.fix(ExitClean, platformFlag(platform.Host))
		s.finds("pass", "--online")
		if ours := s.lock("a"); ours != theirs {
			t.Errorf("fix wrote\n%s\nand init\n%s", ours, theirs)
		}
	})
}

func TestFixTakesEveryPlatformFromOpenTofusRegistry(t *testing.T) {
	t.Parallel()
	s := newSiteFor(t, realEngine{engineRelease: engineRelease{lockfile.OpenTofu, "1.11.5"}})
	all := platform.CommonFirst(append(platform.Common(), platform.Host))
	for _, version := range []string{"1.0.0", "2.0.0"} {
		s.registry.PublishRelease(registrytest.Release{Provider: "acme/widget", Version: version, ListsHashes: true})
	}
	s.manyRoots(2, "acme/widget 1.0.0", s.lockOf("acme/widget 1.0.0", linux))
	s.finds("pass", "--online", "--no-cache", platformFlag(linux))

	s.engine.version = "1.12.0"
	s.shows(s.finds("pass lock-incomplete", "--online", "--no-cache", platformFlag(linux)).Findings[0].Message,
		"h1: hashes of other platforms")
	s.root("root1", "acme/widget 2.0.0")
	s.fix(ExitClean, "--no-cache", platformFlag(linux, mac, windows))
	s.locks("root0", "acme/widget", "1.0.0", all...)
	s.locks("root1", "acme/widget", "2.0.0", all...)
	s.finds("pass", "--online", "--no-cache", platformFlag(linux))
	whole := 0
	for _, r := range s.registry.Requests(`\.zip$`) {
		if r.Range == "" {
			whole++
		}
	}
	if whole != 1 {
		t.Errorf("want one package of the new version, to check the list by, got %v", s.registry.Requests(`\.zip$`))
	}

	listed := registrytest.Package{Provider: "acme/widget", Version: "2.0.0", Platform: linux}
	other := registrytest.Package{Provider: "acme/other"}
	s.registry.Inject("/download/", func(well http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			answer := httptest.NewRecorder()
			well.ServeHTTP(answer, r)
			registrytest.Reply(answer.Code,
				strings.ReplaceAll(answer.Body.String(), string(listed.H1()), string(other.H1())))(nil)(w, r)
		}
	})
	s.root("root0", "acme/widget 2.0.0")
	s.shows(s.leaves("root0", ExitFound, "root0", "--no-cache"), "that is not its package's")
}
