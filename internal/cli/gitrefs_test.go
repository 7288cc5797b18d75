package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// agreesOnCalls gives each call a root that fits only the module [fitting], and demands the real engine's verdict.
// It does not say which verdict is right, since that differs by release.
func (s *site) agreesOnCalls(calls ...string) {
	for i, call := range calls {
		dir := fmt.Sprint("r", i)
		s.write(dir+"/main.tf", "@call m "+call)
		s.write(dir+"/"+lockfile.Name, "@lock hashicorp/null 3.1.0")
		result := s.audit("--online", "--root", dir)
		if observed, output := s.engine.observe(filepath.Join(s.dir, dir), true); observed != result.Roots[0].Verdict {
			s.Errorf("%s: predicted %v %v, observed %s\n%s",
				call, outcome(result), result.Roots[0].Gaps, observed, output)
		}
	}
}

func TestGitRefsAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s := newSiteFor(t, e)
		s.setenv("GIT_ALLOW_PROTOCOL=http", "NO_PROXY=127.0.0.1")
		s.atHome(".gitconfig", "[user]\nname = test\nemail = test@example.com\n")
		s.atHome("fitting", fitting)
		s.atHome("new", tooNew)
		commits := strings.Fields(s.sh(`git init -qb main ~/empty.git; git init -qb main ~/m.git; cd ~/m.git
			say() { cp ~/$1 main.tf; git add -A; git commit -qm $1 --allow-empty; }
			say fitting; git rev-parse HEAD; say new; git tag -am 1 v1; git tag main; git tag both
			git checkout -qb dev; say fitting; git branch both
			git checkout -qb pr; say fitting; git rev-parse HEAD; git update-ref refs/pull/1/head HEAD
			git checkout -qb stray; git update-index --add --cacheinfo 160000,$(git rev-parse v1^{}),x; git commit -qm 1; git reset -q --soft dev; git commit -qm 2
			git checkout -q main 2>/dev/null; git branch -qD pr; say fitting`))
		url := s.registry.ServeGit(s.registry.Home(), "")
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
		s.agreesOnCalls(calls...)
	})
}

func TestArchivesAndLocationsAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s, files := newSiteFor(t, e), map[string]string{"main.tf": fitting}
		tar := s.registry.Serve("/m.tar", registrytest.Tar(files))
		zip := s.registry.Serve("/m.zip", registrytest.Zip(files))
		s.registry.Inject("^/to-tar", registrytest.Reply(200, "", "X-Terraform-Get", tar))
		s.atHome("m.tar", string(registrytest.Tar(files)))
		var calls []string
		for _, source := range []string{
			tar, zip + "?archive=tar", zip + "?archive=false", s.registry.Serve("/m.gz", registrytest.TarGz(files)),
			s.registry.URL + "/to-tar", s.registry.Home() + "/m.tar",
		} {
			calls = append(calls, fmt.Sprintf("%q", source))
		}
		for name, answer := range map[string]registrytest.Fault{
			"body":   registrytest.Reply(200, fmt.Sprintf(`{"location": %q}`, zip)),
			"header": registrytest.Reply(200, "", "X-Terraform-Get", zip),
			"both":   registrytest.Reply(200, fmt.Sprintf(`{"location": %q}`, tar), "X-Terraform-Get", zip),
			"bare":   registrytest.Reply(204, "", "X-Terraform-Get", "m.zip"),
		} {
			s.registry.PublishModule("acme/"+name+"/aws", "1.0.0", nil)
			s.registry.Inject(name+"/aws/1.0.0/download", answer)
			calls = append(calls, fmt.Sprintf(`"acme/%s/aws"; version = "1.0.0"`, name))
		}
		s.registry.PublishModule("acme/builds/aws", "1.0.0+b", files)
		s.registry.PublishModule("acme/builds/aws", "1.0.0+a", map[string]string{"main.tf": tooNew})
		s.agreesOnCalls(append(calls, `"acme/builds/aws"; version = "1.0.0+a"`)...)
	})
}
