package workspace

import (
	"io/fs"
	"strconv"
	"strings"
)

// mounts is a folder that no disk has, since no file system takes a NUL in a name.
const mounts = "\x00"

// Mount makes a file system part of the tree, and returns the folder where it is.
func (t *Tree) Mount(fsys fs.FS) string {
	name := mounts + strconv.FormatInt(t.mountCount.Add(1), 10)
	t.mounted.Store(name, fsys)
	return name
}

// Mounted reports whether name lies in something that was mounted.
func Mounted(name string) bool { return strings.HasPrefix(name, mounts) }

func (t *Tree) route(name string) (fs.FS, string) {
	if Mounted(name) {
		top, _, _ := strings.Cut(name, "/")
		if fsys, ok := t.mounted.Load(top); ok {
			return fsys.(fs.FS), Rel(top, name)
		}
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
