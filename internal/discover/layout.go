package discover

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// layout is the folders of a scan, the calls between them, and the roots and libraries that follow from those.
type layout struct {
	finder         *Finder
	top            string
	dirs           []string // the folders that hold code, in order
	calls, callers edges
	entries        []Entry

	included  folderSet // folders whose terragrunt.hcl a unit includes
	guessed   folderSet // folders that a unit's unknown source may stand for
	templates folderSet // folders that a stack copies units from, or that hold snippets
	snippets  folderSet // folders with files that generate blocks read
}

type (
	edges     map[string][]string
	folderSet map[string]bool
)

// spread adds the given folders to a set, with all the folders that they lead to.
func (e edges) spread(set folderSet, from ...string) folderSet {
	for _, dir := range from {
		if !set[dir] {
			set[dir] = true
			e.spread(set, e[dir]...)
		}
	}
	return set
}

func layoutOf(r *Repository, scanned []string) *layout {
	f := r.finder
	// This is where nearly all parsing is done.
	parallel.Each(parallel.Local(), len(scanned), func(i int) { f.Folder(scanned[i]) })
	l := &layout{
		finder: f, top: r.Top, calls: edges{}, callers: edges{},
		included: folderSet{}, guessed: folderSet{}, templates: folderSet{}, snippets: folderSet{},
	}
	for _, dir := range scanned {
		if folder := f.Folder(dir); folder.HoldsCode() {
			l.add(folder)
		}
	}
	l.addStacks(scanned)
	l.followComputedSources()
	l.findEntries()
	return l
}

func (l *layout) add(f *Folder) {
	l.dirs = append(l.dirs, f.Dir)
	for _, target := range f.Calls {
		l.connect(f.Dir, target)
	}
	if f.claimedBy != nil && f.claimedBy.Output != "" {
		l.connect(f.claimedBy.Dir, f.Dir)
	}
	if f.unit != nil {
		l.addUnit(f.unit)
	}
}

func (l *layout) connect(caller, target string) {
	if caller != target {
		l.calls[caller], l.callers[target] = append(l.calls[caller], target), append(l.callers[target], caller)
	}
}

// followComputedSources builds the graphs of likely roots whose literal sources do not tell all that they call.
// It reads them as OpenTofu does, since no engine computes more.
func (l *layout) followComputedSources() {
	computing := slices.DeleteFunc(slices.Clone(l.dirs), func(dir string) bool {
		return !l.finder.Folder(dir).Computed
	})
	affected := l.callers.spread(folderSet{}, computing...)
	for _, dir := range l.dirs {
		f := l.finder.Folder(dir)
		if !affected[dir] || len(l.callers[dir]) > 0 && !f.Backend && f.told != pipeline.Root {
			continue
		}
		e := f.asRoot()
		opts := modules.Options{
			Engine: lockfile.OpenTofu, DataDir: e.DataDir, Getenv: l.finder.Getenv, Pipeline: l.finder.Pipeline(dir),
		}
		for _, m := range l.finder.Graph(dir, e.Kind, opts).Modules {
			l.connect(dir, m.Dir)
		}
	}
}

