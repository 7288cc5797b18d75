package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Each remote module is one of these two, so that a verdict shows which was read.
var (
	fitting = needBlock("hashicorp/null >= 3.0")
	tooNew  = needBlock("hashicorp/null >= 3.2")
)

// publishModules offers modules in every way. git finds its repository under the names of the public hosts too.
func (s *site) publishModules() *strings.Replacer {
	files := map[string]string{
		"main.tf": fitting, "new/main.tf": tooNew, "calls/main.tf": `module "up" { source = "../new" }`,
	}
	s.registry.PublishModule("acme/net/aws", "1.0.0", files)
	s.registry.PublishModule("acme/net/aws", "1.1.0", map[string]string{"main.tf": tooNew})
	s.registry.PublishModule("acme/net/aws", "2.0.0-rc1", files)
	s.registry.PublishModule("acme/app/aws", "1.0.0",
		map[string]string{"main.tf": expand(s, `@call net "acme/net/aws"; version = "~> 1.0"`, s.engine.engine)})
	s.registry.PublishModule("acme/escape/aws", "1.0.0",
		map[string]string{"main.tf": `module "out" { source = "../../../local" }`})
	s.registry.PublishModule("acme/ingit/aws", "1.0.0", nil)
	s.registry.Inject("ingit/aws/1.0.0",
		registrytest.Reply(204, "", "X-Terraform-Get", "git::https://github.com/acme/net.git?ref=v1.0.0"))
	s.registry.PublishModule("acme/prefixed/aws", "1.0.0", files)
	s.registry.Inject("prefixed/aws/versions", registrytest.Reply(200,
		`{"modules": [{"versions": [{"version": "v1.0.0"}]}]}`, "Content-Type", "application/json"))
	zip := registrytest.Zip(files)
	s.registry.Serve("/net.zip", zip)
	s.registry.Serve("/net", zip)
	s.registry.Serve("/release.tgz", registrytest.TarGz(map[string]string{"net-1.0/main.tf": tooNew}))
	s.registry.Serve("/page", fmt.Appendf(nil,
		`<html><head><meta name="terraform-get" content="%s/net.zip//new"></head></html>`, s.registry.URL))
	s.registry.Inject("^/header", registrytest.Reply(200, "", "X-Terraform-Get", s.registry.URL+"/net.zip"))

	for name, content := range files {
		s.atHome("net.git/"+name, content)
	}
	s.atHome(".gitconfig", fmt.Sprintf(`[user]
		name = test
		email = test@example.com
	[url "file://%s/"]
		insteadOf = https://github.com/acme/
		insteadOf = https://bitbucket.org/acme/
		insteadOf = ssh://git@github.com/acme/
	`, s.registry.Home()))
	first := s.sh(
		`cd ~/net.git; git init -qb main; git add -A; git commit -qm 1; git tag -am 1 v1.0.0; git branch old; git rev-parse HEAD
		cp new/main.tf .; git commit -qam 2`)
	return strings.NewReplacer("URL", s.registry.URL, "SUM", fmt.Sprintf("%x", sha256.Sum256(zip)), "COMMIT", first,
		"SHORT", first[:8], "HOME", s.registry.Home())
}

