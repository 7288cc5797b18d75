package baseline

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Choose returns the roots and libraries that the options ask for. A path that the change deletes stands for what it
// was a part of. The answer may be empty, since a CI job passes every changed file, whether or not it belongs to a
// root.
func (b *Base) Choose() ([]discover.Entry, error) { return b.now.Finder.Choose(b.now.Request, b.pick) }

func (b *Base) pick(req discover.Request, given string) (discover.Pick, error) {
	p, err := b.now.Finder.Pick(req, given)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, discover.ErrNoFiles):
		if followed, known := b.follow(given); known {
			return discover.Pick{Entries: followed, Name: p.Name, MayBeEmpty: true}, nil
		}
	case err == nil && len(req.Roots) == 0:
		p.Entries, p.MayBeEmpty = slices.Concat(p.Entries, b.stranded(p.Name)), !b.now.Workspace.IsDir(p.Name)
	}
	return p, err
}

// follow returns the present roots that a path was a part of. found is false if the commit has no such path either.
func (b *Base) follow(given string) (entries []discover.Entry, found bool) {
	name, err := b.then.Workspace.Resolve(given)
	if err != nil {
		return nil, false
	}
	was, err := b.then.Finder.Search(name)
	return b.present(was), err == nil
}

// stranded returns the roots that called a module which has moved out of a path, or into it.
// The working tree alone cannot show them, since their calls may now lead nowhere.
func (b *Base) stranded(name string) []discover.Entry {
	if name == b.top {
		return nil // every root is chosen already
	}
	gone := slices.DeleteFunc(b.gone(), func(dir string) bool {
		to, moved := b.moves()[dir]
		return !workspace.Within(name, dir) && (!moved || !workspace.Within(name, to) && to != path.Dir(name))
	})
	if len(gone) == 0 {
		return nil
	}
	return b.present(b.then.Finder.Repository(b.top).Reaching(gone))
}

// present returns what has become of some entries of the commit.
func (b *Base) present(was []discover.Entry) []discover.Entry {
	dirs := map[string]bool{}
	for _, e := range was {
		dirs[cmp.Or(b.moves()[e.Dir], e.Dir)] = true
	}
	return slices.DeleteFunc(slices.Clone(b.now.Finder.Repository(b.top).Entries()),
		func(e discover.Entry) bool { return !dirs[e.Dir] })
}

// gone returns the folders that have lost their configuration.
func (b *Base) gone() (dirs []string) {
	for _, name := range b.rewind.restored {
		if dir := path.Dir(name); b.then.Finder.Folder(dir).HoldsCode() && !b.unheld.Folder(dir).HoldsCode() {
			dirs = append(dirs, dir)
		}
	}
	return text.Distinct(dirs)
}

// findMoves pairs the folders that have lost their configuration with those that have gained one.
func (b *Base) findMoves() map[string]string {
	gone := b.gone()
	if len(gone) == 0 {
		return nil
	}
	var arrived []string
	for _, dir := range b.unheld.Repository(b.top).Dirs() {
		if b.rewind.Touches(dir) && b.unheld.Folder(dir).HoldsCode() && !b.then.Finder.Folder(dir).HoldsCode() {
			arrived = append(arrived, dir)
		}
	}
	return pairUp(b.then.Workspace.Tree, gone, b.now.Workspace.Tree, arrived)
}
