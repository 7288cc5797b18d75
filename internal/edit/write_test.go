package edit_test

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

func TestOnlyTheRepositoriesMayBeWritten(t *testing.T) {
	g := gathertest.Files{"main.tf": ""}.Open(t, gathertest.Options())
	tops := edit.Repositories(g.Workspace, g.Request)
	for path, want := range map[string]error{
		"/repo/main.tf":      nil,
		"/repo/new/main.tf":  nil,
		"/repo/.git/config":  safewrite.ErrOutside,
		"/repository/new.tf": safewrite.ErrOutside,
	} {
		if got := tops.CheckWritable(g.Workspace, workspace.Name(path)); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestAFailedWriteHasARemedy(t *testing.T) {
	for cause, want := range map[error]string{
		safewrite.ErrChanged: "run it again",
		safewrite.ErrFull:    "free some space, and run it again",
		fs.ErrPermission:     "make the file and its folder writable",
	} {
		message, remedy := edit.ExplainWriteError(&fs.PathError{Op: "open", Path: "/repo/a.tf", Err: cause})
		if message != cause.Error() || remedy != want {
			t.Errorf("%v: got %q and %q", cause, message, remedy)
		}
	}
}

func TestStatusOf(t *testing.T) {
	for err, want := range map[error]edit.Status{
		diag.Refused.Errorf("", "refused"):      edit.Refused,
		diag.HashMismatch.Errorf("", "differs"): edit.Refused,
		diag.Unanswered.Errorf("", "timed out"): edit.Unanswered,
		errors.New("of no kind"):                edit.Unanswered,
	} {
		if got := edit.StatusOf(err); got != want {
			t.Errorf("%v: got %s, want %s", err, got, want)
		}
	}
}

func TestDiff(t *testing.T) {
	for _, c := range []struct {
		name string
		old  []byte
		want string
	}{
		{"a.tf", []byte("a\n"), "--- a/a.tf\n+++ b/a.tf\n@@ -1 +1 @@\n-a\n+b\n"},
		{"new.tf", nil, "--- /dev/null\n+++ b/new.tf\n@@ -0,0 +1 @@\n+b\n"},
		{"a b.tf", []byte("a\n"), "--- a/a b.tf\t\n+++ b/a b.tf\t\n@@ -1 +1 @@\n-a\n+b\n"},
		{"bom.tf", []byte("\ufeffb\n"), "--- a/bom.tf\n+++ b/bom.tf\n@@ -1 +1 @@\n-\ufeffb\n+b\n"},
	} {
		if got := edit.Diff(c.name, safewrite.Edit{Old: c.old, New: []byte("b\n")}); got != c.want {
			t.Errorf(" got %q\nwant %q", got, c.want)
		}
	}
}