// findEntries picks the roots and libraries. Every folder that is not excluded is one of those, or is reached from one.
func (l *layout) findEntries() {
	reached, reachedByExcluded := folderSet{}, folderSet{}
	add := func(dir string, r role) {
		if l.finder.excludes(dir) {
			l.calls.spread(reachedByExcluded, dir)
			return
		}
		l.entries = append(l.entries, l.finder.Folder(dir).as(r))
		l.calls.spread(reached, dir)
	}
	for _, dir := range l.dirs {
		if r := l.roleOf(dir, len(l.callers[dir]) > 0); r != calledModule {
			add(dir, r)
		}
	}
	// The folders that are left are called only in a circle, or only from excluded folders.
	// Likely roots go first, since they reach the others.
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

// roleOf takes the user's word where there is one. A library that something calls is audited as a part of its callers.
func (l *layout) roleOf(dir string, called bool) role {
	switch f := l.finder.Folder(dir); {
	case f.standInsOnly:
		return calledModule
	case f.told == pipeline.Root && f.unit != nil:
		return unit
	case f.told == pipeline.Root:
		return root
	case f.project != nil && f.told == "" && !l.isBuilt(f.project):
		return unbuilt
	case f.claimedBy != nil && !called:
		return template
	case f.told == pipeline.Library && f.configured && !called:
		return library
	case f.told == pipeline.Library || f.claimedBy != nil:
		return calledModule
	default:
		return l.unlessTemplate(f, l.guessRole(f, called))
	}
}

func (l *layout) guessRole(f *Folder, called bool) role {
	switch dir := f.Dir; {
	case l.templates[dir]:
		return calledModule
	case f.unit != nil && !l.isParent(f):
		return unit
	case l.guessed[dir] && f.configured && !called:
		return library
	case f.Backend && !l.guessed[dir] && !l.isUnitSource(dir):
		return root
	case called && l.isOnlyShownOff(f):
		return root
	case called || !f.configured:
		return calledModule
	case f.unit != nil:
		return library // the engine is not run in a Terragrunt parent, even if a stray lock file lies there
	case f.locked:
		return root
	case f.Providers && l.liesAmongRoots(f):
		return root
	}
	return library
}

func (l *layout) liesAmongRoots(f *Folder) bool {
	return (!l.onLibraryPath(f.Dir) || l.isBesideItsLike(f)) && !l.amongSnippets(f.Dir)
}

// trialFolders are the usual names of a folder whose code only shows or tries a module.
var trialFolders = []string{"example", "examples", "test", "tests", "testdata", "fixtures"}

// isOnlyShownOff recognises a folder with a committed lock file that only its examples and tests call. init is run
// there too.
func (l *layout) isOnlyShownOff(f *Folder) bool {
	isTrial := func(caller string) bool {
		return l.finder.Folder(caller).unit == nil && !l.finder.Folder(caller).Backend &&
			leadsThrough(workspace.Rel(f.Dir, caller), trialFolders...)
	}
	return f.locked && f.configured && f.unit == nil && !l.onLibraryPath(f.Dir) &&
		!slices.ContainsFunc(l.callers[f.Dir], func(caller string) bool { return !isTrial(caller) }) &&
		l.finder.Repository(f.Dir).Ignoring(path.Join(f.Dir, filename.Lock), true) == nil
}

// isBesideItsLike recognises an environment that is only named like a test, as envs/test is beside envs/dev:
// a folder next to it has a lock file and calls the same local modules, or where neither calls any, has the same files.
func (l *layout) isBesideItsLike(f *Folder) bool {
	parent := path.Dir(f.Dir)
	if f.Dir == l.top || l.onLibraryPath(parent) {
		return false
	}
	names := func(dir string) (all []string) {
		for _, ref := range l.finder.loader.Files().List(dir, filename.Config) {
			all = append(all, ref.Base)
		}
		return all
	}
	listing, _ := l.finder.ws.List(parent)
	return slices.ContainsFunc(listing, func(e workspace.Entry) bool {
		if !e.Type.IsDir() || l.onLibraryPath(e.Path) || !l.finder.ws.Has(e.Path, filename.Lock) {
			return false
		}
		other := l.finder.Folder(e.Path)
		return other.Providers && slices.Equal(text.Distinct(other.Calls), text.Distinct(f.Calls)) &&
			(len(f.Calls) > 0 || slices.Equal(names(e.Path), names(f.Dir)))
	})
}

func (l *layout) onLibraryPath(dir string) bool {
	way := workspace.Rel(l.top, dir)
	return leadsThrough(way, "modules") || leadsThrough(way, trialFolders...)
}

func leadsThrough(way string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(way, "/"), func(name string) bool {
		return slices.Contains(folders, name)
	})
}

// reaching returns the entries that are one of the folders, or that call one.
func (l *layout) reaching(dirs []string) []Entry {
	callers := l.callers.spread(folderSet{}, dirs...)
	return slices.DeleteFunc(slices.Clone(l.entries), func(e Entry) bool { return !callers[e.Dir] })
}

// holders returns the folders whose audit reads a file.
func (l *layout) holders(file string) []string {
	ws, dir := l.finder.ws, path.Dir(file)
	governed, governs := filename.Governs(file)
	return slices.DeleteFunc(slices.Clone(l.dirs), func(candidate string) bool {
		listing, _ := ws.List(candidate)
		linked := slices.ContainsFunc(listing, func(e workspace.Entry) bool {
			return e.Type&fs.ModeSymlink != 0 && ws.RealEntry(e) == file
		})
		tested := dir == workspace.Join(candidate, cmp.Or(l.finder.guide.Args.TestDir, filename.TestDir)) &&
			strings.Contains(path.Base(file), "test.")
		inherited := governs && workspace.Within(governed, candidate)
		u := l.finder.Folder(candidate).unit
		read := u != nil && slices.Contains(u.Reads, file) || slices.Contains(l.finder.PipelineFiles(candidate), file)
		return candidate != dir && !linked && !tested && !inherited && !read
	})
}
