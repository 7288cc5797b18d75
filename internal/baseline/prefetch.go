package baseline

import (
	"context"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/probe"
)

// maxPrefetched is the most edited folders that are worth fetching for early, since their graphs are built twice.
const maxPrefetched = 32

// Prefetch starts asking the engine and the registries about the roots that the change edits, while the search for its
// other roots goes on. It only fills the caches that the audit reads later, and gains nothing offline.
// The caller must call stop after the audit.
func (b *Base) Prefetch(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var fetching parallel.Group
	fetching.Go(func() {
		setups := b.now.Setups.All(b.editedRoots())
		representatives := probe.Representatives(setups)
		parallel.Each(parallel.Remote, len(setups), func(i int) {
			if ctx.Err() != nil {
				return
			}
			r := b.now.Graphs.ProbeAndRead(ctx, setups[i], representatives[i], b.now.Engines.Probe)
			b.lookUp(ctx, b.compare(ctx, r), TouchedEntries)
		})
	})
	return func() {
		cancel()
		fetching.Wait()
	}
}

// editedRoots returns the folders with an edited file that are roots whatever calls them. It returns none unless the
// whole repository is audited, since only then is each of them sure to be among the audited roots.
func (b *Base) editedRoots() (roots []discover.Entry) {
	dirs := make([]string, len(b.rewind.changed))
	for i, name := range b.rewind.changed {
		dirs[i] = path.Dir(name)
	}
	dirs = text.Distinct(dirs)
	if len(dirs) > maxPrefetched || !b.now.Scope.IsWholeRepository() {
		return nil
	}
	for _, dir := range dirs {
		_, searched := slices.BinarySearch(b.repoNow().Dirs(), dir)
		if !searched || b.keeper.excludes(dir) {
			continue
		}
		if e, isCertain := b.now.Finder.Folder(dir).CertainRoot(); isCertain {
			roots = append(roots, e)
		}
	}
	return roots
}
