package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

const (
	// MaxFileSize is the most that [Tree.Read] reads.
	MaxFileSize = 16 << 20

	maxLinks = 40 // the limit that Linux has
)

// ErrTooLarge means that a file is past a limit of lockaudit. An engine may well read that file.
var ErrTooLarge = errors.New("larger than the limit")

var (
	errNotRegular = errors.New("not a regular file")
	errNotFolder  = errors.New("not a directory")
	errLinkLoop   = errors.New("too many levels of symbolic links")
)

// Tree is a file system that remembers listings and links. It is safe for concurrent use.
type Tree struct {
	base      fs.FS
	patched   *patchedFS // the same as base, in a tree that was made by [Tree.Patched]; otherwise nil
	mounts    mounts
	listings  once.ErrMap[string, Listing]
	reals     once.ErrMap[string, string]
	links     once.ErrMap[string, string]
	tops      once.Map[[2]string, string] // by the working directory and a folder
	annotated once.Map[string, []byte]
}

// New returns a tree that reads from fsys.
// A tree is returned as it is.
func New(fsys fs.FS) *Tree {
	if t, isTree := fsys.(*Tree); isTree {
		return t
	}
	return &Tree{base: fsys}
}

// Entry is a name in a folder. Its type is that of the entry itself, not of a link's target.
type Entry struct {
	Name string
	Path string // the folder's name and Name
	Type fs.FileMode
}

// Listing is a folder's entries, sorted by name.
type Listing []Entry

// Has reports whether the folder holds name.
func (l Listing) Has(name string) bool {
	_, found := l.find(name)
	return found
}

