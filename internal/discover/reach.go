package discover

import (
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// EntriesIn returns the roots and libraries that are one of the folders.
func (r *Repository) EntriesIn(dirs []string) []Entry { return r.layout().entriesIn(dirs) }

// EntriesReaching returns the roots and libraries that are one of the folders, or that call one.
func (r *Repository) EntriesReaching(dirs []string) []Entry { return r.layout().entriesReaching(dirs) }

// CallersOf returns the set of some folders and of all that call one, however indirectly.
func (r *Repository) CallersOf(dirs []string) map[string]bool {
	return r.layout().callers.addReachable(folderSet{}, dirs...)
}

// ReachedFrom returns those of [Repository.CodeDirs] that are among some folders, or that one of them calls, however
// indirectly.
func (r *Repository) ReachedFrom(dirs []string) []string {
	reached := r.layout().calls.addReachable(folderSet{}, dirs...)
	return slices.DeleteFunc(slices.Clone(r.CodeDirs()), func(dir string) bool { return !reached[dir] })
}

// ReadersOf returns a test for whether the folder of an entry may read one of some files. It errs towards yes.
// It reads the whole repository, unless all the files are lock files.
func (r *Repository) ReadersOf(files []string) func(dir string) bool {
	f := r.finder
	edited := folderSet{}
	for _, file := range files {
		edited[file] = true
	}
	others := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return path.Base(file) == filename.Lock })
	if len(others) == 0 {
		return func(dir string) bool { return edited[f.LockName(dir)] }
	}
	var dirs, governed []string
	for _, file := range append(others, r.LinksTo(others)...) {
		edited[file] = true
		dirs = append(dirs, path.Dir(file))
		if filename.Of(file).Kind == filename.Test {
			dirs = append(dirs, path.Dir(path.Dir(file)))
		}
		if dir, governs := filename.SettingsScope(file); governs {
			governed = append(governed, dir)
		}
	}
	isEdited := func(file string) bool { return edited[file] }
	callers := r.CallersOf(dirs)
	callsEdited := func(dir string) bool { return callers[dir] }
	for _, dir := range r.CodeDirs() {
		u := f.Folder(dir).unit
		unitReads := u != nil && slices.ContainsFunc(u.Reads, isEdited)
		unitMayCopy := u != nil && u.Source != nil && slices.ContainsFunc(u.Source.Guesses, callsEdited)
		if unitReads || unitMayCopy || slices.ContainsFunc(f.Pipelines.Files(dir), isEdited) {
			dirs = append(dirs, dir)
		}
	}
	callsReader := r.CallersOf(dirs)
	return func(dir string) bool {
		isGoverned := slices.ContainsFunc(governed, func(above string) bool { return workspace.Within(above, dir) })
		return callsReader[dir] || isGoverned || edited[f.LockName(dir)] || f.Folder(dir).Computed && !r.HasRoot(dir)
	}
}

// LinksTo returns the symbolic links through which one of some files can be reached.
func (r *Repository) LinksTo(files []string) (links []string) {
	ws := r.finder.ws
	targets := folderSet{} // the files and the links found so far, with the folders above them
	addTarget := func(file string) {
		for name := range workspace.Upward(file, r.Top) {
			targets[name] = true
		}
	}
	for _, file := range files {
		addTarget(file)
	}
	leadsToTarget := func(link workspace.Entry) bool {
		next, _ := ws.ReadLink(link.Path)
		return targets[ws.RealEntry(link)] || targets[workspace.Join(path.Dir(link.Path), next)]
	}
	// A link to a folder makes further names for the links in that folder, so the search repeats until it finds none.
	pending := linksIn(ws, r.Dirs())
	for {
		var others []workspace.Entry
		for _, link := range pending {
			if !leadsToTarget(link) {
				others = append(others, link)
				continue
			}
			addTarget(link.Path)
			links = append(links, link.Path)
		}
		if len(others) == len(pending) {
			return links
		}
		pending = others
	}
}

// linksIn returns the symbolic links that lie directly in some folders.
func linksIn(ws *workspace.Workspace, dirs []string) (links []workspace.Entry) {
	for _, dir := range dirs {
		listing, _ := ws.List(dir)
		for _, entry := range listing {
			if entry.Type&fs.ModeSymlink != 0 {
				links = append(links, entry)
			}
		}
	}
	return links
}
