package discover

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// OrphanLocks returns the lock files below a folder that belong to no root. audited are folders that are known to be
// roots. It leaves out what is excluded, and what git ignores, since init leaves such a file in any module
// where someone tries it.
func (r *Repository) OrphanLocks(below string, audited map[string]bool) []facts.OrphanLock {
	f := r.finder
	dirs := slices.DeleteFunc(slices.Clone(r.scanBelow(below).dirs), func(dir string) bool {
		return audited[dir] || !f.ws.Has(dir, filename.Lock) || f.excludes(dir) || r.IgnoresLockIn(dir)
	})
	if len(dirs) == 0 {
		return nil // without reading the rest of the repository
	}
	claimed := r.layout().claimedLocks()
	var found []facts.OrphanLock
	for _, dir := range dirs {
		if name := path.Join(dir, filename.Lock); !claimed[name] {
			found = append(found, facts.OrphanLock{Name: name, InModule: f.Folder(dir).HoldsCode()})
		}
	}
	return found
}

// claimedLocks returns the lock files that some root reads or may read, and those in folders that the config file
// excludes or gives a role.
func (l *layout) claimedLocks() map[string]bool {
	f := l.finder
	claimed := map[string]bool{}
	claim := func(dir string) {
		claimed[path.Join(dir, filename.Lock)] = true
		claimed[f.LockName(dir)] = true
	}
	for _, e := range l.entries {
		if !e.Library || !(candidate{Folder: e.Folder}).isModuleWithStrayLock() {
			claim(e.Dir)
		}
	}
	for _, dir := range l.dirs {
		if l.uses.guessed[dir] || l.uses.templates[dir] || f.excludes(dir) || f.Folder(dir).statedRole != "" {
			claim(dir)
		}
	}
	return claimed
}