func TestRemoteModulesAgreeWithRealEngines(t *testing.T) {
	const stale, unlocked = "stale-selection", " module-unlocked"
	tests := map[string]string{
		`"acme/net/aws"; version = "1.0.0"`:                    "pass",
		`"acme/net/aws"; version = "~> 1.0"`:                   stale + unlocked,
		`"acme/net/aws"`:                                       stale + unlocked,
		`"acme/net/aws"; version = "2.0.0-rc1"`:                "pass",
		`"acme/net/aws"; version = "1.2.0"`:                    "version-unavailable",
		`"acme/none/aws"; version = "1.0.0"`:                   "version-unavailable",
		`"acme/net/aws//calls"; version = "1.0.0"`:             stale,
		`"acme/net/aws//none"; version = "1.0.0"`:              "version-unavailable",
		`"acme/app/aws"; version = "1.0.0"`:                    stale + unlocked,
		`"acme/escape/aws"; version = "1.0.0"`:                 "module-not-found",
		`"acme/ingit/aws//new"; version = "1.0.0"`:             stale,
		`"acme/prefixed/aws"; version = "1.0.0"`:               "pass",
		`"URL/net.zip?checksum=sha256:SUM"`:                    "pass",
		`"URL/release.tgz//*?checksum=sha256:SUM"`:             "hash-mismatch",
		`"URL/release.tgz//*"`:                                 stale + unlocked,
		`"URL/net//new?archive=zip"`:                           stale + unlocked,
		`"URL/page"`:                                           stale + unlocked,
		`"URL/header"`:                                         "pass" + unlocked,
		`"github.com/acme/net"`:                                stale + unlocked,
		`"github.com/acme/net?ref=v1.0.0"`:                     "pass",
		`"github.com/acme/net//calls?ref=v1.0.0"`:              stale,
		`"git@github.com:acme/net.git?ref=old&depth=1"`:        "pass" + unlocked,
		`"git::https://bitbucket.org/acme/net.git?ref=COMMIT"`: "pass",
		`"github.com/acme/net?ref=SHORT"`:                      "pass",
		`"github.com/acme/net?ref=COMMIT&depth=1"`:             "version-unavailable",
		`"github.com/acme/net?ref=v9.0.0"`:                     "version-unavailable",
	}
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		shared := newSiteFor(t, e)
		places, count := shared.publishModules(), 0
		for call, want := range tests {
			count++
			dir := fmt.Sprint(count)
			t.Run(call, func(t *testing.T) {
				s := *shared
				s.T = t
				s.write(dir+"/main.tf", "@call m "+places.Replace(call))
				s.write(dir+"/"+lockfile.Name, "@lock hashicorp/null 3.1.0")
				s.agrees(dir, want)
			})
		}
	})
}

func TestARangeInsideAPinnedModuleIsShownAtTheOwnCall(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.publishModules()
	s.write("main.tf", `@call app "acme/app/aws"; version = "1.0.0"`)
	s.write(lockfile.Name, "@lock hashicorp/null 3.2.1")
	if f := s.finds("pass module-unlocked", "--online").Findings[0]; f.Location.File != "main.tf" {
		t.Errorf("got %+v", f)
	}
	output := s.expect(ExitClean, online...)
	s.shows(output, "acme/app/aws@1.0.0/main.tf:3")
	output = s.expect(ExitClean, "tree", "--online")
	s.shows(output, "acme/net/aws", "1.1.0", ">= 3.2")
}

// init would follow it, so it is no error.
func TestACallOutOfADownloadToAFolderThatIsThereIsAGap(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.publishModules()
	s.write("main.tf", `@call m "acme/escape/aws"; version = "1.0.0"`)
	s.write("local/main.tf", fitting)
	s.write(lockfile.Name, "@lock hashicorp/null 3.1.0")
	s.shows(s.finds("unknown", "--online").Roots[0].Gaps[0].Reason, "leads out of its package")
}

func TestSourcesThatOnlyTheEngineDownloads(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const source = "s3::https://s3.example.com/bucket/net.zip"
	s.write("main.tf", fmt.Sprintf("@call net %q", source))
	s.write(lockfile.Name, "@lock hashicorp/null 3.1.0")
	s.shows(s.expect(ExitClean, online...), "only the engine downloads such a source", "1 unknown")

	s.write(".terraform/modules/net/main.tf", tooNew)
	s.write(".terraform/modules/modules.json",
		fmt.Sprintf(`{"Modules": [{"Key": "net", "Source": %q, "Dir": ".terraform/modules/net"}]}`, source))
	s.shows(s.expect(ExitFound, online...), "stale-selection")
}

