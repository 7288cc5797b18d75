package discover

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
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
	repositoryOf   func(dir string) *Repository // a folder may lie in a submodule
	dirs           []string                     // the folders that hold code, in order
	calls, callers edges
	uses           unitUses
	entries        []Entry
	places         func() map[string]int       // of each folder among the entries
	readers        func() (files, tests edges) // see [layout.findReaders]
	shapes         once.Map[peers, map[string]bool]
}

type (
	edges     map[string][]string // from each folder to those that it calls, or to those that call it
	folderSet map[string]bool
)

// addReachable adds the given folders to a set, with all the folders that the edges lead to from them.
func (e edges) addReachable(set folderSet, from ...string) folderSet {
	for _, dir := range from {
		if !set[dir] {
			set[dir] = true
			e.addReachable(set, e[dir]...)
		}
	}
	return set
}

// layoutOf surveys the folders of a scan, and finds the roots and libraries among them.
func layoutOf(r *Repository, scanned []string) *layout {
	f := r.finder
	// This is where nearly all parsing is done.
	parallel.Each(parallel.Local(), len(scanned), func(i int) { f.Folder(scanned[i]) })
	l := &layout{finder: f, top: r.Top, repositoryOf: f.Repository, uses: newUnitUses(f)}
	l.calls, l.callers = edges{}, edges{}
	for _, dir := range scanned {
		if folder := f.Folder(dir); folder.HoldsCode() {
			l.add(folder)
		}
	}
	for _, u := range l.uses.addStacks(scanned) {
		l.add(f.Folder(u.Dir))
	}
	l.dirs = text.Distinct(l.dirs) // a stack may fill a folder that the scan has found too
	l.followComputedSources()
	l.entries = l.findEntries()
	l.places, l.readers = sync.OnceValue(l.findPlaces), sync.OnceValues(l.findReaders)
	return l
}

// add puts a folder of code into the layout, with its calls.
func (l *layout) add(f *Folder) {
	l.dirs = append(l.dirs, f.Dir)
	for _, target := range f.Calls {
		l.addCall(f.Dir, target)
	}
	if f.claimedBy != nil && f.claimedBy.output != "" {
		l.addCall(f.claimedBy.dir, f.Dir)
	}
	if f.unit != nil {
		l.uses.addUnit(f.unit)
	}
}

// isCalled reports whether another folder of the layout calls a folder.
func (l *layout) isCalled(dir string) bool { return len(l.callers[dir]) > 0 }

// addCall records that one folder calls another. A call to the folder itself does not count.
func (l *layout) addCall(caller, target string) {
	if caller != target {
		l.calls[caller] = append(l.calls[caller], target)
		l.callers[target] = append(l.callers[target], caller)
	}
}

// followComputedSources adds the calls whose source is an expression. To find them, it builds the graph of each likely
// root that reaches such a call. It reads them as OpenTofu does, since no engine computes more.
func (l *layout) followComputedSources() {
	f := l.finder
	affected := folderSet{}
	for _, dir := range l.dirs {
		if f.Folder(dir).Computed {
			l.callers.addReachable(affected, dir)
		}
	}
	for _, dir := range l.dirs {
		folder := f.Folder(dir)
		isModule := l.isCalled(dir) && !folder.Backend && folder.statedRole != pipeline.Root
		if !affected[dir] || isModule {
			continue
		}
		e := folder.asRoot()
		opts := modules.Options{
			Engine:   lockfile.OpenTofu,
			DataDir:  e.DataDir,
			Getenv:   f.settings.Getenv,
			Pipeline: f.Pipelines.For(dir),
		}
		for _, m := range f.Graph(dir, e.Kind, opts).Modules {
			l.addCall(dir, m.Dir)
		}
	}
}

// findEntries picks the roots and libraries. Every folder that is not excluded is one of those, or is reached from one.
func (l *layout) findEntries() (entries []Entry) {
	reached, reachedByExcluded := folderSet{}, folderSet{}
	add := func(dir string, r role) {
		if l.finder.excludes(dir) {
			l.calls.addReachable(reachedByExcluded, dir)
			return
		}
		entries = append(entries, l.finder.Folder(dir).entryAs(r))
		l.calls.addReachable(reached, dir)
	}
	for _, dir := range l.dirs {
		if r := l.roleOf(dir, l.isCalled(dir)); r != calledModule {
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
	return entries
}

// findPlaces returns the index of each entry, by its folder.
func (l *layout) findPlaces() map[string]int {
	places := make(map[string]int, len(l.entries))
	for i, e := range l.entries {
		places[e.Dir] = i
	}
	return places
}

// entriesIn returns the entries that are one of some folders, in the layout's order.
func (l *layout) entriesIn(dirs []string) (entries []Entry) {
	var places []int
	for _, dir := range dirs {
		if i, isEntry := l.places()[dir]; isEntry {
			places = append(places, i)
		}
	}
	for _, i := range text.Union(places) {
		entries = append(entries, l.entries[i])
	}
	return entries
}

// entriesReaching returns the entries that are one of the folders, or that call one.
func (l *layout) entriesReaching(dirs []string) []Entry {
	return l.entriesIn(slices.Collect(maps.Keys(l.callers.addReachable(folderSet{}, dirs...))))
}

// holdsCode reports whether a folder is one of the layout's.
func (l *layout) holdsCode(dir string) bool {
	_, found := slices.BinarySearch(l.dirs, dir)
	return found
}

// ownersOf returns the folders that a file is a part of: those whose audit reads it, apart from the callers of a
// module, or else the nearest one above it that holds code. The second kind is for templates and policies, which only a
// plan reads. A folder may come more than once.
func (l *layout) ownersOf(file string) []string {
	files, tests := l.readers()
	dir, dirs := path.Dir(file), slices.Clone(files[file])
	if l.holdsCode(dir) {
		dirs = append(dirs, dir)
	}
	if strings.Contains(path.Base(file), "test.") {
		dirs = append(dirs, tests[dir]...)
	}
	if governed, governs := filename.SettingsScope(file); governs {
		isElsewhere := func(other string) bool { return !workspace.Within(governed, other) }
		dirs = append(dirs, slices.DeleteFunc(slices.Clone(l.dirs), isElsewhere)...)
	}
	if len(dirs) > 0 {
		return dirs
	}
	for above := range workspace.Upward(dir, l.top) {
		if l.holdsCode(above) {
			return []string{above}
		}
	}
	return nil
}

// findReaders returns the folders that read each file through a link, a unit or the pipeline, and those that take
// their tests from each folder.
func (l *layout) findReaders() (files, tests edges) {
	f := l.finder
	files, tests = edges{}, edges{}
	for _, dir := range l.dirs {
		testDir := workspace.Join(dir, cmp.Or(f.settings.Args.TestDir, filename.TestDir))
		tests[testDir] = append(tests[testDir], dir)
		var names []string
		for _, link := range linksIn(f.ws, []string{dir}) {
			names = append(names, f.ws.RealEntry(link))
		}
		if u := f.Folder(dir).unit; u != nil {
			names = append(names, u.Reads...)
		}
		for _, name := range append(names, f.Pipelines.Files(dir)...) {
			files[name] = append(files[name], dir)
		}
	}
	return files, tests
}
