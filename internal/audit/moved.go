package audit

import (
	"cmp"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/moves"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// follow returns the present roots that a path was a part of. found is false if the base has no such path either.
func (b *base) follow(given string) (entries []entry, found bool) {
	name, err := b.resolve(given)
	if err != nil {
		return nil, false
	}
	was, err := b.search(name)
	return b.present(was), err == nil
}

// stranded returns the roots that called a module which has left a folder, or has come to it. No call may lead there now.
func (b *base) stranded(name string) []entry {
	if name == b.top {
		return nil // all are chosen
	}
	gone := slices.DeleteFunc(b.gone(), func(dir string) bool {
		to, moved := b.moves()[dir]
		return !workspace.Within(name, dir) && (!moved || !workspace.Within(name, to) && to != path.Dir(name))
	})
	if len(gone) == 0 {
		return nil
	}
	return b.present(b.repositoryOf(b.top).layout().reaching(gone))
}

// present returns what has become of some entries of the base.
func (b *base) present(was []entry) []entry {
	dirs := folderSet{}
	for _, e := range was {
		dirs[cmp.Or(b.moves()[e.dir], e.dir)] = true
	}
	return slices.DeleteFunc(slices.Clone(b.now.repositoryOf(b.top).layout().entries), func(e entry) bool { return !dirs[e.dir] })
}

// gone returns the folders that have lost their configuration.
func (b *base) gone() (dirs []string) {
	for _, name := range b.restored {
		if dir := path.Dir(name); b.folder(dir).holdsCode() && !b.now.folder(dir).holdsCode() {
			dirs = append(dirs, dir)
		}
	}
	return text.Distinct(dirs)
}

// findMoves pairs the folders that are gone with those that have gained a configuration.
func (b *base) findMoves() map[string]string {
	gone := b.gone()
	if len(gone) == 0 {
		return nil
	}
	var arrived []string
	for _, dir := range b.now.repositoryOf(b.top).scan().dirs {
		if b.Touches(dir) && b.now.folder(dir).holdsCode() && !b.folder(dir).holdsCode() {
			arrived = append(arrived, dir)
		}
	}
	return moves.Find(b.tree, gone, b.now.tree, arrived)
}
