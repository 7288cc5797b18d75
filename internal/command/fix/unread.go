package fix

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/checkout"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const checkOut = "check it out, with git sparse-checkout add"

// unread is the part of a repository that a run does not read, since it is excluded, not checked out, or taken for no root.
type unread struct {
	absent   map[string]bool     // the files that are not checked out
	lacks    map[string]string   // one such file of code in each folder that has any
	links    map[string]string   // a folder whose lock file is an absent link, by where that leads, or by "" if it is not known
	excluded map[string][]string // the excluded roots, by their lock file
	others   map[string][]string // likewise, the folders with a backend that only link to a lock file, whether or not they count as roots
}

// unreadAround returns what is not read of the repository that holds a root.
func (p *planner) unreadAround(ctx context.Context, r *facts.Root) *unread {
	finder := p.gatherer.Finder
	repo := finder.Repository(r.Dir)
	return p.unread.Get(repo, func() *unread {
		u := &unread{map[string]bool{}, map[string]string{}, map[string]string{}, map[string][]string{}, map[string][]string{}}
		for _, file := range repo.AbsentFiles() {
			u.add(file)
		}
		for _, e := range repo.Excluded(func(dir string) bool { return p.locks[finder.LockName(dir)] != nil }) {
			if lock := finder.LockName(e.Dir); !e.Library {
				u.excluded[lock] = append(u.excluded[lock], e.Dir)
			}
		}
		for _, dir := range repo.Dirs() {
			if lock := finder.LockName(dir); p.locks[lock] != nil && path.Dir(lock) != dir && finder.Folder(dir).Backend {
				u.others[lock] = append(u.others[lock], dir)
			}
		}
		return u
	})
}

func (u *unread) add(file checkout.AbsentFile) {
	u.absent[file.Name] = true
	switch {
	case path.Base(file.Name) == filename.Lock && file.Link:
		u.links[file.Target] = path.Dir(file.Name)
	case filename.IsCode(file.Name) || filename.Of(file.Name).Kind == filename.Test:
		u.lacks[path.Dir(file.Name)] = file.Name
	}
}

// fileOf returns a file of a root's own modules or tests that is not checked out, or "".
func (u *unread) fileOf(r *facts.Root) string {
	file := u.lacks[path.Join(r.Dir, filename.TestDir)]
	for _, m := range r.Graph.Modules {
		file = cmp.Or(file, u.lacks[m.Dir])
	}
	return file
}

// sharers returns a doubt for each unread root that uses a job's lock file.
func (u *unread) sharers(j *job) (doubts []doubt) {
	add := func(remedy, reason, dir string) {
		if !slices.ContainsFunc(j.roots, func(r *facts.Root) bool { return r.Dir == dir }) {
			reason = fmt.Sprintf(reason, j.gatherer.Workspace.Show(dir))
			doubts = append(doubts, doubt{reason: reason, remedy: remedy, unknown: true, fails: !j.roots[0].Lock.Valid()})
		}
	}
	for _, dir := range u.excluded[j.name()] {
		add(unshare+", or stop excluding that one", "the lock is shared with %s, which the config file excludes", dir)
	}
	for _, dir := range u.others[j.name()] {
		add(unshare+`, or give that folder role = "root"`, "the lock is shared with %s, which has a backend and is not audited as a root", dir)
	}
	for _, target := range slices.Sorted(maps.Keys(u.links)) {
		dir := u.links[target]
		if resolved, _ := j.gatherer.Workspace.Real(target); target == "" {
			add(checkOut, "the lock may be shared with %s, which is not checked out", dir)
		} else if cmp.Or(resolved, target) == j.name() {
			add(checkOut, "the lock is shared with %s, which is not checked out", dir)
		}
	}
	if dir := u.unitWithoutLock(); dir != "" && slices.ContainsFunc(j.roots, func(r *facts.Root) bool { return r.Lock.Borrowed }) {
		add(checkOut, "the lock comes with a module, and may be shared with the unit %s, which is not checked out", dir)
	}
	if dir := path.Dir(j.name()); u.lacks[dir] != "" { // in a cone, a folder has all its files or none, but other patterns can split it
		add(checkOut, "the lock lies in %s, whose files are not all checked out", dir)
	}
	return doubts
}

// unitWithoutLock returns a Terragrunt unit that is not checked out, and that would take the lock file of its source, or "".
func (u *unread) unitWithoutLock() (first string) {
	for file := range u.absent {
		dir := path.Dir(file)
		if path.Base(file) == filename.Unit && !u.absent[path.Join(dir, filename.Lock)] && (first == "" || dir < first) {
			first = dir
		}
	}
	return first
}
