package lockmodules

import (
	"bytes"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/modules"
)

// Follow returns the edits that bring existing module locks up to date with some roots whose calls have been changed.
// It creates no module lock.
//
// A call that has a record keeps it, so that a module whose content has changed meanwhile is still reported.
// The exceptions are the calls for which renewed returns true. renewed may be nil.
func Follow(
	g *gather.Gatherer, roots []*facts.Root, renewed func(*facts.Root, *modules.Call) bool,
) ([]safewrite.Edit, error) {
	var edits []safewrite.Edit
	locks, users := byModuleLock(g, roots)
	for _, old := range locks {
		// A move to the other engine is left to lock-modules, which keeps the recorded versions.
		hasMoved := func(r *facts.Root) bool { return old.Content.IsForOtherEngine(r.Engine.Name) }
		if old.Content == nil || slices.ContainsFunc(users[old], hasMoved) {
			continue
		}
		lock := withNewRecords(old.Content, users[old], renewed)
		if bytes.Equal(lock.Bytes(), old.Content.Bytes()) {
			continue
		}
		if !mayServeUnreadRoots(g, old) {
			repo := g.Finder.Repository(path.Dir(old.Name))
			excluded := repo.Excluded(func(string) bool { return true })
			lock = recordsUsedBy(g, lock, slices.Concat(repo.Entries(), excluded))
		}
		e, err := planEdit(g, old, lock)
		if err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	return edits, nil
}

// withNewRecords returns the old records, with one added for each call of the roots that has none, and a new one for
// each call that is renewed.
func withNewRecords(
	old *modules.Lock, roots []*facts.Root, renewed func(*facts.Root, *modules.Call) bool,
) *modules.Lock {
	lock, fresh := new(modules.Lock), new(modules.Lock)
	for _, r := range roots {
		fresh.Record(r.Graph)
	}
	for _, r := range roots {
		for _, call := range r.Calls {
			record := fresh.Find(r.Engine.Name, call.Call)
			if record != nil && renewed != nil && renewed(r, call.Call) {
				lock.Keep(record)
			}
		}
	}
	lock.Fill(old)
	lock.Fill(fresh)
	return lock
}
