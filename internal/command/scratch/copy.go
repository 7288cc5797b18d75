package scratch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Copy lays out the repository at repo with copies and no link to its originals, since Terragrunt and its hooks may
// write anywhere in it. The copy has the named files and folders, what their links lead to, and the version files above
// them. It has a .git of its own, for get_repo_root and for sources that name a commit.
func (t *Tree) Copy(ctx context.Context, repo string, names []string) error {
	if err := t.clear(repo); err != nil {
		return err
	}
	disk := t.ws.Disk
	if _, err := disk.Lstat(path.Join(repo, filename.GitDir)); err == nil {
		args := []string{"clone", "--quiet", "--shared", "--no-checkout", "--", disk.Path(repo), t.Path(repo)}
		if _, err := git.Run(ctx, disk.Path(repo), args...); err != nil {
			return err
		}
	}
	c := copier{Tree: t, repo: repo, asked: map[string]bool{}, copied: map[string]bool{}, passed: map[string]bool{}}
	c.want(names...)
	for ; len(c.wanted) > 0; c.wanted = c.wanted[1:] {
		if err := c.copyWithTheWay(c.wanted[0]); err != nil {
			return err
		}
	}
	t.own = repo
	return nil
}

// copier copies parts of a repository.
type copier struct {
	*Tree
	repo   string
	wanted []string        // a queue, which grows by what the copied names lead to
	asked  map[string]bool // all that have been in it
	copied map[string]bool // the files, the links and the whole folders
	passed map[string]bool // the folders above those
}

// want asks for those of some names that lie in the repository.
func (c *copier) want(names ...string) {
	for _, name := range names {
		if !c.asked[name] && workspace.Within(c.repo, name) {
			c.asked[name] = true
			c.wanted = append(c.wanted, name)
		}
	}
}

// copyWithTheWay copies a name, and makes the folders that lead to it. It passes over one that the repository lacks.
func (c *copier) copyWithTheWay(name string) error {
	for _, step := range slices.Backward(slices.Collect(workspace.Upward(name, c.repo))) {
		switch info, err := c.ws.Disk.Lstat(step); {
		case err != nil || c.copied[step] && info.IsDir() || c.leavesOut(step):
			return nil
		case info.Mode()&fs.ModeSymlink != 0:
			return c.copyLink(step, workspace.Rel(step, name))
		case step == name || !info.IsDir():
			return fs.WalkDir(c.ws.Disk, step, c.copyEntry)
		}
		if err := c.pass(step); err != nil {
			return err
		}
	}
	return nil
}

// leavesOut reports whether a name is that of a folder which a program fills, and which a clean checkout lacks.
func (c *copier) leavesOut(name string) bool {
	return name != c.repo && filename.IsSkipped(path.Base(name)) && path.Base(name) != filename.StackDir
}

// pass makes a folder on the way to a name, and asks for its version files.
func (c *copier) pass(dir string) error {
	if c.passed[dir] {
		return nil
	}
	c.passed[dir] = true
	listing, _ := c.ws.List(dir) // it may forbid listing, and still allow access to the folders below it
	for _, entry := range listing {
		if _, governs := filename.SettingsScope(entry.Path); governs || filename.LeadsToVersionFile(entry.Name) {
			c.want(entry.Path)
		}
	}
	return os.MkdirAll(c.Path(dir), 0o755)
}

// copyEntry is the [fs.WalkDirFunc] that copies what is not there yet.
func (c *copier) copyEntry(name string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil:
		return err
	case c.copied[name] || c.leavesOut(name):
		return skipEntry(entry)
	case entry.Type()&fs.ModeSymlink != 0:
		return c.copyLink(name, ".")
	}
	c.copied[name] = true
	switch {
	case entry.IsDir():
		return os.MkdirAll(c.Path(name), 0o755)
	case entry.Type().IsRegular():
		return c.copyFile(name)
	}
	return nil
}

// skipEntry returns what makes [fs.WalkDir] pass over a file, or over a folder with all that is in it.
func skipEntry(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// copyLink repeats a symbolic link, and asks for a path below its target. An absolute link is made to lead into the
// scratch folder, so that nothing is written through it to the repository.
func (c *copier) copyLink(name, below string) error {
	target, err := c.ws.ReadLink(name)
	if err != nil {
		return err
	}
	if reached, err := c.ws.Real(path.Join(name, below)); err == nil { // a circle of links leads nowhere
		// Further links may lie between the target and what is reached.
		c.want(reached, path.Join(workspace.Join(path.Dir(name), target), below))
	}
	if c.copied[name] {
		return nil
	}
	c.copied[name] = true
	if filepath.IsAbs(target) {
		target = c.Path(workspace.Name(target))
	}
	return os.Symlink(target, c.Path(name))
}

// copyFile copies a regular file with its mode, so that a script can still be run.
func (t *Tree) copyFile(name string) error {
	from, err := t.ws.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := os.OpenFile(t.Path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
