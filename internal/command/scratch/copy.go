package scratch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// CopyRepository is like [LinkRoot], but copies every file of the repository at repo, since a hook or run_cmd may write
// to any of them. The copy has a .git of its own, for get_repo_root and for sources that name a commit.
func CopyRepository(ctx context.Context, ws *workspace.Workspace, top, repo string) error {
	disk, t := ws.Disk, scratchTree{ws, top, new(facts.Root), map[string]bool{}}
	if volume := workspace.VolumeOf(repo); repo != volume {
		t.addFolder(path.Dir(repo))
		if err := t.create(volume); err != nil {
			return err
		}
		if err := os.RemoveAll(t.path(repo)); err != nil { // it is a link so far
			return err
		}
	}
	if _, err := disk.Lstat(path.Join(repo, filename.GitDir)); err == nil {
		args := []string{"clone", "--quiet", "--shared", "--no-checkout", "--", disk.Path(repo), t.path(repo)}
		if _, err := git.Run(ctx, disk.Path(repo), args...); err != nil {
			return err
		}
	}
	return fs.WalkDir(disk, repo, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != repo && filename.IsSkipped(entry.Name()) && entry.Name() != filename.StackDir:
			return skipEntry(entry)
		case entry.IsDir():
			return os.MkdirAll(t.path(name), 0o755)
		case entry.Type()&fs.ModeSymlink != 0:
			return t.copyLink(name)
		case entry.Type().IsRegular():
			return t.copyFile(name)
		}
		return nil
	})
}

// skipEntry returns what makes [fs.WalkDir] pass over a file, or over a folder with all that is in it.
func skipEntry(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// copyLink repeats a symbolic link. An absolute one is made to lead into the scratch folder, so that nothing is written
// through it to the repository.
func (t scratchTree) copyLink(name string) error {
	target, err := t.ws.ReadLink(name)
	if err != nil {
		return err
	}
	if filepath.IsAbs(target) {
		target = t.path(workspace.Name(target))
	}
	return os.Symlink(target, t.path(name))
}

// copyFile copies a regular file with its mode, so that a script can still be run.
func (t scratchTree) copyFile(name string) error {
	from, err := t.ws.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := os.OpenFile(t.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