func TestASourceRunsNoProgram(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	places := s.publishModules()
	s.atHome("run", "#!/bin/sh\ntouch ~/ran\n")
	s.setenv("GIT_ALLOW_PROTOCOL=file:ext") // so that nothing but lockaudit stands in the way
	s.atHome("sub.git/.gitmodules", places.Replace("[submodule \"x\"]\n  path = x\n  url = ext::HOME/run\n"))
	s.sh(places.Replace(
		"cd ~/sub.git; git init -q; git add -A; git update-index --add --cacheinfo 160000,COMMIT,x; git commit -qm 1"))
	s.write(lockfile.Name, "")
	for _, source := range []string{
		"git::ext::HOME/run", "ext::HOME/run", "git::--upload-pack=HOME/run", "git::ssh://-oProxyCommand=run/x",
		"git::file://HOME/net.git?ref=--upload-pack=HOME/run", "git::file://HOME/net.git?ref=main:refs/heads/x",
		"git::file://HOME/sub.git",
	} {
		s.write("main.tf", fmt.Sprintf("@call m %q", places.Replace(source)))
		if got := s.lockaudit(online...); got.status != ExitFound && got.status != ExitIncomplete {
			t.Errorf("%s: %+v", source, got)
		}
		if os.Remove(filepath.Join(s.registry.Home(), "ran")) == nil {
			t.Errorf("%s has run a program", source)
		}
	}
}

func TestADownloadedModuleReadsNothingOfThisMachine(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	places := s.publishModules()
	s.atHome("own/main.tf", needBlock("private/thing"))
	s.sh(`mkdir ~/links.git; cd ~/links.git; git init -q; ln -s ~/own/main.tf absolute.tf; ln -s ../../../../../../..$HOME/own/main.tf relative.tf
		ln -s ~/own folder; echo 'module "x" { source = "./folder" }' > main.tf; git add -A; git commit -qm 1`)
	s.registry.PublishModule("acme/local/aws", "1.0.0", nil)
	s.registry.Inject("local/aws/1.0.0",
		registrytest.Reply(204, "", "X-Terraform-Get", places.Replace("file://HOME/own")))
	s.registry.Inject("^/loop", registrytest.Reply(200, "", "X-Terraform-Get", "/loop"))
	s.write(lockfile.Name, "")
	for _, source := range []string{"git::file://HOME/links.git", "acme/local/aws", "URL/loop", "URL/net.zip//../own"} {
		s.write("main.tf", fmt.Sprintf("@call m %q", places.Replace(source)))
		if got := s.lockaudit(online...); got.status == ExitClean || strings.Contains(got.stdout, "private/thing") {
			t.Errorf("%s: %+v", source, got)
		}
	}
}

func TestTheNearestVersionOfAModuleThatEndsAConflict(t *testing.T) {
	t.Parallel()
	// Of versions 1.0.0 to 1.99.0, each ten need the next major version of the provider.
	tests := []struct{ needs, called, want string }{
		{"~> 7.0", "1.5.0", "1.70.0"},
		{"~> 2.0", "1.95.0", "1.29.0"},
		{">= 1.0", "1.9.0", "1.10.0"},
		{"!= 5.0.0", "1.52.0", "1.49.0"},
		{">= 10.0", "1.50.0", ""},
	}
	for _, test := range tests {
		t.Run(test.needs, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			for minor := range 100 {
				s.registry.PublishModule("acme/net/aws", fmt.Sprintf("1.%d.0", minor),
					map[string]string{"main.tf": needBlock(fmt.Sprintf("hashicorp/null %d.0.0", minor/10))})
			}
			s.write("main.tf", fmt.Sprintf("@need hashicorp/null %s\n@call net \"acme/net/aws\"; version = %q",
				test.needs, test.called))
			s.write(lockfile.Name, "@lock hashicorp/null 3.2.1")
			remedy := s.finds("empty-intersection", "--online").Findings[0].Remedy
			if test.want == "" && strings.Contains(remedy, "nearest") ||
				test.want != "" && !strings.Contains(remedy, `"`+test.want+`", the nearest`) {
				t.Errorf("want %s: %s", test.want, remedy)
			}
			if n := len(s.registry.Requests("^/archives/")); n > 25 {
				t.Errorf("%d versions were downloaded", n)
			}
		})
	}
}
