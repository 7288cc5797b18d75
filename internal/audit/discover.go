package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// folder is what discovery knows of one folder by itself.
type folder struct {
	modules.Survey
	dir        string
	configured bool
	locked     bool
	terragrunt *terragrunt.Unit
}

func (f *folder) holdsCode() bool { return f.configured || f.terragrunt != nil }

func (a *auditor) folder(dir string) *folder {
	return a.folders.Get(dir, func() *folder {
		f := &folder{dir: dir, locked: a.tree.Has(dir, lockfile.Name)}
		f.Survey, f.configured = a.loader.Survey(dir)
		if f.terragrunt = a.unitAt(dir); f.terragrunt != nil {
			f.Calls = append(f.Calls, f.terragrunt.Folder())
			f.Computed = f.Computed || f.terragrunt.CallsModules
			if source := f.terragrunt.Source; source != nil {
				f.Calls = append(f.Calls, source.Folders...)
			}
		}
		return f
	})
}

type role int

const (
	calledModule role = iota
	library
	root
	unit
)

// entry is a folder where an audit starts.
type entry struct {
	*folder
	role role
}

// layout is the folders of a scan, and the calls between them.
type layout struct {
	*auditor
	repo           *repository
	dirs           []string // those with configuration of either kind, in order
	calls, callers edges
	entries        []entry

	included  folderSet // by a unit
	guessed   folderSet // to be a unit's source
	templates folderSet // of a stack
}

type (
	edges     map[string][]string
	folderSet map[string]bool
)

// spread adds the given folders to a set, with all that they lead to.
func (e edges) spread(set folderSet, from ...string) folderSet {
	for _, dir := range from {
		if !set[dir] {
			set[dir] = true
			e.spread(set, e[dir]...)
		}
	}
	return set
}

func (a *auditor) layoutOf(r *repository, scanned []string) *layout {
	parallel.Each(parallel.Local(), len(scanned), func(i int) { a.folder(scanned[i]) })
	l := &layout{auditor: a, repo: r, calls: edges{}, callers: edges{}, included: folderSet{}, guessed: folderSet{}, templates: folderSet{}}
	for _, dir := range scanned {
		if f := a.folder(dir); f.holdsCode() {
			l.add(f)
		}
	}
	l.addStacks(scanned)
	l.followComputedSources()
	l.findEntries()
	return l
}

func (l *layout) add(f *folder) {
	l.dirs = append(l.dirs, f.dir)
	for _, target := range f.Calls {
		l.connect(f.dir, target)
	}
	if f.terragrunt != nil {
		for _, parent := range f.terragrunt.Parents {
			l.included[parent] = true
		}
		for _, guess := range cmp.Or(f.terragrunt.Source, new(terragrunt.Source)).Guesses {
			l.guessed[guess] = true
		}
	}
}

func (l *layout) connect(caller, target string) {
	if caller != target {
		l.calls[caller], l.callers[target] = append(l.calls[caller], target), append(l.callers[target], caller)
	}
}

// followComputedSources builds graphs where literal sources do not tell all. No engine computes more than OpenTofu.
func (l *layout) followComputedSources() {
	computing := slices.DeleteFunc(slices.Clone(l.dirs), func(dir string) bool { return !l.folder(dir).Computed })
	affected := l.callers.spread(folderSet{}, computing...)
	for _, dir := range l.dirs {
		if affected[dir] && (len(l.callers[dir]) == 0 || l.folder(dir).Backend) {
			for _, m := range l.graph(dir, l.folder(dir).terragrunt != nil, graphOptions(dir, facts.Engine{Name: lockfile.OpenTofu})).Modules {
				l.connect(dir, m.Dir)
			}
		}
	}
}

// findEntries picks the roots and libraries. Every folder that is not excluded is one, or is reached from one.
func (l *layout) findEntries() {
	reached, reachedByExcluded := folderSet{}, folderSet{}
	add := func(dir string, r role) {
		if l.config.Excludes(dir) {
			l.calls.spread(reachedByExcluded, dir)
			return
		}
		l.entries = append(l.entries, entry{l.folder(dir), r})
		l.calls.spread(reached, dir)
	}
	for _, dir := range l.dirs {
		if r := l.roleOf(dir, len(l.callers[dir]) > 0); r != calledModule {
			add(dir, r)
		}
	}
	// What is left is called only in a circle, or only by what is excluded. Likely roots go first, as they reach the others.
	for _, wanted := range []role{root, library} {
		for _, dir := range l.dirs {
			r := l.roleOf(dir, false)
			if r == root && reachedByExcluded[dir] {
				r = library
			}
			if r == wanted && !reached[dir] {
				add(dir, r)
			}
		}
	}
}

func (l *layout) roleOf(dir string, called bool) role {
	switch f := l.folder(dir); {
	case l.templates[dir]:
		return calledModule
	case f.terragrunt != nil && !l.isParent(f):
		return unit
	case l.guessed[dir] && f.configured && !called:
		return library
	case f.Backend && !l.guessed[dir] && !l.isUnitSource(dir):
		return root
	case called || !f.configured:
		return calledModule
	case f.terragrunt != nil:
		return library // a parent's own files are not run where they stand, even if a stray lock lies there
	case f.locked:
		return root
	case f.Providers && !l.onLibraryPath(dir):
		return root
	}
	return library
}

var libraryFolders = []string{"modules", "example", "examples", "test", "tests", "testdata", "fixtures"}

func (l *layout) onLibraryPath(dir string) bool {
	return slices.ContainsFunc(strings.Split(workspace.Rel(l.repo.top, dir), "/"), func(name string) bool {
		return slices.Contains(libraryFolders, name)
	})
}