func (l Listing) find(name string) (int, bool) {
	return slices.BinarySearchFunc(l, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
}

// List returns the entries of dir.
func (t *Tree) List(dir string) (Listing, error) {
	if t.patched.unchangedFolder(dir) {
		return t.patched.under.List(dir)
	}
	if t.absent(dir) {
		return nil, syscall.ENOENT
	}
	return t.listings.Get(dir, func() (Listing, error) {
		entries, err := t.ReadDir(dir)
		return listingOf(dir, entries), cause(err)
	})
}

// listingOf puts all the paths of a folder in one string, so that a large repository leaves few objects for the
// collector.
func listingOf(dir string, entries []fs.DirEntry) Listing {
	prefix, size := strings.TrimPrefix(path.Clean(dir)+"/", "./"), 0
	for _, e := range entries {
		size += len(prefix) + len(e.Name())
	}
	var paths strings.Builder
	paths.Grow(size)
	listing := make(Listing, len(entries))
	for i, e := range entries {
		start := paths.Len()
		paths.WriteString(prefix)
		paths.WriteString(e.Name())
		full := paths.String()[start:]
		listing[i] = Entry{Name: full[len(prefix):], Path: full, Type: e.Type()}
	}
	return listing
}

// Has reports whether dir can be listed and holds name.
func (t *Tree) Has(dir, name string) bool {
	listing, _ := t.List(dir)
	return listing.Has(name)
}

// listed returns the entry of a name if its folder has been listed already, which saves asking the disk.
func (t *Tree) listed(name string) (Entry, bool) {
	dir, base := path.Split(name)
	listing, _ := t.listings.Peek(strings.TrimSuffix(dir, "/"))
	if i, found := listing.find(base); found {
		return listing[i], true
	}
	return Entry{}, false
}

// absent reports whether the listings so far show that a name is not there. Each root is asked for several files that
// few have. It answers only for plain names, and minds file systems that ignore case.
func (t *Tree) absent(name string) bool {
	for range 3 { // as deep as .terraform/modules/modules.json
		dir, base := path.Split(name)
		name = strings.TrimSuffix(dir, "/")
		if listing, _ := t.listings.Peek(name); len(listing) > 0 {
			return isPlain(base) && !slices.ContainsFunc(listing, func(e Entry) bool {
				return len(e.Name) == len(base) && strings.EqualFold(e.Name, base)
			})
		}
	}
	return false
}

// isPlain reports whether a name has only letters and dots, as those of the engines' own files do.
func isPlain(base string) bool {
	return strings.Trim(base, ".") != "" && strings.Trim(base, ".abcdefghijklmnopqrstuvwxyz") == ""
}

// IsDir reports whether name is a folder, or a link to one.
func (t *Tree) IsDir(name string) bool {
	if e, listed := t.listed(name); listed && e.Type&fs.ModeSymlink == 0 {
		return e.Type.IsDir()
	} else if t.absent(name) {
		return false
	}
	info, err := t.Stat(name)
	return err == nil && info.IsDir()
}

// Read returns the content of a regular file of a sane size.
func (t *Tree) Read(name string) ([]byte, error) { return t.ReadUpTo(name, MaxFileSize) }

// ReadUpTo is [Tree.Read] with another limit. It refuses pipes and devices, which could block for ever.
func (t *Tree) ReadUpTo(name string, limit int64) ([]byte, error) { return t.read(nil, name, limit) }

// ReadInto is [Tree.Read] into the memory of buffer, if that is large enough.
func (t *Tree) ReadInto(buffer []byte, name string) ([]byte, error) {
	return t.read(buffer, name, MaxFileSize)
}

// openRegular opens nothing but a regular file. Where a listing shows one, the disk is spared a second look at its
// path.
func (t *Tree) openRegular(name string) (fs.File, error) {
	if e, listed := t.listed(name); !listed && t.absent(name) {
		return nil, syscall.ENOENT
	} else if !listed || !e.Type.IsRegular() {
		if info, err := t.Stat(name); err != nil {
			return nil, err
		} else if !info.Mode().IsRegular() {
			return nil, errNotRegular
		}
	}
	return t.Open(name)
}

func (t *Tree) read(buffer []byte, name string, limit int64) ([]byte, error) {
	f, err := t.openRegular(name)
	if err != nil {
		return nil, cause(err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, cause(err)
	} else if info.Size() > limit {
		return nil, fmt.Errorf("%w of %d MiB", ErrTooLarge, limit>>20)
	}
	if buffer == nil || int64(cap(buffer)) < info.Size() {
		buffer = make([]byte, info.Size())
	}
	content := buffer[:info.Size()]
	_, err = io.ReadFull(f, content)
	if err == nil && isAnnotated(name, content) && t.mounts.holding(name) == nil {
		t.annotated.Get(name, func() []byte { return slices.Clone(content) })
	}
	return content, cause(err)
}

// Real returns name with every symbolic link in it followed.
// No link leads out of what was mounted.
func (t *Tree) Real(name string) (string, error) {
	return t.reals.Get(name, func() (string, error) { return t.resolve(name) })
}

func (t *Tree) resolve(name string) (string, error) {
	resolved, err := followLinks(name, t.link)
	if top, _, _ := strings.Cut(name, "/"); err == nil && t.mounts.holding(name) != nil && !Within(top, resolved) {
		return "", fs.ErrNotExist
	}
	return resolved, err
}

// Destination returns the file that writing to name would create, where name is a link that leads nowhere yet.
// It returns name itself if that file's folder is not there either.
func (t *Tree) Destination(name string) string {
	target, err := followLinks(name, func(name string) (string, error) {
		link, _ := t.link(name) // what is not there is no link
		return link, nil
	})
	if err != nil || !t.IsDir(path.Dir(target)) {
		return name
	}
	return target
}

func followLinks(name string, link func(name string) (target string, _ error)) (string, error) {
	resolved, pending := ".", strings.Split(name, "/")
	for followed := 0; len(pending) > 0; {
		next := path.Join(resolved, pending[0])
		pending = pending[1:]
		if next == ".." || next == resolved {
			continue // the top is its own parent
		}
		target, err := link(next)
		switch {
		case err != nil:
			return "", err
		case target == "":
			resolved = next
			continue
		case followed == maxLinks:
			return "", errLinkLoop
		case isAbs(target):
			resolved, target = ".", Name(target)
		}
		followed++
		pending = append(strings.Split(filepath.ToSlash(target), "/"), pending...)
	}
	return resolved, nil
}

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

// link returns where name points, or "" if it is no link.
func (t *Tree) link(name string) (string, error) {
	if t.patched.unchanged(name) {
		return t.patched.under.link(name)
	}
	if e, listed := t.listed(name); listed && e.Type&fs.ModeSymlink == 0 {
		return "", nil
	}
	return t.links.Get(name, func() (string, error) {
		info, err := t.Lstat(name)
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return "", cause(err)
		}
		target, err := t.ReadLink(name)
		return target, cause(err)
	})
}

// cause drops the path from an error: callers name the file as the user knows it.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
