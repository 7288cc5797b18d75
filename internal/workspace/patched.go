package workspace

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Patch is how one version of a tree differs from another. No name in it leads through a symbolic link.
type Patch struct {
	files   *Memory
	absent  map[string]bool // the names that were removed
	changed map[string]bool // the folders that hold a difference, however deep
	touched map[string]bool // the names that differ, and the folders that they are in
}

// NewPatch returns a patch that changes nothing.
func NewPatch() *Patch {
	return &Patch{files: NewMemory(), absent: map[string]bool{}, changed: map[string]bool{}, touched: map[string]bool{}}
}

// Put gives a file other content, or adds it.
func (p *Patch) Put(name string, mode fs.FileMode, size int64, content func() ([]byte, error)) {
	p.files.Add(name, mode, size, content)
	p.touch(name)
}

// PutContent is [Patch.Put] for a regular file whose content is at hand.
func (p *Patch) PutContent(name string, content []byte) {
	p.Put(name, 0, int64(len(content)), func() ([]byte, error) { return content, nil })
}

// Remove takes away a file or a whole folder, except for what [Patch.Put] adds below that folder.
func (p *Patch) Remove(name string) {
	p.absent[name] = true
	p.touch(name)
}

// touch records that a name differs.
func (p *Patch) touch(name string) {
	p.touched[name], p.touched[path.Dir(name)] = true, true
	for dir := range Upward(path.Dir(name), ".") {
		p.changed[dir] = true
	}
}

// Touches reports whether a file differs, or an entry of a folder does.
func (p *Patch) Touches(name string) bool { return p.touched[name] || p.removes(name) }

// removes reports whether the patch removes a name, or a folder above it.
func (p *Patch) removes(name string) bool {
	if len(p.absent) == 0 {
		return false
	}
	for above := range Upward(name, ".") {
		if p.absent[above] {
			return true
		}
	}
	return false
}

// Patched returns the tree with a patch applied. The files that the patch leaves alone are still read through t.
func (t *Tree) Patched(p *Patch) *Tree {
	fsys := &patchedFS{under: t, Patch: p}
	fsys.self = newTree(fsys, fsys)
	return fsys.self
}

// patchedFS is the file system of a patched tree.
type patchedFS struct {
	*Patch
	under *Tree // the tree without the patch
	self  *Tree // the tree that reads from this file system
}

// source returns the file system that has a name, which must not lead through a link.
func (p *patchedFS) source(name string) fs.FS {
	n := p.files.nodes[name]
	if p.removes(name) || n != nil && (!n.IsDir() || !p.under.IsDir(name)) {
		return p.files
	}
	return p.under
}

// resolve returns a name with its links followed as the patched tree has them, and the file system that has it. The
// last element is followed only with last.
func (p *patchedFS) resolve(name string, last bool) (fs.FS, string, error) {
	dir, base := name, ""
	if !last {
		dir, base = path.Split(name)
	}
	dir, err := p.self.Real(dir)
	name = path.Join(dir, base)
	return p.source(name), name, err
}

// onResolved calls an operation of package fs on the result of [patchedFS.resolve].
func onResolved[T any](p *patchedFS, name string, last bool, op func(fs.FS, string) (T, error)) (result T, _ error) {
	fsys, name, err := p.resolve(name, last)
	if err != nil {
		return result, err
	}
	return op(fsys, name)
}

func (p *patchedFS) Open(name string) (fs.File, error) {
	return onResolved(p, name, true, fs.FS.Open)
}

func (p *patchedFS) Stat(name string) (fs.FileInfo, error) {
	return onResolved(p, name, true, fs.Stat)
}

func (p *patchedFS) Lstat(name string) (fs.FileInfo, error) {
	return onResolved(p, name, false, fs.Lstat)
}
func (p *patchedFS) ReadLink(name string) (string, error) {
	return onResolved(p, name, false, fs.ReadLink)
}

func (p *patchedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return onResolved(p, name, true, func(fsys fs.FS, dir string) ([]fs.DirEntry, error) {
		entries, err := fs.ReadDir(fsys, dir)
		if err != nil || fsys == fs.FS(p.files) {
			return entries, err
		}
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
			name := path.Join(dir, e.Name())
			return p.absent[name] || p.files.nodes[name] != nil
		})
		if p.files.nodes[dir] != nil {
			put, _ := p.files.ReadDir(dir) // it is a folder, or else it would be the source
			entries = append(entries, put...)
		}
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		return entries, nil
	})
}

// unchanged reports whether the patch leaves a name and all below it alone, so that the unpatched tree can answer for
// it. The name must not lead through a link. It is false for a nil p.
func (p *patchedFS) unchanged(name string) bool {
	return p != nil && p.self.mounts.holding(name) == nil && !p.changed[name] && !p.Touches(name)
}

// unchangedFolder is [patchedFS.unchanged] for a folder's name that may lead through a link, and is false if it does.
func (p *patchedFS) unchangedFolder(dir string) bool {
	if !p.unchanged(dir) {
		return false
	}
	resolved, err := p.self.Real(dir)
	return err == nil && resolved == dir
}

// Unchanged reports whether a folder's own files are the same as in the tree that t was patched from.
func (t *Tree) Unchanged(dir string) bool {
	p := t.patched
	if p == nil || t.mounts.holding(dir) != nil || p.Touches(dir) {
		return false
	}
	listing, err := t.List(dir)
	return err == nil && !slices.ContainsFunc(listing, func(e Entry) bool { return e.Type&fs.ModeSymlink != 0 })
}

// Differs reports whether any of the patches that t is made of changes a name, or something below it. The name must not
// lead through a link.
func (t *Tree) Differs(name string) bool {
	return t.patched != nil && (!t.patched.unchanged(name) || t.patched.under.Differs(name))
}
