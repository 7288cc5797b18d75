package discover

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/internal/workspace/gitignore"
)

// Checkout tells how one version of a repository's files differs from a clean checkout, which is what CI has.
// A working tree has more files, since git ignores some, and may have fewer, if it is sparse.
//
// The ignore patterns are read without git, which is asked only where they leave the question open.
// A Checkout is safe for concurrent use.
type Checkout struct {
	Top      string
	Patterns *gitignore.Matcher // the repository's own, which apply on every machine

	git      *Git
	tree     *workspace.Tree
	commit   string
	personal func() *gitignore.Matcher // Patterns, and below them the user's own
	hidden   func() []string
}

// newCheckout returns the checkout at top.
// commit is what the tree has been patched back to, or "" for the working tree.
func newCheckout(g *Git, t *workspace.Tree, top, commit string) *Checkout {
	c := &Checkout{Top: top, Patterns: gitignore.New(t, top), git: g, tree: t, commit: commit}
	c.personal = sync.OnceValue(func() *gitignore.Matcher { return c.Patterns.For(c.user()) })
	c.hidden = sync.OnceValue(c.listHidden)
	return c
}

// user returns where git finds the ignore patterns of this machine's user.
func (c *Checkout) user() gitignore.User {
	if !c.git.ws.Has(c.Top, filename.GitDir) {
		return gitignore.User{}
	}
	home, _ := os.UserHomeDir()
	usual := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	settings := c.git.ignoreSettings(c.Top)
	file := workspace.Join(c.Top, cmp.Or(settings.ExcludesFile, usual))
	return gitignore.User{File: file, IgnoreCase: settings.IgnoreCase}
}

// IgnoringPattern returns the repository's own pattern that keeps a file out of git, or nil. Patterns for the folders
// above the file do not count. If the file exists, git is asked too, since one that it tracks is committed whatever the
// patterns say.
func (c *Checkout) IgnoringPattern(file string, exists bool) *gitignore.Pattern {
	if pattern := c.Patterns.Match(file, false); pattern != nil && (!exists || !c.Tracks(file)) {
		return pattern
	}
	return nil
}

// IgnoresLockIn reports whether the repository's own patterns keep the lock file that a folder has out of git.
func (c *Checkout) IgnoresLockIn(dir string) bool {
	return c.IgnoringPattern(path.Join(dir, filename.Lock), true) != nil
}

// Ignores reports whether a file that is here is kept out of git by any pattern, for the file or for a folder above it.
func (c *Checkout) Ignores(file string) bool { return c.personal().Covers(file) && !c.Tracks(file) }

// IgnoresByName is [Checkout.Ignores] without the patterns for the folders above the file.
func (c *Checkout) IgnoresByName(file string) bool {
	return c.personal().Match(file, false) != nil && !c.Tracks(file)
}

// tracked returns the files that git tracks, relative to the top and in order.
func (c *Checkout) tracked() []string { return c.git.trackedAt(revision{c.Top, c.commit}) }

// Tracks reports whether git tracks a file.
func (c *Checkout) Tracks(file string) bool {
	_, found := slices.BinarySearch(c.tracked(), workspace.Rel(c.Top, file))
	return found
}

// TracksCodeIn reports whether git tracks code or a lock file in a folder or below it.
func (c *Checkout) TracksCodeIn(dir string) bool {
	tracked := c.tracked()
	prefix := workspace.Rel(c.Top, dir) + "/"
	first, _ := slices.BinarySearch(tracked, prefix)
	for _, file := range tracked[first:] {
		if !strings.HasPrefix(file, prefix) {
			break
		}
		if filename.IsConfig(file) || path.Ext(file) == ".hcl" {
			return true
		}
	}
	return false
}

// AbsentFiles returns the code and the lock files that git tracks, and keeps out of this working tree.
func (c *Checkout) AbsentFiles() []AbsentFile {
	return slices.DeleteFunc(slices.Clone(c.git.skippedIn(c.Top)), func(file AbsentFile) bool {
		return c.tree.Has(path.Dir(file.Name), path.Base(file.Name))
	})
}

// AbsentDirs returns the folders whose code or lock file a sparse checkout leaves out, in order.
func (c *Checkout) AbsentDirs() []string { return c.hidden() }

// Hides reports whether a sparse checkout leaves out code in a folder, or a submodule or a link on the way to it.
func (c *Checkout) Hides(dir string) bool {
	_, found := slices.BinarySearch(c.hidden(), dir)
	if found || !workspace.Within(c.Top, dir) || !c.git.maySkip(c.Top) {
		return found
	}
	for name := range workspace.Upward(dir, c.Top) {
		if name == c.Top || c.tree.Has(path.Dir(name), path.Base(name)) {
			break
		}
		if c.git.skips(c.Top, name) {
			return true
		}
	}
	return false
}

// listHidden works out [Checkout.AbsentDirs].
func (c *Checkout) listHidden() (dirs []string) {
	for _, file := range c.AbsentFiles() {
		matters := filename.IsCode(file.Name) || filename.ReadByEngine(file.Name) ||
			path.Base(file.Name) == filename.UnitStack
		if matters && !filename.InSkipped(file.Name) {
			dirs = append(dirs, path.Dir(file.Name))
		}
	}
	return text.Distinct(dirs)
}
