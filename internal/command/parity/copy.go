package parity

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

// copyRepository is [mirror] with a true copy of the repository at repo, since a hook or run_cmd may write to any part
// of it. The copy has a .git of its own, for get_repo_root and for sources that name a commit.
func copyRepository(ctx context.Context, disk workspace.Disk, top, repo string) error {
	m := mirrorer{disk, top, new(facts.Root), map[string]bool{}}
	if repo != "." {
		m.want(path.Dir(repo))
		if err := m.folder("."); err != nil {
			return err
		}
		if err := os.RemoveAll(m.path(repo)); err != nil { // it is a link so far
			return err
		}
	}
	if _, err := disk.Lstat(path.Join(repo, filename.GitDir)); err == nil {
		if _, err := git.Run(ctx, disk.Path(repo), "clone", "--quiet", "--shared", "--no-checkout", "--",
			disk.Path(repo), m.path(repo)); err != nil {
			return err
		}
	}
	return fs.WalkDir(disk, repo, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != repo && filename.IsSkipped(entry.Name()) && entry.Name() != filename.StackDir:
			return skip(entry)
		case entry.IsDir():
			return os.MkdirAll(m.path(name), 0o755)
		case entry.Type()&fs.ModeSymlink != 0:
			return m.copyLink(name)
		case entry.Type().IsRegular():
			return m.copyFile(name)
		}
		return nil
	})
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// copyLink makes an absolute link lead into the scratch folder too, so that nothing is written through it to the
// repository.
func (m mirrorer) copyLink(name string) error {
	target, err := m.disk.ReadLink(name)
	if err != nil {
		return err
	}
	if filepath.IsAbs(target) {
		target = m.path(workspace.Name(target))
	}
	return os.Symlink(target, m.path(name))
}

// copyFile keeps a file's mode, so that a script can still be run.
func (m mirrorer) copyFile(name string) error {
	from, err := m.disk.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := os.OpenFile(m.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
