package baseline

import (
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// hasStrayLock reports whether a new root's lock file seems to have been written by the wrong engine. That is so if
// nothing but the lock file points to that engine, while other roots, a version file or CI point to the other one.
func (ci *ciEngines) hasStrayLock(r *facts.Root) bool {
	engine, other := r.Engine.Name, r.OtherEngine()
	wasRoot := r.Before != nil && !r.Before.Library
	if wasRoot || r.Engine.Explicit || !r.Lock.Valid() || len(r.Lock.File.Entries) == 0 || r.Lock.Ignored != nil {
		return false
	}
	isInstalled := len(ci.installsNow.Of(engine)) > 0
	if isInstalled || engine == lockfile.OpenTofu && ci.now.Finder.SuggestsTofu(ci.now.Finder.Folder(r.Dir)) {
		return false
	}
	// Where a version file is for the other engine, the nearest roots decide whether that file still counts.
	// Otherwise all the roots do.
	for dir := range workspace.Upward(r.Dir, ci.top) {
		writers := ci.lockWritersBelow(dir)
		if writers[engine] || writers[other] && r.Engine.Disputed {
			return !writers[engine]
		}
	}
	return r.Engine.Disputed || ci.lockWritersBelow(ci.top)[other] || ci.installsNow.OnlyEngine() == other
}

// lockWritersBelow returns the engines that have written the commit's lock files below a folder.
func (ci *ciEngines) lockWritersBelow(top string) map[lockfile.Engine]bool {
	return ci.lockWriters.Get(top, func() map[lockfile.Engine]bool {
		repo := ci.repoThen()
		writers := map[lockfile.Engine]bool{}
		for _, dir := range repo.Dirs() {
			if !workspace.Within(top, dir) || !ci.then.Workspace.Has(dir, filename.Lock) {
				continue
			}
			lock := ci.then.Locks.In(dir)
			if lock.File != nil && !repo.IgnoresLockIn(dir) {
				writers[lock.File.Writer] = true
			}
		}
		return writers
	})
}
