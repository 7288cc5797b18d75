package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// repository is a new repository, on a machine with no git config.
type repository struct {
	t   *testing.T
	dir string
}

func newRepository(t *testing.T) repository {
	systemtest.NeedPrograms(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repository{t, t.TempDir()}
	r.git("init", "--initial-branch=main", "--template=")
	return r
}

func (r repository) git(args ...string) string {
	r.t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}
	out, err := git.Run(r.t.Context(), r.dir, append(settings, args...)...)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

func (r repository) write(name, content string) {
	r.t.Helper()
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

// commit writes the same content to some files, and returns the commit that has them.
func (r repository) commit(content string, names ...string) string {
	r.t.Helper()
	for _, name := range names {
		r.write(name, content)
	}
	r.git("add", "--all")
	r.git("commit", "--message=change")
	return r.git("rev-parse", "HEAD")
}

func TestMergeBase(t *testing.T) {
	r := newRepository(t)
	fork := r.commit("first", "a.tf")
	r.git("update-ref", "refs/remotes/origin/release", r.commit("second", "a.tf"))
	r.git("checkout", "-b", "topic", fork)
	r.commit("third", "b.tf")
	for revision, want := range map[string]string{
		"main":        fork,
		"release":     "pass --base origin/release",
		"origin/gone": "run git fetch origin 'gone:refs/remotes/origin/gone'",
		"gone":        "run git fetch origin 'gone:gone'",
		"abc123":      "run git fetch origin abc123",
		"main..HEAD":  "as in --base main",
		"0000000":     "name the branch that it is to be merged into",
	} {
		got, err := git.MergeBase(t.Context(), r.dir, revision)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want %q", revision, got, want)
		}
	}
}

func TestDifferences(t *testing.T) {
	r := newRepository(t)
	base := r.commit("old", "committed.tf", "edited.tf", "deleted.tf", "touched.tf")
	r.commit("ignored.tf", "committed.tf", ".gitignore")
	for _, name := range []string{"edited.tf", "new.tf", "ignored.tf"} {
		r.write(name, "changed")
	}
	r.git("rm", "deleted.tf")
	if err := os.Chtimes(filepath.Join(r.dir, "touched.tf"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}

	differences, err := git.Differences(t.Context(), r.dir, base)
	if err != nil {
		t.Fatal(err)
	}
	read := git.Reader(t.Context(), r.dir)
	got := map[string]string{}
	for _, d := range differences {
		got[d.Name] = "none"
		if d.Object != "" {
			content, _ := read(d.Object)
			got[d.Name] = string(content)
		}
	}
	const want = "map[.gitignore:none committed.tf:old deleted.tf:old edited.tf:old new.tf:none]"
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}

	changes, err := git.Changes(t.Context(), r.dir)
	wantChanges := []git.Change{{Name: "deleted.tf"}, {Name: "edited.tf"}, {Name: "new.tf", New: true}}
	if !slices.Equal(changes, wantChanges) {
		t.Errorf("since HEAD: got %v, %v", changes, err)
	}
}

func TestRevisionsAndSkippedFiles(t *testing.T) {
	r := newRepository(t)
	r.commit("first", "a.tf", "b.tf")
	r.commit("second", "a.tf")
	last := r.commit("third", "a.tf")
	revisions := slices.Collect(git.Revisions(t.Context(), r.dir, last, "a.tf", 2))
	if got := fmt.Sprintf("%s", revisions); got != "[third second]" {
		t.Errorf("the revisions are %s", got)
	}

	r.git("update-index", "--skip-worktree", "b.tf")
	object := r.git("rev-parse", "HEAD:b.tf")
	skipped, err := git.ListSkipped(t.Context(), r.dir, []string{"*.tf"})
	if !slices.Equal(skipped, []git.Skipped{{Name: "b.tf", Object: object}}) {
		t.Errorf("skipped: got %v, %v", skipped, err)
	}
	sizes, err := git.Sizes(t.Context(), r.dir, []string{object, strings.Repeat("1", len(object))})
	if len(sizes) != 1 || sizes[object] != int64(len("first")) {
		t.Errorf("sizes: got %v, %v", sizes, err)
	}
}
