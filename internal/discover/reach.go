package discover

import (
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Leading returns a test for whether a folder is one of some others, or calls one, however indirectly.
func (r *Repository) Leading(dirs []string) func(dir string) bool {
	callers := r.layout().callers.spread(folderSet{}, dirs...)
	return func(dir string) bool { return callers[dir] }
}

// CodeDirs returns the folders that hold code, with the units that stacks would generate.
func (r *Repository) CodeDirs() []string { return r.layout().dirs }

// Reads returns the files that Terragrunt reads for the folder's unit, also for its inputs, and the folders that an
// unknown source may stand for. They may lie anywhere in the repository. Each call works them out again.
func (f *Folder) Reads() []string {
	if f.unit == nil {
		return nil
	}
	if f.unit.Source == nil {
		return f.unit.AllReads()
	}
	return append(f.unit.AllReads(), f.unit.Source.Guesses...)
}

// Refusals returns what Terragrunt refuses in the folder's unit. That can change with no file that it reads, as when a
// dependency is deleted.
func (f *Folder) Refusals() []diag.Diagnostic {
	if f.unit == nil {
		return nil
	}
	return f.unit.Refusals()
}

// LinksTo returns the symbolic links through which one of some files can be reached.
func (r *Repository) LinksTo(files []string) (links []string) {
	ws, holding := r.finder.ws, folderSet{}
	hold := func(file string) {
		for name := range workspace.Upward(file, r.Top) {
			holding[name] = true
		}
	}
	for _, file := range files {
		hold(file)
	}
	// A link to a folder makes further names for the links in that folder, so the search goes on until it finds no
	// more.
	for pending, found := r.links(), true; found; {
		found = false
		pending = slices.DeleteFunc(pending, func(link workspace.Entry) bool {
			next, _ := ws.ReadLink(link.Path)
			if !holding[ws.RealEntry(link)] && !holding[workspace.Join(path.Dir(link.Path), next)] {
				return false
			}
			hold(link.Path)
			links, found = append(links, link.Path), true
			return true
		})
	}
	return links
}

func (r *Repository) links() (links []workspace.Entry) {
	for _, dir := range r.Dirs() {
		listing, _ := r.finder.ws.List(dir)
		for _, entry := range listing {
			if entry.Type&fs.ModeSymlink != 0 {
				links = append(links, entry)
			}
		}
	}
	return links
}

// owners returns the folders that a file is a part of: those whose audit reads it, or else the nearest one above it
// that holds code. The second kind is for templates and policies, which only a plan reads.
func (l *layout) owners(file string) []string {
	if holders := l.holders(file); len(holders) > 0 {
		return holders
	}
	for dir := range workspace.Upward(path.Dir(file), l.top) {
		if _, holdsCode := slices.BinarySearch(l.dirs, dir); holdsCode {
			return []string{dir}
		}
	}
	return nil
}
