package workspace

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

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

// listingOf makes the listing of a folder. All its paths share one string, so that a large repository leaves few
// objects for the garbage collector.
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

// listingCache lists each folder once, and answers from those listings what would otherwise take a system call.
type listingCache struct {
	files      *mountTable
	letterCase *caseCheck // nil unless the tree is that of a workspace, with no patch
	patched    *patchedFS // nil unless the tree is a patched one
	byDir      once.ErrMap[string, Listing]
}

func (c *listingCache) list(dir string) (Listing, error) {
	return c.byDir.Get(dir, func() (Listing, error) {
		if c.patched.unchangedFolder(dir) {
			return c.patched.under.List(dir)
		}
		entries, err := fs.ReadDir(c.files.route(dir))
		if err == nil {
			if err := c.letterCase.check(dir, true); err != nil {
				return nil, err
			}
		}
		return listingOf(dir, entries), cause(err)
	})
}

// knownEntry returns the entry of a name, if its folder has been listed already and has it.
func (c *listingCache) knownEntry(name string) (Entry, bool) {
	dir, base := path.Split(name)
	listing, _ := c.byDir.Peek(strings.TrimSuffix(dir, "/"))
	if i, found := listing.find(base); found {
		return listing[i], true
	}
	return Entry{}, false
}

// stat is [fs.Stat] for a name that must be in the right letter case.
func (c *listingCache) stat(name string) (fs.FileInfo, error) {
	return inExactCase(c, name, true, fs.Stat)
}

// inExactCase calls an operation of package fs, and fails if that has found a name which is in the wrong letter case.
func inExactCase[T any](c *listingCache, name string, follow bool, op func(fs.FS, string) (T, error)) (T, error) {
	result, err := op(c.files.route(name))
	if err != nil {
		return result, err
	}
	if err := c.letterCase.check(name, follow); err != nil {
		return *new(T), err
	}
	return result, nil
}

// isDir reports whether name is a folder, or a link to one.
func (c *listingCache) isDir(name string) bool {
	if e, listed := c.knownEntry(name); listed && e.Type&fs.ModeSymlink == 0 {
		return e.Type.IsDir()
	}
	info, err := c.stat(name)
	return err == nil && info.IsDir()
}

// checkRegular fails unless name is a regular file, or a link to one.
func (c *listingCache) checkRegular(name string) error {
	if e, listed := c.knownEntry(name); listed && e.Type.IsRegular() {
		return nil
	}
	info, err := c.stat(name)
	if err == nil && !info.Mode().IsRegular() {
		return errNotRegular
	}
	return err
}
