package audit

import (
	"errors"
	"go/token"
	"io/fs"
	"path"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/parsed"
	"github.com/lockaudit/lockaudit/lockfile"
)

// lockName returns the file that holds dir's lock, or that would.
func (a *auditor) lockName(dir string) string {
	if u := a.unitAt(dir); u != nil {
		return a.unitLock(u)
	}
	return a.ownLockName(dir)
}

// ownLockName follows a link, which may lead to a file that is not there yet.
func (a *auditor) ownLockName(dir string) string {
	name := path.Join(dir, lockfile.Name)
	if !a.tree.Has(dir, lockfile.Name) {
		return name
	}
	if target, err := a.tree.Real(name); err == nil {
		return target
	}
	link, _ := a.tree.ReadLink(name)
	if folder, err := a.tree.Real(path.Dir(workspace.Join(dir, link))); err == nil && link != "" {
		return path.Join(folder, path.Base(workspace.Join(dir, link)))
	}
	return name
}

// lock reads the lock in dir. Roots that link to one file share its parse.
func (a *auditor) lock(dir string) facts.Lock {
	name := a.lockName(dir)
	if !a.tree.Has(dir, lockfile.Name) && !a.tree.Has(path.Dir(name), path.Base(name)) {
		return facts.Lock{Name: name}
	}
	if a.other != nil && a.tree.Unchanged(dir) && a.unitAt(dir) == nil {
		return a.other.lock(dir)
	}
	return a.locks.Get(name, func() facts.Lock {
		lock := facts.Lock{Name: name}
		switch src, err := a.tree.Read(name); {
		case errors.Is(err, fs.ErrNotExist): // a link that leads nowhere is no lock to the engines either
		case err != nil:
			lock.File = new(lockfile.File)
			lock.Faults = []lockfile.Fault{lockfile.Fault(syntax.Unreadable(name, err))}
		default:
			packed := a.tree.Parsed.Get("lock", src, func() parsed.Facts { return parsed.Encode(parseLock(src), codeLock) })
			lock = *parsed.Decode(packed, name, codeLock)
			lock.Name = name
		}
		return lock
	})
}

func parseLock(src []byte) *facts.Lock {
	lock := new(facts.Lock)
	if lock.File, lock.Faults = lockfile.Parse(lockfile.Name, src); len(lock.Faults) > 0 {
		_, fault := lockfile.Salvage(lockfile.Name, src, lockfile.Terraform)
		lock.Salvageable = fault == nil
	}
	return lock
}

func codeLock(c *parsed.Coder, lock *facts.Lock) {
	parsed.Flags(c, &lock.Salvageable)
	parsed.List(c, &lock.Faults, func(c *parsed.Coder, f *lockfile.Fault) {
		parsed.Position(c, &f.Pos)
		parsed.Text(c, &f.Message)
		parsed.Text(c, &f.Hint)
	})
	parsed.Optional(c, &lock.File, func(c *parsed.Coder, f *lockfile.File) {
		parsed.Text(c, &f.Writer)
		parsed.List(c, &f.Entries, codeEntry)
	})
}

func codeEntry(c *parsed.Coder, e *lockfile.Entry) {
	for _, s := range []*string{&e.Provider.Host, &e.Provider.Namespace, &e.Provider.Type, &e.Constraints} {
		parsed.Text(c, s)
	}
	for _, n := range []*uint64{&e.Version.Major, &e.Version.Minor, &e.Version.Patch} {
		parsed.Number(c, n)
	}
	parsed.Text(c, &e.Version.Prerelease)
	parsed.Text(c, &e.Version.Metadata)
	parsed.List(c, &e.Hashes, parsed.Text)
	for _, pos := range []*token.Position{&e.Pos, &e.VersionPos, &e.ConstraintsPos, &e.HashesPos} {
		parsed.Position(c, pos)
	}
}
