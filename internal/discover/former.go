package discover

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// MayBeRoot reports false for a folder that is no root whatever calls it. For any other, only the whole layout can
// tell.
func (f *Folder) MayBeRoot() bool {
	return f.HoldsCode() && (f.Backend || f.locked || f.Providers || f.unit != nil || f.told != "")
}

// HasRoot reports whether discovery takes a folder for a root.
func (r *Repository) HasRoot(dir string) bool { return r.roots()[dir] }

func (r *Repository) listRoots() folderSet {
	roots := folderSet{}
	for _, e := range r.Entries() {
		roots[e.Dir] = !e.Library
	}
	return roots
}

// HandsOver reports whether a folder has left its lock file to other roots:
// it has none and they call or include it, or it is a template, whose lock file they get.
func (r *Repository) HandsOver(dir string) bool {
	locked := r.finder.ws.Has(dir, filename.Lock)
	if locked && r.finder.unitAt(dir) == nil {
		return false // without reading the folder, or the rest of the repository
	}
	l := r.layout()
	if locked || l.templates[dir] {
		return l.templates[dir]
	}
	return l.included[dir] ||
		len(l.callers[dir]) > 0 && slices.ContainsFunc(l.reaching([]string{dir}), func(e Entry) bool {
			return !e.Library && e.Dir != dir
		})
}
