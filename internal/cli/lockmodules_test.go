package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/modules"
)

const commitAndTag = "git add -A; git -c user.name=Test -c user.email=test@example.com commit -qm change; git tag " +
	"-f v1.0.0"

// callModules makes a root whose providers are all needed by remote modules: a registry's, one that it calls, and a tag
// in git. It returns the folder of that git repository.
func (s *site) callModules() (store string) {
	s.registry.PublishModule("acme/label/null", "0.1.0",
		map[string]string{"main.tf": needBlock("hashicorp/random ~> 3.5")})
	s.publishNet("1.0.0", "hashicorp/null ~> 3.1")
	store, err := os.MkdirTemp("", "store") // a test's own folder can have a # in its name, which ends a URL
	must(s, err)
	s.Cleanup(func() { must(s, os.RemoveAll(store)) })
	write(s, filepath.Join(store, "bucket", "main.tf"), []byte(needBlock("hashicorp/google")))
	write(s, filepath.Join(store, ".gitattributes"), []byte("*.tf text eol=crlf\n"))
	s.sh("git init -q; cd " + store + "; git init -q; " + commitAndTag)
	s.write("app/main.tf", "terraform {\n  backend \"local\" {}\n}\n"+
		"@call net \"acme/net/aws\"; version = \"~> 1.0\"\n@call store \"git::file://"+store+"//bucket?ref=v1.0.0\"\n")
	s.fix(ExitClean, platformFlag(platform.Host))
	return store
}

func (s *site) publishNet(version, needs string) {
	s.registry.PublishModule("acme/net/aws", version, map[string]string{
		"main.tf": expand(s, "@need "+needs+
			"\n@call keys \"./keys\"\n@call label \"acme/label/null\"; version = \"0.1.0\"\n", s.engine.engine),
		"keys/main.tf": `resource "tls_private_key" "k" {}`,
		"keys/make.sh": "true\n",
	})
}

func (s *site) lockModules(want Status, args ...string) string {
	s.Helper()
	return s.expect(want,
		append([]string{"lock-modules", "--engine", string(s.engine.engine), "--engine-version", s.engine.version},
			args...)...)
}

// keepsModuleLock demands that lock-modules ends with a status, and leaves the file as it was.
func (s *site) keepsModuleLock(want Status, args ...string) string {
	s.Helper()
	before := s.read(modules.LockName)
	output := s.lockModules(want, args...)
	if after := s.read(modules.LockName); after != before {
		s.Errorf("%s\nchanged the module lock from\n%s\nto\n%s", output, before, after)
	}
	return output
}

func TestModuleLockCompletesAnOfflineAudit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.callModules()
	s.finds("unknown module-unlocked")
	s.shows(s.lockModules(ExitClean), "recorded registry.terraform.io/acme/net/aws ~> 1.0 as 1.0.0",
		"Wrote .lockaudit.modules.hcl, with 3 remote calls.")
	s.shows(s.keepsModuleLock(ExitClean, "--upgrade"), "is unchanged")

	s.registry.ForgetRequests()
	s.finds("pass")
	s.write("app/more.tf", "@need hashicorp/random >= 4")
	s.shows(s.expect(ExitFound), "error[empty-intersection]", "acme/label/null@0.1.0/main.tf:3 ~> 3.5",
		"via module.net.module.label")
	s.write("app/more.tf", "")
	s.writeLock("app", s.lock("app")+expand(t, "@lock acme/null 1.0.0", s.engine.engine))
	s.finds("lock-entry-unused")
	if asked := s.registry.Requests(""); len(asked) > 0 {
		t.Errorf("asked for %v", asked)
	}
}

func TestAnEditedCallIsAGap(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.callModules()
	s.lockModules(ExitClean)
	s.shows(s.expect(ExitFound, "--engine=tofu"), "written for the other engine",
		"lockaudit lock-modules --engine tofu")

	// Which the old record would fit.
	s.write("app/main.tf", strings.Replace(s.read("app/main.tf"), "~> 1.0", "1.0.0", 1))
	s.shows(s.expect(ExitIncomplete, "--strict"), "module.net (acme/net/aws) is not in the module lock",
		"remedy: lockaudit lock-modules")
	s.shows(s.lockModules(ExitClean), "dropped registry.terraform.io/acme/net/aws ~> 1.0, which nothing calls")
	s.finds("pass")
}

