//go:build unix

package cli_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
)

// history gives a repository with no commits these branches. Each commit adds a root that has no lock file.
//
//	main    old, target
//	change  old, first, mine
//	merged  change merged into main
//	train   change merged into ahead, which is main and the root ahead
const history = `add() {
	mkdir -p "infra/$1"
	printf 'terraform {\n backend "local" {}\n}\nresource "null_resource" "%s" {}\n' "$1" >"infra/$1/main.tf"
	git add -A; git commit -qm "$1"
}
add old; git checkout -qb change; add first; add mine
git checkout -q main; add target
git checkout -qb merged; git merge -q --no-edit change
git checkout -qb ahead main; add ahead
git checkout -qb train; git merge -q --no-edit change
`

var blamedRoot = regexp.MustCompile(`(?m)^ +(?:infra/)?(\w+) +fail +1\b`)

// blamed returns the roots that have a new error in a table.
func blamed(table string) string {
	var roots []string
	for _, match := range blamedRoot.FindAllStringSubmatch(table, -1) {
		roots = append(roots, match[1])
	}
	slices.Sort(roots)
	return strings.Join(roots, " ")
}

const zeros = "0000000000000000000000000000000000000000"

func TestTheGitLabJobBlamesOnlyTheChange(t *testing.T) {
	t.Parallel()
	s, written := setUpFor(t, "gitlab", ".gitlab/lockaudit.yml", "infra")
	var jobs map[string]struct{ Script []string }
	clitest.Must(t, yaml.Unmarshal([]byte(written), &jobs))
	s.Sh("rm infra/main.tf; " + history + "git checkout -qb harmless main; echo >>infra/old/main.tf; git commit -qam a")
	const request = "CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse main^) CI_MERGE_REQUEST_TARGET_BRANCH_SHA="
	for _, c := range []struct{ head, variables, want string }{
		{"change", request, "first mine"},
		{"merged", request + "$(git rev-parse main)", "first mine"},
		{"train", request + "$(git rev-parse ahead)", "first mine"},
		{"change", "CI_COMMIT_BRANCH=change CI_COMMIT_BEFORE_SHA=$(git rev-parse change^)", "first mine"},
		{"merged", "CI_COMMIT_BRANCH=change CI_COMMIT_BEFORE_SHA=" + zeros, "first mine"},
		{"harmless", "CI_COMMIT_BRANCH=harmless CI_COMMIT_BEFORE_SHA=" + zeros, ""},
		{"main", "CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=$(git rev-parse main^)", "target"},
		{"main", "CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=" + zeros, "old target"},
	} {
		// A runner fetches only the pipeline's own ref.
		dir := t.TempDir()
		checkout := "export CI_DEFAULT_BRANCH=main CI_PROJECT_DIR=$0 " + c.variables + `; origin=$PWD; cd "$0"; ` +
			`git init -q; git remote add origin "$origin"; git fetch -q "$origin" ` + c.head +
			"; git checkout -q FETCH_HEAD\n"
		log, err := s.Engine.Exec(s.Repo.Dir, "sh", "-ec", checkout+strings.Join(jobs["lockaudit"].Script, "\n"), dir)
		if blamed(log) != c.want || (err == nil) != (c.want == "") || !clitest.Exists(dir+"/lockaudit.xml") {
			t.Errorf("%s with %s: %v, want %q blamed in\n%s", c.head, c.variables, err, c.want, log)
		}
	}
}

func TestTheActionFindsTheBaseOfEachEvent(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	s := clitest.NewSite(t).In(t, r.at("workspace"))
	s.Sh(`rm -rf ./* ./.[a-z]*; git init -q -b main; ` + history + "git update-ref refs/remotes/origin/main main")
	commit := func(revision string) string { return s.Sh("git rev-parse " + revision) }
	for _, c := range []struct{ event, ref, head, base, payload, want string }{
		{"pull_request", "refs/pull/1/merge", "merged", "auto", "", "first mine"},
		{"merge_group", "refs/heads/gh-readonly-queue/main/pr-1", "train", "auto", commit("ahead"), "first mine"},
		{"merge_group", "refs/heads/gh-readonly-queue/main/pr-1", "train", "origin/", commit("ahead"), "first mine"},
		{"push", "refs/heads/change", "change", "auto", commit("change^"), "first mine"},
		{"push", "refs/heads/change", "change", "auto", zeros, "first mine"},
		{"push", "refs/heads/main", "main", "auto", commit("main^"), "target"},
		{"push", "refs/heads/main", "main", "auto", strings.Repeat("1", 40), "old target"},
		{"push", "refs/tags/v1", "main", "auto", zeros, "old target"},
		{"schedule", "refs/heads/main", "main", "auto", "", "old target"},
	} {
		s.Sh("git checkout -q --detach " + c.head)
		r.event = []string{"GITHUB_EVENT_NAME=" + c.event, "GITHUB_REF=" + c.ref, "GITHUB_BASE_REF="}
		with := map[string]string{"base": c.base}
		switch c.event {
		case "pull_request":
			r.event = append(r.event, "GITHUB_BASE_REF=main")
		case "merge_group":
			with["github.event.merge_group.base_sha"] = c.payload
		case "push":
			with["github.event.before"] = c.payload
		}
		if j := r.run(with); blamed(j.log) != c.want || j.status != 1 {
			t.Errorf("%+v: exit status %d, and\n%s", c, j.status, j.log)
		}
	}
}

