package enginetest

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Each remote module is one of these two, so that a verdict shows which was read.
var (
	fitting = clitest.Need("hashicorp/null >= 3.0")
	tooNew  = clitest.Need("hashicorp/null >= 3.2")
)

// publishModules offers modules in every way. git finds its repository under the names of the public hosts too.
func publishModules(s *clitest.Site) *strings.Replacer {
	files := map[string]string{
		"main.tf": fitting, "new/main.tf": tooNew, "calls/main.tf": `module "up" { source = "../new" }`,
	}
	s.Registry.PublishModule("acme/net/aws", "1.0.0", files)
	s.Registry.PublishModule("acme/net/aws", "1.1.0", map[string]string{"main.tf": tooNew})
	s.Registry.PublishModule("acme/net/aws", "2.0.0-rc1", files)
	s.Registry.PublishModule("acme/app/aws", "1.0.0",
		map[string]string{"main.tf": clitest.Expand(s, `@call net "acme/net/aws"; version = "~> 1.0"`, s.Engine.Name)})
	s.Registry.PublishModule("acme/escape/aws", "1.0.0",
		map[string]string{"main.tf": `module "out" { source = "../../../local" }`})
	s.Registry.PublishModule("acme/ingit/aws", "1.0.0", nil)
	s.Registry.Inject("ingit/aws/1.0.0",
		registrytest.Reply(204, "", "X-Terraform-Get", "git::https://github.com/acme/net.git?ref=v1.0.0"))
	s.Registry.PublishModule("acme/prefixed/aws", "1.0.0", files)
	s.Registry.Inject("prefixed/aws/versions", registrytest.Reply(200,
		`{"modules": [{"versions": [{"version": "v1.0.0"}]}]}`, "Content-Type", "application/json"))
	zip := registrytest.Zip(files)
	s.Registry.Serve("/net.zip", zip)
	s.Registry.Serve("/net", zip)
	s.Registry.Serve("/release.tgz", registrytest.TarGz(map[string]string{"net-1.0/main.tf": tooNew}))
	s.Registry.Serve("/page", fmt.Appendf(nil,
		`<html><head><meta name="terraform-get" content="%s/net.zip//new"></head></html>`, s.Registry.URL))
	s.Registry.Inject("^/header", registrytest.Reply(200, "", "X-Terraform-Get", s.Registry.URL+"/net.zip"))

	for name, content := range files {
		s.Registry.WriteHome("net.git/"+name, content)
	}
	s.Registry.WriteHome(".gitconfig", fmt.Sprintf(`[url "file://%s/"]
		insteadOf = https://github.com/acme/
		insteadOf = https://bitbucket.org/acme/
		insteadOf = ssh://git@github.com/acme/
	`, s.Registry.Home()))
	first := s.Sh(`cd ~/net.git; git init -qb main; git add -A; git commit -qm 1; git tag -am 1 v1.0.0
		git branch old; git rev-parse HEAD
		cp new/main.tf .; git commit -qam 2`)
	return strings.NewReplacer("URL", s.Registry.URL, "SUM", fmt.Sprintf("%x", sha256.Sum256(zip)), "COMMIT", first,
		"SHORT", first[:8], "HOME", s.Registry.Home())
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
		`"acme/net/aws//ne*"; version = "1.0.0"`:               "version-unavailable",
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
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		shared := clitest.NewSiteFor(t, e)
		places, count := publishModules(shared), 0
		for call, want := range tests {
			count++
			dir := fmt.Sprint(count)
			t.Run(call, func(t *testing.T) {
				s := shared.In(t, shared.Repo.Dir)
				s.Repo.Write(dir+"/main.tf", "@call m "+places.Replace(call))
				s.Repo.Write(dir+"/"+lockfile.Name, "@lock hashicorp/null 3.1.0")
				agrees(s, dir, want)
			})
		}
	})
}

// agreesOnCalls gives each call a root that fits only the module [fitting], and demands the real engine's verdict.
// It does not say which verdict is right, since that differs by release.
func agreesOnCalls(s *clitest.Site, calls ...string) {
	for i, call := range calls {
		dir := fmt.Sprint("r", i)
		s.Repo.Write(dir+"/main.tf", "@call m "+call)
		s.Repo.Write(dir+"/"+lockfile.Name, "@lock hashicorp/null 3.1.0")
		result := s.Audit("--online", "--root", dir)
		if observed, output := observe(s.Engine, s.Repo.Path(dir), true); observed != result.Roots[0].Verdict {
			s.Errorf("%s: predicted %v %v, observed %s\n%s",
				call, clitest.Outcome(result), result.Roots[0].Gaps, observed, output)
		}
	}
}

func TestGitRefsAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Export("GIT_ALLOW_PROTOCOL=http", "NO_PROXY=127.0.0.1")
		s.Registry.WriteHome("fitting", fitting)
		s.Registry.WriteHome("new", tooNew)
		commits := strings.Fields(s.Sh(`git init -qb main ~/empty.git; git init -qb main ~/m.git; cd ~/m.git
			say() { cp ~/$1 main.tf; git add -A; git commit -qm $1 --allow-empty; }
			say fitting; git rev-parse HEAD; say new; git tag -am 1 v1; git tag main; git tag both
			git checkout -qb dev; say fitting; git branch both
			git checkout -qb pr; say fitting; git rev-parse HEAD; git update-ref refs/pull/1/head HEAD
			git checkout -qb stray; git update-index --add --cacheinfo 160000,$(git rev-parse v1^{}),x
			git commit -qm 1; git reset -q --soft dev; git commit -qm 2
			git checkout -q main 2>/dev/null; git branch -qD pr; say fitting`))
		url := s.Registry.ServeGit(s.Registry.Home(), "")
		calls := []string{fmt.Sprintf(`"git::%s/empty.git"`, url)}
		for _, query := range []string{
			"depth=1", "ref=HEAD", "ref=main", "ref=main&depth=1", "ref=both", "ref=both&depth=1", "ref=origin/dev",
			"ref=refs/heads/main", "ref=refs/heads/dev",
			"ref=dev~0", "ref=v1~1", "ref=main.tf", "ref=origin/dev&depth=1", "ref=refs/pull/1/head", "ref=stray",
			"tag=v1", "ref=dev&depth=x&archive=false",
			"ref=" + strings.ToUpper(commits[0]), "ref=" + commits[1], "sshkey=!",
			"checksum=md5:" + strings.Repeat("0", 32),
		} {
			calls = append(calls, fmt.Sprintf(`"git::%s/m.git?%s"`, url, query))
		}
		agreesOnCalls(s, calls...)
	})
}

func TestArchivesAndLocationsAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s, files := clitest.NewSiteFor(t, e), map[string]string{"main.tf": fitting}
		tar := s.Registry.Serve("/m.tar", registrytest.Tar(files))
		zip := s.Registry.Serve("/m.zip", registrytest.Zip(files))
		nested := s.Registry.Serve("/nested.zip", registrytest.Zip(map[string]string{"top/main.tf": fitting}))
		s.Registry.Inject("^/to-tar", registrytest.Reply(200, "", "X-Terraform-Get", tar))
		s.Registry.WriteHome("m.tar", string(registrytest.Tar(files)))
		var calls []string
		for _, source := range []string{
			tar, zip + "?archive=tar", zip + "?archive=false", s.Registry.Serve("/m.gz", registrytest.TarGz(files)),
			s.Registry.URL + "/to-tar", s.Registry.Home() + "/m.tar",
		} {
			calls = append(calls, fmt.Sprintf("%q", source))
		}
		for name, answer := range map[string]registrytest.Fault{
			"body":    registrytest.Reply(200, fmt.Sprintf(`{"location": %q}`, zip)),
			"header":  registrytest.Reply(200, "", "X-Terraform-Get", zip),
			"both":    registrytest.Reply(200, fmt.Sprintf(`{"location": %q}`, tar), "X-Terraform-Get", zip),
			"pattern": registrytest.Reply(204, "", "X-Terraform-Get", nested+"//*"),
			"bare":    registrytest.Reply(204, "", "X-Terraform-Get", "m.zip"),
		} {
			s.Registry.PublishModule("acme/"+name+"/aws", "1.0.0", nil)
			s.Registry.Inject(name+"/aws/1.0.0/download", answer)
			calls = append(calls, fmt.Sprintf(`"acme/%s/aws"; version = "1.0.0"`, name))
		}
		s.Registry.PublishModule("acme/builds/aws", "1.0.0+b", files)
		s.Registry.PublishModule("acme/builds/aws", "1.0.0+a", map[string]string{"main.tf": tooNew})
		agreesOnCalls(s, append(calls, `"acme/builds/aws"; version = "1.0.0+a"`)...)
	})
}