func TestModuleChanged(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name, says, upgraded string
		change               func(s *site, store string)
	}{
		{"new release", "module.net now takes 1.1.0, and the module lock has 1.0.0", "from 1.0.0 to 1.1.0",
			func(s *site, _ string) {
				s.publishNet("1.1.0", "hashicorp/null ~> 3.1")
			}},
		{"republished version", "module.net is now published with other content", "recorded other content",
			func(s *site, _ string) {
				s.publishNet("1.0.0", "hashicorp/null ~> 3.0")
			}},
		{"moved tag", "module.store now takes the commit", "moved git::", func(s *site, store string) {
			s.sh("cd " + store + "; echo more > README; " + commitAndTag)
		}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			store := s.callModules()
			s.lockModules(ExitClean)
			s.finds("pass", "--online")
			test.change(s, store)
			s.shows(s.expect(ExitFound, "--online"), "error[module-changed]: "+test.says)
			s.shows(s.fix(ExitClean, platformFlag(platform.Host)), "a module differs from the module lock")
			s.keepsModuleLock(ExitClean)
			s.shows(s.lockModules(ExitClean, "--upgrade"), test.upgraded)
			s.finds("pass", "--online")
		})
	}
}

func TestModuleLockAgreesWithWhatInitInstalls(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s := newSiteFor(t, e)
		s.callModules()
		s.write("app/again.tf",
			strings.ReplaceAll(strings.SplitN(s.read("app/main.tf"), "}\n}\n", 2)[1], "module \"", "module \"second_"))
		s.lockModules(ExitClean)
		s.accepts("app")
		s.finds("pass")

		s.write("app/.terraform/modules/net/keys/make.sh", "false\n")
		s.finds("pass module-changed")
		s.write("app/.terraform/modules/net/keys/make.sh", "true\n")
		s.write("app/.terraform/modules/net/lambda.zip", "what a plan has made")
		s.shows(s.expect(ExitClean, "--show=module-changed", "--engine-version", e.version),
			"note[module-changed]: module.net is installed with more files")
		s.write("app/.terraform/modules/net/more.tf", "# no module writes these\n")
		s.finds("pass module-changed")
	})
}

func TestLockModulesDropsOnlyWhatIsSureToBeUnused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.callModules()
	s.root("infra/other", "hashicorp/tls")
	s.sh("mv app infra/")
	s.lockModules(ExitClean)
	s.keepsModuleLock(ExitClean, "infra/other")

	mend := s.registry.Inject("/modules/", registrytest.Reply(http.StatusUnauthorized, ""))
	s.shows(s.keepsModuleLock(ExitIncomplete, "--upgrade"), "not recorded: ", "wants credentials")
	mend()
	s.write("infra/app/main.tf", "terraform {\n  backend \"local\" {}\n}\nmodule {")
	s.keepsModuleLock(ExitFound)

	s.write("infra/app/main.tf",
		"terraform {\n  backend \"local\" {}\n}\n@call unseen \"hg::https://hg.example.com/unseen\"")
	s.shows(s.lockModules(ExitIncomplete, "infra"), "only the engine downloads such a source", "with 0 remote calls")
}

func TestLockModulesRecordsNoCredentials(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	url := s.registry.Serve("/net.tar.gz", registrytest.TarGz(map[string]string{"main.tf": ""}))
	s.write("main.tf", `@call net "`+strings.Replace(url, "//", "//me:secret@", 1)+`?token=secret"`)
	if output := s.lockModules(ExitClean, "--root=."); strings.Contains(output+s.read(modules.LockName), "secret") {
		t.Errorf("%s\n%s", output, s.read(modules.LockName))
	}
	s.finds("pass", "--root=.")
}

func moduleLockSample(t *testing.T) *site {
	s := newSite(t)
	must(t, os.CopyFS(s.dir, os.DirFS("../../testdata/modulelock/format-1")))
	return s
}

func TestModuleLockFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	s := moduleLockSample(t)
	lock, err := modules.ParseLock(modules.LockName, []byte(s.read(modules.LockName)))
	must(t, err)
	if got := string(lock.Bytes()); got != s.read(modules.LockName) {
		t.Errorf("it is written back as\n%s", got)
	}
	if got := s.expect(ExitClean, "tree", "--engine-version=1.15.5"); got != s.read("tree.txt") {
		t.Errorf("its graph is\n%s", got)
	}
}

func TestABadModuleLockIsExplainedAndKept(t *testing.T) {
	t.Parallel()
	for says, edit := range map[string][2]string{
		"reads only 1: upgrade it":   {"format_version = 1", "format_version = 2\nnovelty {}"},
		"it has no format_version":   {"format_version = 1", ""},
		"unresolved merge conflict":  {"\nmodule ", "\n<<<<<<< ours\nmodule "},
		"the module lock is damaged": {"}\n}\n", "}\n"},
		`"hash" is required`:         {" hash ", " # hash "},
		"lacks the module's own":     {`folder "."`, `folder "elsewhere"`},
		"^3":                         {`"~> 3.5"`, `"^3"`},
	} {
		t.Run(says, func(t *testing.T) {
			t.Parallel()
			s := moduleLockSample(t)
			s.write(modules.LockName, strings.Replace(s.read(modules.LockName), edit[0], edit[1], 1))
			s.shows(s.keepsModuleLock(ExitCannotRun, "--upgrade"), modules.LockName, says)
			s.shows(s.expect(ExitCannotRun), says)
		})
	}
}
