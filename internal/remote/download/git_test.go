package download

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// user has a home folder, a cache and a server of their own.
type user struct {
	*testing.T
	server  *registrytest.Server
	home    string
	caller  Caller
	fetcher *Fetcher
}

func newUser(t *testing.T) *user {
	server := registrytest.Start(t)
	overrides := []string{
		"GIT_ALLOW_PROTOCOL=file:http:ssh", "GIT_SSH_COMMAND=false", "GIT_ASKPASS=", "SSH_ASKPASS=",
		"XDG_CONFIG_HOME=", "HTTP_PROXY=", "HTTPS_PROXY=", "http_proxy=", "https_proxy=",
	}
	server.Setenv(overrides...)
	u := &user{T: t, server: server, home: server.Home()}
	u.caller = Caller{Program: registry.Program{Engine: lockfile.Terraform}, Dir: filepath.Join(u.home, "work", "root")}
	u.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n[maintenance]\nauto = false\n")
	u.newRun()
	return u
}

func (u *user) newRun() {
	client := web.NewClient(nil)
	u.Cleanup(client.Close)
	u.server.ForgetRequests()
	u.fetcher = NewFetcher(&registry.Session{Web: client, Cache: cache.Default()}, false)
	u.Cleanup(u.fetcher.Close)
}

func (u *user) write(name, content string) {
	if err := os.WriteFile(filepath.Join(u.home, name), []byte(content), 0o700); err != nil {
		u.Fatal(err)
	}
}

// git runs a script in the repository m.git. Its function "say" commits a main.tf that holds one word.
func (u *user) git(script string) string {
	systemtest.NeedPrograms(u, "sh", "git")
	const prelude = `mkdir -p ~/m.git; cd ~/m.git; test -d .git || git init -qb main --template=
		say() { printf %s "$1" > main.tf; git add -A; git commit -qm say; }; `
	output, err := exec.CommandContext(u.Context(), "sh", "-ec", prelude+script).CombinedOutput()
	if err != nil {
		u.Fatalf("%v\n%s", err, output)
	}
	return strings.TrimSpace(string(output))
}

// gets demands the content of a module's main.tf, or some words of a failure: after "refused: " or "gap: ".
func (u *user) gets(want, written, version string) {
	u.Helper()
	s, err := source.Parse(written, u.caller.Engine)
	if err != nil {
		u.Fatal(err)
	}
	kind, words, _ := strings.Cut(want, ": ")
	m, err := u.fetcher.FetchFor(u.Context(), u.caller, s, version)
	if err == nil {
		if content, _ := fs.ReadFile(m.Files, "main.tf"); string(content) != want {
			u.Errorf("%s: got %q, want %q", written, content, want)
		}
	} else if diag.Is(err, diag.Unavailable) != (kind == "refused") || words == "" ||
		!strings.Contains(err.Error(), words) {
		u.Errorf("%s: got %T %v, want %q", written, err, err, want)
	}
}

func (u *user) release(engine lockfile.Engine, version string) {
	u.caller.Engine = engine
	u.caller.Version, _ = constraint.ParseVersion(version)
}

// git words this failure differently for a clone, which the first transfer is, and for a fetch.
func TestATagOnNoCommitIsRefusedInEitherTransfer(t *testing.T) {
	for _, object := range []string{"v1^{tree}", "v1:main.tf"} {
		for _, isFirst := range []bool{true, false} {
			u := newUser(t)
			u.git("say tagged; git tag v1; git tag odd " + object + "; git tag -am odd annotated " + object)
			url := "git::" + u.server.ServeGit(u.home, "") + "/m.git?ref="
			if !isFirst {
				u.gets("tagged", url+"v1", "")
			}
			u.gets("refused: no such ref", url+"odd", "")
			u.gets("refused: no such ref", url+"annotated", "")
		}
	}
}

func TestRefsResolveAsInAClone(t *testing.T) {
	u := newUser(t)
	commits := strings.Fields(u.git(`
		say first; git rev-parse HEAD; say tagged; git tag -am v1 v1; git tag main; git tag both
		git checkout -qb dev; say dev; git branch both
		git checkout -qb pr; say pr; git rev-parse HEAD; git update-ref refs/pull/1/head HEAD
		git checkout -q main 2>/dev/null; git branch -qD pr; say newest
		git tag heads/main v1; git tag tree v1^{tree}
		git update-ref refs/tags/@ v1; git update-ref refs/tags/HEAD v1`))
	url := "git::" + u.server.ServeGit(u.home, "") + "/m.git?"
	const missing = "refused: no such ref"
	for query, want := range map[string]string{
		"":                      "newest",
		"ref=HEAD":              "newest",
		"ref=@":                 "newest",
		"ref=heads/main":        "newest",
		"ref=tree":              missing,
		"ref=v1":                "tagged",
		"ref=refs/tags/v1":      "tagged",
		"ref=dev":               "dev",
		"ref=origin/dev":        "dev",
		"ref=v1~1":              "first",
		"ref=both":              "tagged",
		"ref=both&depth=1":      "dev",
		"ref=main":              "tagged",
		"ref=" + commits[0][:8]: "first",
		"ref=" + commits[1]:     missing,
		"ref=refs/pull/1/head":  missing,
		"ref=refs/heads/dev":    missing,
		"ref=main.tf":           missing,
		"ref=tags/v1&depth=1":   "refused: with depth",
		"tag=v1":                "refused: passes a parameter",
		"checksum=md5:00":       "refused: checksum",
	} {
		u.gets(want, url+query, "")
	}
	u.release(lockfile.OpenTofu, "1.11.5")
	for query, want := range map[string]string{
		"ref=main": "newest", "ref=main.tf": "newest", "ref=refs/heads/dev": missing,
	} {
		u.gets(want, url+query, "")
	}

	s, _ := source.ParseRemote(url)
	refs, err := u.fetcher.Refs(t.Context(), u.caller, s)
	if err != nil || fmt.Sprint(refs.Default, slices.Sorted(maps.Keys(refs.Branches))) != "main[both dev main]" ||
		refs.Tags["v1"] != refs.Tags["both"] {
		t.Errorf("got %+v, %v", refs, err)
	}
}

