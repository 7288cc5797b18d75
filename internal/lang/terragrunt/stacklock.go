package terragrunt

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// committedLock returns the lock file in a folder that a stack fills, or "". One that git ignores does not count: it is
// left from a run on this machine, and CI will not have it.
func (r *Reader) committedLock(top, dir string) string {
	name := path.Join(dir, filename.Lock)
	if !r.tree.Has(dir, filename.Lock) || r.store.Ignores(top, name) && !r.given.Tracked(name) {
		return ""
	}
	target, _ := r.tree.Real(name) // to the engines too, a link that leads nowhere is no lock file
	return target
}

// LockFolder returns where a unit that has no lock file should get one. dirs lists the folders of its repository.
// For a stack's unit that is its template, unless the team commits locks in the folders that stacks generate, because
// a template's lock would replace those.
func (u *Unit) LockFolder(dirs func() []string) string {
	r := u.file.reader
	anyCommitsLocks := func() bool { return slices.ContainsFunc(dirs(), r.stackCommitsLocks) }
	if u.Folder() != u.Dir && r.commitsStackLocks.Get(u.file.opts.Top, anyCommitsLocks) {
		return u.Dir
	}
	return u.Folder()
}

// stackCommitsLocks reports whether dir has a stack with a unit whose lock file is committed where it is generated.
func (r *Reader) stackCommitsLocks(dir string) bool {
	stack := r.Stack(dir)
	return stack != nil && slices.ContainsFunc(stack.Units, func(u *Unit) bool {
		return u.committedLock != "" && !r.tree.Has(u.Folder(), filename.Lock)
	})
}
