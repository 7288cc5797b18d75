package discover

import (
	"cmp"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// LockName returns the file that holds the lock of the root in dir, or that would hold it.
func (f *Finder) LockName(dir string) string {
	u := f.Unit(dir)
	if u == nil {
		return f.OwnLockName(dir)
	}
	return cmp.Or(localLock(u), f.OwnLockName(u.LockFolder(f.Repository(dir).Dirs)))
}

// OwnLockName returns the lock file in dir itself. It follows links, which may lead to a file that is not there yet.
func (f *Finder) OwnLockName(dir string) string {
	name := path.Join(dir, filename.Lock)
	if !f.ws.Has(dir, filename.Lock) {
		return name
	}
	if target, err := f.ws.Real(name); err == nil {
		return target
	}
	return f.ws.Destination(name)
}

// WithLockSharers returns some entries together with every other root that uses one of their lock files.
func (f *Finder) WithLockSharers(chosen []Entry) []Entry {
	locks, dirs, repos := map[string]bool{}, folderSet{}, map[*Repository]bool{}
	for _, e := range chosen {
		locks[f.LockName(e.Dir)] = true
		dirs[e.Dir] = true
		repos[f.Repository(e.Dir)] = true
	}
	shares := func(dir string) bool { return !dirs[dir] && locks[f.LockName(dir)] }
	all := slices.Clone(chosen)
	for repo := range repos {
		if !slices.ContainsFunc(repo.Dirs(), shares) {
			continue // most repositories share no lock, and the listings alone show that
		}
		for _, e := range repo.Entries() {
			if !e.Library && shares(e.Dir) {
				all = append(all, e)
			}
		}
	}
	return inOrder(f.ws, all)
}
