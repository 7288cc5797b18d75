package download

import (
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// traceGit returns a function that counts how often git has run some commands since.
func (u *user) traceGit() (count func(commands string) int) {
	name := filepath.Join(u.TempDir(), "trace")
	u.Setenv("GIT_TRACE", name)
	return func(commands string) int {
		trace, _ := os.ReadFile(name) // git has not run if there is none
		return len(regexp.MustCompile(`built-in: git (`+commands+`)\b`).FindAll(trace, -1))
	}
}

const transfers = "clone|fetch"

func TestAnyNumberOfTagsTakesThreeTransfers(t *testing.T) {
	for _, query := range []string{"?ref=", "?depth=1&ref="} {
		u := newUser(t)
		u.git(`for n in 0 1 2 3 4 5 6 7; do say $n; git tag -am tag m$n/v1.0.0; done`)
		url, count := "git::"+u.server.ServeGit(u.home, "")+"/m.git"+query, u.traceGit()
		for _, n := range []string{"4", "1", "7", "0", "2", "6", "3", "5"} {
			u.gets(n, url+"m"+n+"/v1.0.0", "")
		}
		if got := count(transfers); got != maxTransfers {
			t.Errorf("%s: %d transfers", query, got)
		}
	}
}

func TestASearchTakesItsSeriesInOneTransfer(t *testing.T) {
	u := newUser(t)
	u.git(`for tag in a/v1.0.0 a/v1.1.0 a/v1.2.0 a/v2.0.0 b/v3.0.0; do say $tag; git tag $tag; done`)
	url, count := "git::"+u.server.ServeGit(u.home, "")+"/m.git?ref=", u.traceGit()
	u.caller.Expects = &constraint.Version{Major: 1, Minor: 1}
	for _, step := range []struct {
		tag  string
		want int
	}{{"a/v1.2.0", 1}, {"a/v2.0.0", 1}, {"a/v1.1.0", 1}, {"a/v1.0.0", 2}, {"b/v3.0.0", 3}} {
		u.gets(step.tag, url+step.tag, "")
		if got := count(transfers); got != step.want {
			t.Errorf("after %s: %d transfers, want %d", step.tag, got, step.want)
		}
	}
}

func TestATagThatNobodyCallsFailsNoOther(t *testing.T) {
	u := newUser(t)
	u.git(`for tag in v1 v2 v3 v4; do say $tag; git tag $tag; done
		printf 'tree %s\nauthor nobody\n\n' $(git rev-parse HEAD:) > ~/malformed
		git tag malformed $(git hash-object -w --literally -t commit ~/malformed)`)
	u.write(".gitconfig", "[transfer]\nfsckObjects = true\n")
	for _, tag := range []string{"v1", "v2", "v3", "v4"} {
		u.gets(tag, "git::file://"+u.home+"/m.git?depth=1&ref="+tag, "")
	}
}

func TestCommitsInTheHistoryShareOneClone(t *testing.T) {
	u := newUser(t)
	commits := strings.Fields(u.git(`for n in 0 1 2 3; do say $n; git rev-parse HEAD; done`))
	url, count := "git::"+u.server.ServeGit(u.home, "")+"/m.git?ref=", u.traceGit()
	for n, commit := range commits {
		u.gets(strconv.Itoa(n), url+commit, "")
	}
	if got := count(transfers); got != 1 {
		t.Errorf("%d transfers", got)
	}
}

func TestARefThatChangesAfterTheListingKeepsItsCommit(t *testing.T) {
	for _, change := range []string{`git tag -f v2`, `git tag -d v2`} {
		for _, first := range []string{"v1", "missing"} { // so that a fetch meets the change, or a clone
			u := newUser(t)
			u.git(`say v1; git tag v1; say v2; git tag v2; say v3`)
			url := "git::" + u.server.ServeGit(u.home, "") + "/m.git?ref="
			s, _ := source.ParseRemote(url + first)
			if _, err := u.fetcher.Refs(t.Context(), u.caller, s); err != nil {
				t.Fatal(err)
			}
			if first == "v1" {
				u.gets("v1", url+"v1", "")
			}
			u.git(change)
			u.gets("v2", url+"v2", "")
		}
	}
}

func TestOnlyADepthNeedsAServerThatGivesShallowClones(t *testing.T) {
	u := newUser(t)
	u.git(`say v1; git tag v1; say v2; git tag v2; git update-server-info`)
	dumb := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(u.home, "m.git", ".git"))))
	defer dumb.Close()
	u.gets("v1", "git::"+dumb.URL+"/?ref=v1", "")
	u.gets("v2", "git::"+dumb.URL+"/?ref=v2", "")
	u.gets("gap: shallow", "git::"+dumb.URL+"/?ref=v1&depth=1", "")
}

func TestARepositoryWithSHA256(t *testing.T) {
	u := newUser(t)
	u.git(`rm -r .git; git init -qb main --object-format=sha256; say v1; git tag v1.0.0; say v2; git tag v2.0.0`)
	u.caller.Expects = new(constraint.Version)
	u.gets("v1", "git::file://"+u.home+"/m.git?ref=v1.0.0", "")
	u.gets("v2", "git::file://"+u.home+"/m.git?ref=v2.0.0", "")
}

func TestOnlyTheDefaultBranchTakesTheRefsOfPullRequests(t *testing.T) {
	u := newUser(t)
	u.git(`say v1; git tag v1; git update-ref refs/pull/1/head HEAD`)
	packets := filepath.Join(u.home, "packets")
	t.Setenv("GIT_TRACE_PACKET", packets)
	for _, step := range []struct {
		query string
		want  bool
	}{{"?ref=v1", false}, {"?ref=main", false}, {"", true}} {
		u.gets("v1", "git::file://"+u.home+"/m.git"+step.query, "")
		if sent, _ := os.ReadFile(packets); bytes.Contains(sent, []byte("refs/pull")) != step.want {
			t.Errorf("after %q, got\n%s", step.query, sent)
		}
	}
}

func TestACommitThatARegistryNamesIsListedOnceADay(t *testing.T) {
	u := newUser(t)
	commit := u.git(`say first; git tag v1.0.0; git rev-parse HEAD`)
	address := "git::" + u.server.ServeGit(u.home, "") + "/m.git"
	u.server.PublishModule("acme/m/aws", "1.0.0", nil)
	u.server.Inject("/1.0.0/download", registrytest.Reply(204, "", "X-Terraform-Get", address+"?ref="+commit))
	u.gets("first", "acme/m/aws", "1.0.0")

	u.git(`git checkout -q --orphan anew; say rewritten; git tag -f v1.0.0; git branch -qM main`)
	u.newRun()
	u.gets("first", "acme/m/aws", "1.0.0")
	if contacts := u.server.Requests("^/git/"); len(contacts) > 0 {
		t.Errorf("the second run has asked the repository: %v", contacts)
	}

	cache.Put(cache.Default(), seenBucket, address+" "+commit, time.Now().Add(-seenFor))
	u.newRun()
	u.gets("refused: its files are gone", "acme/m/aws", "1.0.0")
}

func TestClosingRemovesTheClones(t *testing.T) {
	u := newUser(t)
	u.git(`say v1`)
	u.gets("v1", "git::file://"+u.home+"/m.git", "")
	u.fetcher.Close()
	if _, err := os.Stat(u.fetcher.git.scratch.dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
