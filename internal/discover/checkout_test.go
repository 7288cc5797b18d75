package discover

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// shell runs a script in a folder, with none of the user's own settings for git.
func shell(t *testing.T, dir, script string) {
	t.Helper()
	systemtest.NeedPrograms(t, "sh", "git")
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, ".config"))
	sh := exec.CommandContext(t.Context(), "sh", "-ec", script)
	sh.Dir = dir
	if output, err := sh.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// open returns the checkout in a folder, and the Git that it asks.
func open(ctx context.Context, t *testing.T, dir string) (*Checkout, *Git) {
	t.Helper()
	ws, err := workspace.At(workspace.DiskOf(dir), dir)
	if err != nil {
		t.Fatal(err)
	}
	git := NewGit(ctx, ws)
	return newCheckout(git, ws.Tree, workspace.Name(dir), ""), git
}

func TestWhatGitIgnores(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `
		git init --quiet
		mkdir -p build .config/git
		printf '*.tfvars\nbuild/\n' >.gitignore
		echo mine.tf >.config/git/ignore
		touch main.tf mine.tf secret.tfvars forced.tfvars build/made.tf
		git add --force main.tf forced.tfvars`)
	c, git := open(t.Context(), t, dir)
	for name, want := range map[string]struct{ atAll, byName, everywhere bool }{
		"main.tf":       {},
		"forced.tfvars": {},
		"secret.tfvars": {true, true, true},
		"mine.tf":       {true, true, false},
		"build/made.tf": {true, false, false},
	} {
		file, got := path.Join(c.Top, name), want
		got.atAll, got.byName = c.Ignores(file), c.IgnoresByName(file)
		got.everywhere = c.IgnoringPattern(file, true) != nil
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	if len(git.Failures()) > 0 {
		t.Error(git.Failures())
	}
}

func TestWhatASparseCheckoutHides(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `
		git init --quiet
		mkdir here away docs
		touch here/main.tf away/main.tf docs/a.md
		git add .
		git -c user.name=test -c user.email=test@example.com commit --quiet --message=first
		git sparse-checkout set here`)
	c, _ := open(t.Context(), t, dir)
	if want := []string{path.Join(c.Top, "away")}; !slices.Equal(c.AbsentDirs(), want) {
		t.Errorf("got %v, want %v", c.AbsentDirs(), want)
	}
}

// If git outlived the context, its answer would count, since it prints one at the end.
func TestGitIsStoppedWhenTheContextEnds(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `
		mkdir .git bin
		mkfifo started
		printf '#!/bin/sh\necho >"$HOME/started"\nsleep 20\nprintf "main.tf\\000"\n' >bin/git
		chmod +x bin/git`)
	t.Setenv("PATH", filepath.Join(dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = os.ReadFile(filepath.Join(dir, "started")) // returns once git runs
		cancel()
	}()
	c, git := open(ctx, t, dir)
	if c.Tracks(path.Join(c.Top, "main.tf")) || git.Failures()[c.Top] == nil {
		t.Errorf("git has answered, or its failure is lost: %v", git.Failures())
	}
}

func TestGitTracksANameInOneSpelling(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `
		git init --quiet
		mkdir -p modules/naming modules.old
		touch modules/naming/main.tf modules.old/main.tf
		git add .`)
	c, git := open(t.Context(), t, dir)
	for name, want := range map[string]bool{
		"modules": true, "modules/naming/main.tf": true, "Modules": false, "module": false, "other": false,
	} {
		if got := git.Tracks(c.Top, path.Join(c.Top, name)); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