func TestEveryActionIsPinned(t *testing.T) {
	pinned := regexp.MustCompile(`@([0-9a-f]{40} # v\d+\.\d+\.\d+|COMMIT)$`)
	files := setupWorkflows(t)
	for _, name := range []string{"action.yml", ".github/workflows/ci.yml", ".github/workflows/release.yml"} {
		files = append(files, clitest.ReadFile(t, "../../"+name))
	}
	for _, file := range files {
		for _, line := range regexp.MustCompile(`uses: [^.].*`).FindAllString(file, -1) {
			if !pinned.MatchString(line) {
				t.Errorf("a policy of pinned actions would refuse %s", line)
			}
		}
	}
}

// recipeScript returns the shell script that has some words, from the YAML blocks of a page.
func recipeScript(t *testing.T, page, words string) string {
	for _, block := range yamlBlock.FindAllStringSubmatch(clitest.ReadFile(t, "../../docs/"+page), -1) {
		nodes := []*yaml.Node{new(yaml.Node)}
		clitest.Must(t, yaml.Unmarshal([]byte(block[1]), nodes[0]))
		for ; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Content...) {
			if strings.Contains(nodes[0].Value, words) {
				return nodes[0].Value
			}
		}
	}
	t.Fatalf("%s has no script with %q", page, words)
	return ""
}

func TestTheBotRecipePushesWhatItCouldMend(t *testing.T) {
	t.Parallel()
	s, origin := clitest.NewSite(t), t.TempDir()
	s.Repo.WriteRoot("mendable", "hashicorp/null")
	s.Repo.WriteRoot("refused", "hashicorp/null >= 9.0")
	s.Commit()
	s.Sh("git init -q --bare " + origin + "; git remote add origin " + origin + "; git push -qu origin change")
	script := recipeScript(t, "guides/bots.md", "git push")
	for range 2 { // the second run has nothing to commit
		if log, err := s.Engine.Exec(s.Repo.Dir, "sh", "-ec", script); err == nil {
			t.Errorf("the step passes:\n%s", log)
		}
		got := s.Sh("git -C " + origin + " show --format= --name-only change")
		if got != "mendable/.terraform.lock.hcl" {
			t.Errorf("pushed %q", got)
		}
	}
	s.Sh("git rm -rq refused; git commit -qm a\n" + script)
}

func TestTheRecipesReachPrivateModules(t *testing.T) {
	t.Parallel()
	git, err := exec.LookPath("git")
	clitest.Must(t, err)
	repositories := t.TempDir()
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + repositories, "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != clitest.Marker {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	clitest.WriteFile(t, filepath.Join(repositories, "acme/net.git/main.tf"), "locals {}\n")
	clitest.NewSite(t).In(t, filepath.Join(repositories, "acme/net.git")).Commit()

	onLoopback := strings.NewReplacer("https://github.com", server.URL, "https://", "http://",
		"github.com/.", host+"/.", "github.com", "127.0.0.1")
	for _, user := range []string{"x-access-token", "gitlab-ci-token"} {
		s := clitest.NewSite(t)
		s.Export("GIT_ALLOW_PROTOCOL=http", "NO_PROXY=127.0.0.1",
			"TOKEN="+clitest.Marker, "CI_JOB_TOKEN="+clitest.Marker,
			"CI_SERVER_URL="+server.URL, "CI_SERVER_PROTOCOL=http", "CI_SERVER_HOST=127.0.0.1", "CI_SERVER_FQDN="+host)
		s.Repo.Write("main.tf", "@backend local\n"+
			`@call a "git::`+server.URL+`/acme/net.git"`+"\n"+
			`@call b "git::ssh://git@127.0.0.1/acme/net.git"`+"\n"+
			`@call c "git@127.0.0.1:acme/net.git"`+"\n")
		s.Expect(cli.ExitIncomplete, "--online")
		s.Sh(onLoopback.Replace(recipeScript(t, "reference/ci.md", user)))
		if output := s.Expect(cli.ExitClean, "--online", "--strict"); strings.Contains(output, clitest.Marker) {
			t.Errorf("the token is shown:\n%s", output)
		}
	}
}
