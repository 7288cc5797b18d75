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
	absent  map[string]bool
	changed map[string]bool // the folders that hold a difference, however deep
	touched map[string]bool // the names that differ, and the folders that they are in
}

// NewPatch returns one that changes nothing.
func NewPatch() *Patch {
	return &Patch{NewMemory(), map[string]bool{}, map[string]bool{}, map[string]bool{}}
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

func (p *Patch) touch(name string) {
	p.touched[name], p.touched[path.Dir(name)] = true, true
	for dir := range Upward(path.Dir(name), ".") {
		p.changed[dir] = true
	}
}

// Touches reports whether a file differs, or an entry of a folder does.
func (p *Patch) Touches(name string) bool { return p.touched[name] || p.removes(name) }

func (p *Patch) removes(name string) bool {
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
	fsys.self = &Tree{base: fsys, patched: fsys}
	return fsys.self
}

type patchedFS struct {
	*Patch
	under, self *Tree
}

// source returns the file system that has a name, which must not lead through a link.
func (p *patchedFS) source(name string) fs.FS {
	n := p.files.nodes[name]
	if p.removes(name) || n != nil && (!n.IsDir() || !p.under.IsDir(name)) {
		return p.files
	}
	return p.under
}

// resolve follows the links on the way to a name as the patched tree has them. With last, it follows the name itself
// too.
func (p *patchedFS) resolve(name string, last bool) (fs.FS, string, error) {
	dir, base := name, ""
	if !last {
		dir, base = path.Split(name)
	}
	dir, err := p.self.Real(dir)
	name = path.Join(dir, base)
	return p.source(name), name, err
}

func onResolved[T any](p *patchedFS, name string, last bool, ask func(fs.FS, string) (T, error)) (answer T, err error) {
	fsys, name, err := p.resolve(name, last)
	if err != nil {
		return answer, err
	}
	return ask(fsys, name)
}

func (p *patchedFS) Open(name string) (fs.File, error)     { return onResolved(p, name, true, fs.FS.Open) }
func (p *patchedFS) Stat(name string) (fs.FileInfo, error) { return onResolved(p, name, true, fs.Stat) }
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

// unchanged reports whether what the unpatched tree remembers of a name holds here too. The name must not lead through a
// link.
func (p *patchedFS) unchanged(name string) bool {
	return p != nil && p.self.mounts.holding(name) == nil && !p.changed[name] && !p.Touches(name)
}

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
