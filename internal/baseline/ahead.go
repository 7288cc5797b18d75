package baseline

import (
	"context"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// maxAhead is the most edited folders that are worth a look ahead, since their graphs are built twice.
const maxAhead = 32

// LookAhead asks the engine and the registries about the roots that the change edits, while the search for its other
// roots goes on. It leaves nothing behind but the answers, which the audit would have had to wait for. The caller must
// call stop after the audit.
func (b *Base) LookAhead(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	ahead := *b
	ahead.now, ahead.then = b.now.Quiet(), b.then.Quiet()
	var looking parallel.Group
	looking.Go(func() {
		if roots, err := ahead.now.Roots(ctx, b.editedRoots); err == nil && ahead.Attach(ctx, roots) == nil {
			_ = ahead.LookUp(ctx, roots, TouchedEntries) // the audit meets any failure again
		}
	})
	return func() {
		cancel()
		looking.Wait()
	}
}

// editedRoots returns the folders with an edited file that are roots whatever calls them, where the whole repository is
// audited.
func (b *Base) editedRoots() (roots []discover.Entry, _ error) {
	dirs := make([]string, len(b.rewind.changed))
	for i, name := range b.rewind.changed {
		dirs[i] = path.Dir(name)
	}
	dirs = text.Distinct(dirs)
	if len(dirs) > maxAhead || !b.now.SearchesAll() {
		return nil, nil
	}
	for _, dir := range dirs {
		if _, searched := slices.BinarySearch(b.now.Finder.Repository(b.top).Dirs(), dir); searched &&
			!b.excludes(dir) {
			if e, plain := b.now.Finder.Folder(dir).PlainRoot(); plain {
				roots = append(roots, e)
			}
		}
	}
	return roots, nil
}
