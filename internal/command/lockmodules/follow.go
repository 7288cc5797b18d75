package lockmodules

import (
	"bytes"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/modules"
)

// Follow returns the edits that keep module locks true to some roots whose calls have been changed. It starts no module
// lock.
//
// A call that has a record keeps it, so that a module which has changed on the side is still reported.
// The exceptions are the calls for which renewed holds, which may be nil.
func Follow(
	g *gather.Gatherer, roots []*facts.Root, renewed func(*facts.Root, *modules.Call) bool,
) ([]safewrite.Edit, error) {
	var edits []safewrite.Edit
	locks, users := byModuleLock(g, roots)
	for _, old := range locks {
		if old.Content == nil {
			continue
		}
		lock := withNewRecords(old.Content, users[old], renewed)
		if bytes.Equal(lock.Bytes(), old.Content.Bytes()) {
			continue
		}
		if dir := path.Dir(old.Name); !reachesUnread(g, old) {
			repo := g.Finder.Repository(dir)
			lock = reachedBy(g, lock, slices.Concat(repo.Entries(), repo.Excluded(func(string) bool { return true })))
		}
		if err := edit.Repositories(g.Workspace, g.Request).Admit(g.Workspace, old.Target); err != nil {
			return nil, unwritten(g.Workspace.Show(old.Name), err)
		}
		edits = append(edits, safewrite.Edit{
			Path: g.Workspace.Disk.Path(old.Target),
			Old:  old.Source,
			New:  syntax.InLineEndsOf(old.Source, lock.Bytes()),
		})
	}
	return edits, nil
}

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
