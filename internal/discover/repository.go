package discover

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Repository answers the questions that reach beyond one of the given paths. Each answer is worked out when it is first
// needed.
type Repository struct {
	*Checkout

	finder *Finder
	scan   func() scan
	layout func() *layout
	roots  func() folderSet
}

// Repository returns the repository that holds a file or a folder.
func (f *Finder) Repository(name string) *Repository {
	top := f.ws.Top(name)
	return f.repositories.Get(top, func() *Repository {
		r := &Repository{Checkout: newCheckout(f.guide.Git, f.ws.Tree, top, f.commit), finder: f}
		r.scan = sync.OnceValue(func() scan { return scanFrom(r, top) })
		r.layout = sync.OnceValue(func() *layout { return layoutOf(r, r.Dirs()) })
		r.roots = sync.OnceValue(r.listRoots)
		return r
	})
}

// Dirs returns every folder that discovery looks at, in order. It parses nothing.
func (r *Repository) Dirs() []string { return r.scan().dirs }

// ReadAhead surveys one folder after another until stop is called, for a caller that has to wait for something else.
func (r *Repository) ReadAhead() (stop func()) {
	var stopped atomic.Bool
	var reading parallel.Group
	reading.Go(func() {
		for dirs := r.Dirs(); len(dirs) > 0 && !stopped.Load(); dirs = dirs[1:] {
			r.finder.Folder(dirs[0])
		}
	})
	return func() {
		stopped.Store(true)
		reading.Wait()
	}
}

// Entries returns all the roots and libraries.
func (r *Repository) Entries() []Entry { return r.layout().entries }

// Reaching returns the roots and libraries that are one of the folders, or that call one.
func (r *Repository) Reaching(dirs []string) []Entry { return r.layout().reaching(dirs) }

// FirstRoot returns the root that comes first in path order, if that can be told without reading the folders after it.
func (r *Repository) FirstRoot() (Entry, bool) {
	for _, dir := range r.Dirs() {
		if f := r.finder.Folder(dir); !r.finder.excludes(dir) &&
			(f.Backend || f.locked || f.Providers || f.unit != nil) {
			return f.PlainRoot()
		}
	}
	return Entry{}, false
}

// Covers reports whether some roots and libraries are all that there are below a folder.
func (r *Repository) Covers(roots []*facts.Root, dir string) bool {
	seen := folderSet{}
	for _, root := range roots {
		seen[root.Dir] = true
	}
	missed := func(name string) bool { return workspace.Within(dir, name) && !seen[name] && !r.finder.excludes(name) }
	if slices.ContainsFunc(r.Dirs(), func(name string) bool { return missed(name) && r.finder.Folder(name).Backend }) {
		return false // without parsing the rest of the repository
	}
	return !slices.ContainsFunc(r.Entries(), func(e Entry) bool { return missed(e.Dir) })
}
