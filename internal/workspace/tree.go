package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/inuse"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// MaxFileSize is the most that [Tree.Read] reads.
const MaxFileSize = 16 << 20

// ErrTooLarge means that a file is past a limit of lockaudit. An engine may well read that file.
var ErrTooLarge = errors.New("larger than the limit")

var (
	errNotRegular = errors.New("not a regular file")
	errNotFolder  = errors.New("not a directory")
)

// missingError is [fs.ErrNotExist] in the same words on every system, so that they all give the same report.
type missingError struct{ inOtherCase bool }

func (missingError) Error() string        { return "no such file or directory" }
func (missingError) Is(target error) bool { return target == fs.ErrNotExist }

// Tree is a file system that remembers listings and links. It is safe for concurrent use.
type Tree struct {
	mounts    *mountTable
	listings  *listingCache
	links     *linkCache
	patched   *patchedFS // nil unless the tree was made by [Tree.Patched]
	annotated once.Map[string, []byte]
}

// New returns a tree that reads from fsys, or fsys itself if that is a tree.
func New(fsys fs.FS) *Tree {
	if t, isTree := fsys.(*Tree); isTree {
		return t
	}
	return newTree(fsys, nil)
}

func newTree(base fs.FS, patched *patchedFS) *Tree {
	mounts := &mountTable{base: base}
	listings := &listingCache{files: mounts, patched: patched}
	links := &linkCache{files: mounts, listings: listings, patched: patched}
	return &Tree{mounts: mounts, listings: listings, links: links, patched: patched}
}

// Mount makes a file system, such as a download, part of the tree. It returns the new top-level folder that holds it.
// That folder's name means nothing, so a caller who needs to know later where the files came from must note that.
func (t *Tree) Mount(fsys fs.FS) string { return t.mounts.add(fsys) }

// Open implements [fs.FS].
func (t *Tree) Open(name string) (fs.File, error) {
	if err := t.listings.letterCase.check(name, true); err != nil {
		return nil, err
	}
	return fs.FS.Open(t.mounts.route(name))
}

// ReadDir implements [fs.ReadDirFS].
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	return inExactCase(t.listings, name, true, fs.ReadDir)
}

// Stat implements [fs.StatFS].
func (t *Tree) Stat(name string) (fs.FileInfo, error) { return t.listings.stat(name) }

// Lstat implements [fs.ReadLinkFS].
func (t *Tree) Lstat(name string) (fs.FileInfo, error) {
	return inExactCase(t.listings, name, false, fs.Lstat)
}

// ReadLink implements [fs.ReadLinkFS].
func (t *Tree) ReadLink(name string) (string, error) {
	return inExactCase(t.listings, name, false, fs.ReadLink)
}

// List returns the entries of dir.
func (t *Tree) List(dir string) (Listing, error) { return t.listings.list(dir) }

// Has reports whether dir can be listed and holds name.
func (t *Tree) Has(dir, name string) bool {
	listing, _ := t.List(dir)
	return listing.Has(name)
}

// IsDir reports whether name is a folder, or a link to one.
func (t *Tree) IsDir(name string) bool { return t.listings.isDir(name) }

// Read returns the content of a file of up to [MaxFileSize]. It refuses pipes and devices, which could block for ever.
func (t *Tree) Read(name string) ([]byte, error) { return t.ReadUpTo(name, MaxFileSize) }

// ReadUpTo is [Tree.Read] with another limit.
func (t *Tree) ReadUpTo(name string, limit int64) ([]byte, error) { return t.read(nil, name, limit) }

// ReadInto is [Tree.Read] into the memory of buffer, if that is large enough.
func (t *Tree) ReadInto(buffer []byte, name string) ([]byte, error) {
	return t.read(buffer, name, MaxFileSize)
}

// read reads a file into buffer, or into new memory if that is too small. It keeps a copy for [Tree.Annotated].
func (t *Tree) read(buffer []byte, name string, limit int64) (content []byte, err error) {
	err = inuse.Retry(func() error {
		content, err = t.readOnce(buffer, name, limit)
		return err
	})
	if err == nil && t.mounts.holding(name) == nil && isAnnotated(name, content) {
		t.annotated.Get(name, func() []byte { return slices.Clone(content) })
	}
	return content, err
}

// readOnce is one attempt of [Tree.read].
func (t *Tree) readOnce(buffer []byte, name string, limit int64) ([]byte, error) {
	if err := t.listings.checkRegular(name); err != nil {
		return nil, cause(err)
	}
	f, err := fs.FS.Open(t.mounts.route(name)) // the letter case has just been checked
	if err != nil {
		return nil, cause(err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, cause(err)
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("%w of %d MiB", ErrTooLarge, limit>>20)
	}
	if buffer == nil || int64(cap(buffer)) < info.Size() {
		buffer = make([]byte, info.Size())
	}
	content := buffer[:info.Size()]
	_, err = io.ReadFull(f, content)
	return content, cause(err)
}

// Real returns name with every symbolic link in it followed. No link leads out of what was mounted.
func (t *Tree) Real(name string) (string, error) { return t.links.resolve(name) }

// RealEntry is [Tree.Real] for an entry of a folder whose own name has no link in it.
// A link that leads nowhere keeps its own name, so that the failure to read it is reported there.
func (t *Tree) RealEntry(e Entry) string {
	if e.Type&fs.ModeSymlink != 0 {
		if target, err := t.Real(e.Path); err == nil {
			return target
		}
	}
	return e.Path
}

// Destination returns the file that writing to name would create, where name is a link that leads nowhere yet.
// It returns name itself if that file's folder is not there either.
func (t *Tree) Destination(name string) string {
	target, err := followLinks(".", name, func(name string) (string, error) {
		link, _ := t.links.target(name) // what is not there is no link
		return link, nil
	})
	if err != nil || !t.IsDir(path.Dir(target)) {
		return name
	}
	return target
}

// cause drops the path from an error: callers name the file as the user knows it.
func cause(err error) error {
	if errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errOtherCase) {
		return missingError{}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
