package discover

import (
	"slices"
)

// Excluded returns the roots and libraries that an audit would have, if the config file did not exclude them.
// keep chooses among the excluded folders before any is parsed.
func (r *Repository) Excluded(keep func(dir string) bool) []Entry {
	f := r.finder
	var entries []Entry
	for _, dir := range slices.DeleteFunc(slices.Clone(r.Dirs()), func(dir string) bool {
		return !f.excludes(dir) || !keep(dir)
	}) {
		if l := r.layout(); f.Folder(dir).HoldsCode() {
			if role := l.roleOf(dir, len(l.callers[dir]) > 0); role != calledModule {
				entries = append(entries, f.Folder(dir).as(role))
			}
		}
	}
	return entries
}
