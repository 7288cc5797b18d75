package audit

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/parallel"
	"github.com/lockaudit/lockaudit/internal/terragrunt"
	"github.com/lockaudit/lockaudit/internal/tree"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// folder is what discovery knows of one folder by itself.
type folder struct {
	modules.Survey
	dir        string
	configured bool
	locked     bool
	terragrunt *terragrunt.File
}

func (f *folder) holdsCode() bool { return f.configured || f.terragrunt != nil }

func (a *auditor) folder(dir string) *folder {
	return a.folders.Get(dir, func() *folder {
		f := &folder{dir: dir, locked: a.tree.Has(dir, lockfile.Name)}
		f.Survey, f.configured = a.loader.Survey(dir)
		if terragrunt.In(a.tree, dir) {
			f.terragrunt = terragrunt.Read(a.tree, dir, a.repositoryOf(dir).top)
			f.Calls = append(f.Calls, f.terragrunt.Sources...)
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
	l := &layout{auditor: a, repo: r, calls: edges{}, callers: edges{}}
	for _, dir := range scanned {
		if f := a.folder(dir); f.holdsCode() {
			l.dirs = append(l.dirs, dir)
			for _, target := range f.Calls {
				l.connect(dir, target)
			}
		}
	}
	l.followComputedSources()
	l.findEntries()
	return l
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
			for _, m := range l.loader.Graph(dir, graphOptions(dir, facts.Engine{Name: lockfile.OpenTofu})).Modules {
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
	case f.terragrunt != nil && !l.isParent(f):
		return unit
	case f.Backend && !l.isUnitSource(dir):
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

// isUnitSource matters because such a module often has an empty backend block, for Terragrunt to fill in.
func (l *layout) isUnitSource(dir string) bool {
	return slices.ContainsFunc(l.callers[dir], func(caller string) bool {
		unit := l.folder(caller).terragrunt
		return unit != nil && slices.Contains(unit.Sources, dir)
	})
}

// isParent recognises a terragrunt.hcl that is only there for the units below it.
func (l *layout) isParent(f *folder) bool {
	bare := !f.locked && !f.configured
	return (bare || !f.terragrunt.Deploys) && slices.ContainsFunc(l.dirs, func(dir string) bool {
		below := l.folder(dir).terragrunt
		return dir != f.dir && tree.Within(f.dir, dir) && below != nil && (below.IncludesAbove || bare && !f.terragrunt.Deploys)
	})
}

var libraryFolders = []string{"modules", "example", "examples", "test", "tests", "testdata", "fixtures"}

func (l *layout) onLibraryPath(dir string) bool {
	return slices.ContainsFunc(strings.Split(tree.Rel(l.repo.top, dir), "/"), func(name string) bool {
		return slices.Contains(libraryFolders, name)
	})
}
