package workspace

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync/atomic"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

const mountPrefix = "<mount "

// mounts holds the file systems that were added to a tree, by the top-level folder where each appears.
type mounts struct {
	byFolder once.Map[string, fs.FS]
	count    atomic.Int64
}

// IsMounted reports whether a name lies in a mounted file system, and so not on the disk.
func IsMounted(name string) bool { return strings.HasPrefix(name, mountPrefix) }

// holding returns the mounted file system that a name lies in, or nil.
func (m *mounts) holding(name string) fs.FS {
	if !IsMounted(name) {
		return nil
	}
	top, _, _ := strings.Cut(name, "/")
	fsys, _ := m.byFolder.Peek(top)
	return fsys
}

// Mount makes a file system, such as a download, part of the tree. It returns the new top-level folder that holds it.
// That folder's name means nothing, so a caller who needs to know later where the files came from must note that.
func (t *Tree) Mount(fsys fs.FS) string {
	folder := fmt.Sprintf("%s%d>", mountPrefix, t.mounts.count.Add(1))
	t.mounts.byFolder.Get(folder, func() fs.FS { return fsys })
	return folder
}

// route returns the file system that holds a name, and the name within it.
func (t *Tree) route(name string) (fs.FS, string) {
	if fsys := t.mounts.holding(name); fsys != nil {
		_, inside, _ := strings.Cut(name, "/")
		return fsys, path.Clean(inside)
	}
	return t.base, name
}

// Open implements [fs.FS].
func (t *Tree) Open(name string) (fs.File, error) {
	fsys, name := t.route(name)
	return fsys.Open(name)
}

// ReadDir implements [fs.ReadDirFS].
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(t.route(name)) }

// Stat implements [fs.StatFS].
func (t *Tree) Stat(name string) (fs.FileInfo, error) { return fs.Stat(t.route(name)) }

// Lstat implements [fs.ReadLinkFS].
func (t *Tree) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(t.route(name)) }

// ReadLink implements [fs.ReadLinkFS].
func (t *Tree) ReadLink(name string) (string, error) { return fs.ReadLink(t.route(name)) }
