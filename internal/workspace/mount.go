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

// IsMounted reports whether a name lies in a mounted file system, and so not on the disk.
func IsMounted(name string) bool { return strings.HasPrefix(name, mountPrefix) }

// mountTable is a base file system, with further ones that each appear in a top-level folder.
type mountTable struct {
	base     fs.FS
	byFolder once.Map[string, fs.FS]
	count    atomic.Int64
}

// add mounts a file system, and returns its folder.
func (m *mountTable) add(fsys fs.FS) string {
	folder := fmt.Sprintf("%s%d>", mountPrefix, m.count.Add(1))
	m.byFolder.Get(folder, func() fs.FS { return fsys })
	return folder
}

// holding returns the mounted file system that a name lies in, or nil.
func (m *mountTable) holding(name string) fs.FS {
	if !IsMounted(name) {
		return nil
	}
	top, _, _ := strings.Cut(name, "/")
	fsys, _ := m.byFolder.Peek(top)
	return fsys
}

// route returns the file system that holds a name, and the name within it.
func (m *mountTable) route(name string) (fs.FS, string) {
	if fsys := m.holding(name); fsys != nil {
		_, inside, _ := strings.Cut(name, "/")
		return fsys, path.Clean(inside)
	}
	return m.base, name
}
