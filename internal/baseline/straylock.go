package baseline

import (
	"path"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// hasStrayLock reports whether a new root's lock file is all that speaks for its engine, while the commit speaks for
// the other one.
func (ci *ciEngines) hasStrayLock(r *facts.Root) bool {
	engine, other := r.Engine.Name, r.OtherEngine()
	wasRoot := r.Before != nil && !r.Before.Library
	if wasRoot || r.Engine.Told || !r.Lock.Valid() || len(r.Lock.File.Entries) == 0 || r.Lock.Ignored != nil {
		return false
	}
	isInstalled := len(ci.installsNow.Of(engine)) > 0
	if isInstalled || engine == lockfile.OpenTofu && ci.now.Finder.LeansToTofu(ci.now.Finder.Folder(r.Dir)) {
		return false
	}
	// Where a version file is for the other engine, the nearest roots decide whether that file still counts.
	// Otherwise all the roots do.
	for dir := range workspace.Upward(r.Dir, ci.top) {
		writers := ci.writersBelow(dir)
		if writers[engine] || writers[other] && r.Engine.Disputed {
			return !writers[engine]
		}
	}
	return r.Engine.Disputed || ci.writersBelow(ci.top)[other] || ci.installsNow.OnlyEngine() == other
}

// writersBelow returns the engines that have written the commit's lock files below a folder.
func (ci *ciEngines) writersBelow(top string) map[lockfile.Engine]bool {
	return ci.lockWriters.Get(top, func() map[lockfile.Engine]bool {
		writers, repo := map[lockfile.Engine]bool{}, ci.repoThen()
		for _, dir := range repo.Dirs() {
			if !workspace.Within(top, dir) || !ci.then.Workspace.Has(dir, filename.Lock) {
				continue
			}
			lock := ci.then.Locks.In(dir)
			if lock.File != nil && repo.Ignoring(path.Join(dir, filename.Lock), true) == nil {
				writers[lock.File.Writer] = true
			}
		}
		return writers
	})
}
