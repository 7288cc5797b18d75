package discover

import (
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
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
		r := &Repository{Checkout: newCheckout(f.settings.Git, f.ws.Tree, top, f.settings.Commit), finder: f}
		r.scan = sync.OnceValue(func() scan { return scanFrom(r, top) })
		r.layout = sync.OnceValue(func() *layout { return layoutOf(r, r.Dirs()) })
		r.roots = sync.OnceValue(func() folderSet { return rootsAmong(r.Entries()) })
		return r
	})
}

// rootsAmong returns the folders of those entries that are not libraries.
func rootsAmong(entries []Entry) folderSet {
	roots := folderSet{}
	for _, e := range entries {
		roots[e.Dir] = !e.Library
	}
	return roots
}

// Dirs returns every folder that discovery looks at, in order. It parses nothing.
func (r *Repository) Dirs() []string { return r.scan().dirs }

// CodeDirs returns the folders that hold code, with the units that stacks would generate.
func (r *Repository) CodeDirs() []string { return r.layout().dirs }

// Entries returns all the roots and libraries that are not excluded.
func (r *Repository) Entries() []Entry { return r.layout().entries }

// FirstRoot returns the root that comes first in path order, if that can be told without reading the folders after it.
// To be quick, it takes a folder below modules that has no lock file for a module, unread.
func (r *Repository) FirstRoot() (Entry, bool) {
	for _, dir := range r.Dirs() {
		if placeOf(r.Top, &Folder{Dir: dir}).inModules && !r.finder.ws.Has(dir, filename.Lock) {
			continue
		}
		if f := r.finder.Folder(dir); f.MayBeRoot() && !r.finder.excludes(dir) {
			return f.CertainRoot()
		}
	}
	return Entry{}, false
}

// HasRoot reports whether discovery takes a folder for a root.
func (r *Repository) HasRoot(dir string) bool { return r.roots()[dir] }

// Excluded returns the roots and libraries that an audit would have, if the config file did not exclude them.
// keep chooses among the excluded folders before any is parsed.
func (r *Repository) Excluded(keep func(dir string) bool) (entries []Entry) {
	for _, dir := range r.Dirs() {
		if !r.finder.excludes(dir) || !keep(dir) || !r.finder.Folder(dir).HoldsCode() {
			continue
		}
		l := r.layout()
		if role := l.roleOf(dir, l.isCalled(dir)); role != calledModule {
			entries = append(entries, r.finder.Folder(dir).entryAs(role))
		}
	}
	return entries
}

// LockedModules returns, as roots, the folders that discovery takes for none although they have code and a committed
// lock file. Someone has run init there, and may do so again.
func (r *Repository) LockedModules() (entries []Entry) {
	l := r.layout()
	for _, dir := range l.dirs {
		f := r.finder.Folder(dir)
		if !f.hasLock || !f.hasConfig || r.HasRoot(dir) || r.IgnoresLockIn(dir) {
			continue
		}
		role := l.roleOf(dir, l.isCalled(dir))
		if role == calledModule || role == library && f.unit == nil && !r.finder.excludes(dir) {
			entries = append(entries, f.entryAs(root))
		}
	}
	return entries
}

// AllEntries returns each folder in which init may be run, or whose code may be called from elsewhere:
// the roots and libraries, also the excluded ones, and the [Repository.LockedModules].
func (r *Repository) AllEntries() []Entry {
	return slices.Concat(r.Entries(), r.Excluded(func(string) bool { return true }), r.LockedModules())
}

// IsCoveredBy reports whether roots includes every root and library below a folder, apart from the excluded ones.
func (r *Repository) IsCoveredBy(roots []*facts.Root, dir string) bool {
	seen := folderSet{}
	for _, root := range roots {
		seen[root.Dir] = true
	}
	missed := func(name string) bool { return workspace.Within(dir, name) && !seen[name] && !r.finder.excludes(name) }
	isMissedRoot := func(name string) bool { return missed(name) && r.finder.Folder(name).Backend }
	if slices.ContainsFunc(r.Dirs(), isMissedRoot) {
		return false // without parsing the rest of the repository
	}
	return !slices.ContainsFunc(r.Entries(), func(e Entry) bool { return missed(e.Dir) })
}

// IsPartOfOtherRoots reports whether a folder leaves its lock file to other roots. Either it has none and they call or
// include it, or it is a template, whose lock file they get.
func (r *Repository) IsPartOfOtherRoots(dir string) bool {
	locked := r.finder.ws.Has(dir, filename.Lock)
	if locked && r.finder.Unit(dir) == nil {
		return false // without reading the folder, or the rest of the repository
	}
	l := r.layout()
	if locked || l.uses.templates[dir] {
		return l.uses.templates[dir]
	}
	isOtherRoot := func(e Entry) bool { return !e.Library && e.Dir != dir }
	return l.uses.included[dir] || l.isCalled(dir) && slices.ContainsFunc(l.entriesReaching([]string{dir}), isOtherRoot)
}
