package gather

import (
	"errors"
	"io/fs"
	"path"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Locks reads each lock file once, however many roots link to it.
type Locks struct {
	tree      *workspace.Tree
	finder    *discover.Finder
	unpatched *Locks // for the tree that this one was patched from, or nil

	byName once.Map[string, facts.Lock]
	usual  once.Map[*discover.Repository, lockfile.Engine]
}

// ofRoot returns the lock of the root in dir, with where it comes from and whether git would keep it.
func (l *Locks) ofRoot(dir string) facts.Lock {
	repo := l.finder.Repository(dir)
	lock := l.In(dir)
	lock.Borrowed = lock.Name != l.finder.OwnLockName(dir)
	committed := path.Join(dir, filename.Lock)
	if lock.Borrowed && workspace.Within(repo.Top, lock.Name) {
		committed = lock.Name
	}
	lock.Ignored = repo.IgnoringPattern(committed, lock.File != nil)
	return lock
}

// writer returns the engine that wrote the lock in dir, or "".
func (l *Locks) writer(dir string) lockfile.Engine {
	if lock := l.In(dir); lock.File != nil {
		return lock.File.Writer
	}
	return ""
}

// usualWriter returns the engine that wrote most of a repository's locks.
func (l *Locks) usualWriter(repo *discover.Repository) lockfile.Engine {
	return l.usual.Get(repo, func() lockfile.Engine {
		votes := map[lockfile.Engine]int{}
		for _, dir := range repo.Dirs() {
			votes[l.writer(dir)]++
		}
		return probe.Majority(votes)
	})
}

// In returns the lock of a folder, whether or not that is a root.
func (l *Locks) In(dir string) facts.Lock {
	name := l.finder.LockName(dir)
	if !l.tree.Has(dir, filename.Lock) && !l.tree.Has(path.Dir(name), path.Base(name)) {
		return facts.Lock{Name: name}
	}
	return l.read(name)
}

// read returns a lock file, which it parses only once. The faults of a private file are given without its text.
func (l *Locks) read(name string) facts.Lock {
	if l.unpatched != nil && l.tree.Unchanged(path.Dir(name)) {
		return l.unpatched.read(name)
	}
	return l.byName.Get(name, func() facts.Lock {
		lock := facts.Lock{Name: name}
		src, err := l.tree.Read(name)
		switch {
		case errors.Is(err, fs.ErrNotExist): // to the engines too, a link that leads nowhere is no lock file
		case err != nil:
			lock.File, lock.Faults = new(lockfile.File), lockFaults(syntax.Unreadable(name, err))
		default:
			lock = parseLock(name, src)
		}
		if len(lock.Faults) > 0 && l.finder.IsPrivate(name) {
			lock.Faults = []lockfile.Fault{{Pos: lock.Faults[0].Pos, Message: diag.Withheld, Hint: diag.WithheldHint}}
			lock.File = new(lockfile.File)
			lock.Salvageable = false
		}
		return lock
	})
}

// parseLock parses a lock file, and finds out whether fix could get past its faults.
func parseLock(name string, src []byte) facts.Lock {
	lock := facts.Lock{Name: name}
	lock.File, lock.Faults = lockfile.Parse(name, src)
	if len(lock.Faults) == 0 {
		// The engines would read it, but without some of its entries.
		if muted := syntax.SwallowedByComment(name, src); muted != nil {
			lock.Faults = lockFaults(*muted)
		}
	}
	if len(lock.Faults) > 0 {
		_, fault := lockfile.Salvage(name, src, lockfile.Terraform)
		lock.Salvageable = fault == nil
	}
	return lock
}

// lockFaults returns a diagnostic in the form that package lockfile gives its own errors.
func lockFaults(d diag.Diagnostic) []lockfile.Fault {
	return []lockfile.Fault{{Pos: d.Pos.Begin(), Message: d.Message, Hint: d.Hint}}
}

// lockFromSource returns the lock of a Terragrunt unit that has no lock file of its own. Such a unit gets the one that
// comes with its source, if there is one.
func lockFromSource(t *workspace.Tree, lock facts.Lock, from modules.SourceLock) facts.Lock {
	lock.Unseen = from.Unsure
	if from.Name == "" {
		return lock
	}
	src, err := t.Read(from.Name)
	lock.Unseen = err != nil
	if lock.Unseen {
		return lock
	}
	lock.File, lock.Faults = lockfile.Parse(from.Name, src)
	lock.Borrowed = true
	lock.Ignored = nil
	// The user cannot open a downloaded file, so findings about it point at the line that brings it in.
	for i := range lock.Faults {
		lock.Faults[i].Pos, lock.Faults[i].End = from.Pos.Begin(), from.Pos.End()
	}
	for i := range lock.File.Entries {
		facts.SetPositions(&lock.File.Entries[i], from.Pos)
	}
	return lock
}
