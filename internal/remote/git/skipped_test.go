package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

func TestMaySkip(t *testing.T) {
	systemtest.NeedPrograms(t, "git")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		args []string
		want bool
	}{
		{[]string{"init"}, false},
		{[]string{"-c", "index.version=2", "add", "main.tf"}, false},
		{[]string{"update-index", "--skip-worktree", "main.tf"}, true},
		{[]string{"update-index", "--no-skip-worktree", "main.tf"}, false},
	} {
		if _, err := git.Run(t.Context(), dir, step.args...); err != nil {
			t.Fatal(err)
		}
		if got := git.MaySkip(os.DirFS(dir), ".git"); got != step.want {
			t.Errorf("after git %s: got %t", step.args, got)
		}
	}
}
