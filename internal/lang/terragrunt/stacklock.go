package terragrunt

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// keptLock returns the lock file in a folder that a stack fills, or "".
// One that git ignores is left from a run on this machine, and CI will not have it.
func (r *Reader) keptLock(top, dir string) string {
	name := path.Join(dir, filename.Lock)
	if !r.tree.Has(dir, filename.Lock) || r.store.Ignores(top, name) && !r.given.Tracked(name) {
		return ""
	}
	target, _ := r.tree.Real(name) // to the engines too, a link that leads nowhere is no lock file
	return target
}

// LockFolder returns where a unit that has no lock file should get one. dirs lists the folders of its repository.
// That is a stack's template, unless the team commits locks where units are generated: a template's lock would replace
// those.
func (u *Unit) LockFolder(dirs func() []string) string {
	r := u.reader
	keeps := func(dir string) bool {
		stack := r.Stack(dir)
		return stack != nil && slices.ContainsFunc(stack.Units, func(other *Unit) bool {
			return other.keptLock != "" && !r.tree.Has(other.Folder(), filename.Lock)
		})
	}
	if u.Folder() != u.Dir && r.keepsStackLocks.Get(u.top, func() bool { return slices.ContainsFunc(dirs(), keeps) }) {
		return u.Dir
	}
	return u.Folder()
}