func TestASubmoduleWithNoEntryIsRefused(t *testing.T) {
	u := newUser(t)
	u.git(`say one; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),stray; git commit -qm stray`)
	u.gets("refused: submodule at stray", "git::file://"+u.home+"/m.git", "")
}

func TestACommitIsFetchedOnce(t *testing.T) {
	u := newUser(t)
	first := u.git(`say first; git rev-parse HEAD; say second; git tag v1`)
	url := "git::" + u.server.ServeGit(u.home, "") + "/m.git?ref="
	u.gets("second", url+"v1", "")
	u.gets("first", url+first, "")

	u.newRun()
	u.gets("second", url+"v1", "")
	u.gets("first", url+first, "")
	if contacts := u.server.Requests("info/refs"); len(contacts) != 1 {
		t.Errorf("the second run did more than list the refs: %v", contacts)
	}

	u.git(`git checkout -q --orphan anew; say rewritten; git tag -f v1; git branch -qM main`)
	u.newRun()
	u.gets("rewritten", url+"v1", "")
	u.gets("refused: no such ref", url+first, "")
}

func TestEveryWayThatGitFindsALogin(t *testing.T) {
	u := newUser(t)
	u.git(`say secret`)
	url := "git::" + u.server.ServeGit(u.home, "hush") + "/m.git"
	u.gets("gap: cannot log in", url, "")

	const helper = "[credential]\nhelper = \"!f() { echo username=ci; echo password=hush; }; f\"\n"
	u.write("login", helper)
	u.write("askpass", "#!/bin/sh\ncase $1 in Username*) echo ci ;; *) echo hush ;; esac\n")
	for config, want := range map[string]string{
		helper:                           "secret",
		"[core]\naskPass = HOME/askpass": "secret",
		"[includeIf \"gitdir:~/work/\"]\npath = login":                     "secret",
		"[includeIf \"gitdir/i:ROOT/.terraform/\"]\npath = ~/login":        "secret",
		"[includeIf \"hasconfig:remote.*.url:http://*/**\"]\npath = login": "secret",
		"[includeIf \"gitdir:~/play/\"]\npath = login":                     "gap: cannot log in",
	} {
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		if err := os.Unsetenv("GIT_ASKPASS"); err != nil { // even an empty one hides core.askPass
			t.Fatal(err)
		}
		u.write(".gitconfig", strings.ReplaceAll(config, "HOME", u.home)+"\n")
		u.newRun()
		u.gets(want, url, "")
	}
}

func TestOneFailureCondemnsNoMoreThanItsRoute(t *testing.T) {
	u := newUser(t)
	u.git(`say fine`)
	u.write("ssh", `#!/bin/sh
echo x >> ~/tries
echo 'ssh: connect to host git.example.com port 22: Connection refused' >&2
exit 255
`)
	t.Setenv("GIT_SSH_COMMAND", filepath.Join(u.home, "ssh"))
	u.write(".gitconfig", fmt.Sprintf(`[url %q]
insteadOf = https://git.example.com
[url "git@git.example.com:team/"]
insteadOf = https://git.example.com/team/
`, u.server.ServeGit(u.home, "")))

	const blocked = "gap: git.example.com cannot be reached by git over ssh: Connection refused"
	u.gets(blocked, "git::https://git.example.com/team/a.git", "")
	u.gets(blocked, "git@git.example.com:b.git", "")
	u.gets("gap: cannot fetch git.example.com/no-route-certificate.git",
		"git::https://git.example.com/no-route-certificate.git", "")
	u.gets("fine", "git::https://git.example.com/m.git", "")
	if tries, _ := os.ReadFile(filepath.Join(u.home, "tries")); len(tries) != len("x\n") {
		t.Errorf("ssh was run %d times", len(tries)/len("x\n"))
	}
}

func TestAnOverloadedGitServerIsAskedAgain(t *testing.T) {
	u := newUser(t)
	u.git(`say fine`)
	u.server.Inject("info/refs", registrytest.Reply(503, "").Times(1))
	u.gets("fine", "git::"+u.server.ServeGit(u.home, "")+"/m.git", "")
}
