package baseline

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
)

// clone is the folder of a real git repository.
type clone string

// newClone returns an empty repository on the branch main, for which none of the user's own settings count.
func newClone(t *testing.T) clone {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	clone(dir).git(t, "init", "--initial-branch=main")
	return clone(dir)
}

func (c clone) git(t *testing.T, args ...string) {
	t.Helper()
	systemtest.NeedPrograms(t, "git")
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	git := exec.CommandContext(t.Context(), "git", append(identity, args...)...)
	git.Dir = string(c)
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func (c clone) edit(t *testing.T, edits files) {
	t.Helper()
	for name, content := range edits {
		name = filepath.Join(string(c), name)
		err := os.WriteFile(name, []byte(content), 0o600)
		if content == deleted {
			err = os.Remove(name)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func (c clone) commit(t *testing.T, edits files) {
	t.Helper()
	c.edit(t, edits)
	c.git(t, "add", ".")
	c.git(t, "commit", "--message=edit")
}

func (c clone) open(t *testing.T, revision string) (*Base, error) {
	t.Helper()
	opts := gathertest.Options()
	opts.WorkDir = string(c)
	g, err := gather.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return Open(t.Context(), g, revision)
}

func TestOpenRewindsTheWorkingTreeToTheMergeBase(t *testing.T) {
	c := newClone(t)
	c.commit(t, files{"edited": "old", "deleted": "old", "same": "old", ".gitignore": "ignored"})
	c.git(t, "branch", "change")
	c.commit(t, files{"same": "only on main"})
	c.git(t, "checkout", "change")
	c.commit(t, files{"edited": "new"})
	c.edit(t, files{"deleted": deleted, "untracked": "new", "ignored": "new"})

	b, err := c.open(t, "main")
	if err != nil {
		t.Fatal(err)
	}
	then := files{"edited": "old", "deleted": "old", "same": "old", "untracked": "", "ignored": "new"}
	for name, want := range then {
		if got, _ := b.then.Workspace.Read(path.Join(b.top, name)); string(got) != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	var changed []string
	for _, name := range b.rewind.changed {
		changed = append(changed, path.Base(name))
	}
	slices.Sort(changed)
	if !slices.Equal(changed, []string{"deleted", "edited", "untracked"}) {
		t.Errorf("changed: %v", changed)
	}

	_, err = c.open(t, "nowhere")
	if err == nil || !strings.HasPrefix(err.Error(), "--base nowhere: ") {
		t.Errorf("an unknown revision: got %v", err)
	}
}

func TestOpenNeedsARepository(t *testing.T) {
	t.Parallel()
	_, err := Open(t.Context(), files{"main.tf": ""}.Open(t, gathertest.Options()), "main")
	if want := "--base main: . is in no git repository"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestGoingBackToAnEarlierEntryCopiesNoHashes(t *testing.T) {
	c := newClone(t)
	c.commit(t, files{"main.tf": backend + need("null", ">= 3.0"), lockFile: nullLock("3.1.0", "h1:one")})
	c.commit(t, files{lockFile: nullLock("3.2.0", "h1:one")})
	for version, isCopied := range map[string]bool{"3.1.0": false, "3.0.0": true} {
		c.edit(t, files{lockFile: nullLock(version, "h1:one")})
		b, err := c.open(t, "main")
		if err != nil {
			t.Fatal(err)
		}
		if from := lookedUp(t, b).HashesCopiedFrom; (from != nil) != isCopied {
			t.Errorf("%s: copied from %v", version, from)
		}
	}
}
