package baseline

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Choose returns the roots and libraries that the options ask for. A path that the change deletes stands for what it
// was a part of. The answer may be empty, since a CI job may pass changed files that belong to no root.
func (b *Base) Choose() ([]discover.Entry, error) { return b.now.Finder.Choose(b.now.Request, b.pick) }

// pick returns the entries that a path stands for in a review. Beside what [discover.Finder.Pick] finds, those are the
// roots that the path was a part of before it was deleted or moved.
func (b *Base) pick(req discover.Request, given string) (discover.Pick, error) {
	p, err := b.now.Finder.Pick(req, given)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, discover.ErrNoFiles):
		if owners, found := b.formerOwners(given); found {
			return discover.Pick{Entries: owners, Name: p.Name, MayBeEmpty: true}, nil
		}
	case err == nil && len(req.Roots) == 0:
		p.Entries = slices.Concat(p.Entries, b.callersOfMoved(p.Name))
		p.MayBeEmpty = !b.now.Workspace.IsDir(p.Name)
	}
	return p, err
}

// formerOwners returns the present roots that a deleted path was a part of.
// found is false if the commit has no such path either.
func (b *Base) formerOwners(given string) (entries []discover.Entry, found bool) {
	name, err := b.then.Workspace.Resolve(given)
	if err != nil {
		return nil, false
	}
	was, err := b.then.Finder.Search(name)
	return b.folders.entriesNow(was), err == nil
}

// callersOfMoved returns the roots that called a module which has moved out of a path, or into it.
// The working tree alone cannot show them, since their calls may now lead nowhere.
func (b *Base) callersOfMoved(name string) []discover.Entry {
	if name == b.top {
		return nil // every root is chosen already
	}
	var gone []string
	for _, dir := range b.folders.emptied() {
		to, moved := b.folders.movedTo()[dir]
		if workspace.Within(name, dir) || moved && (workspace.Within(name, to) || to == path.Dir(name)) {
			gone = append(gone, dir)
		}
	}
	if len(gone) == 0 {
		return nil
	}
	return b.folders.entriesNow(b.repoThen().EntriesReaching(gone))
}
