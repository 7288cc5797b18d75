package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/download"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// remoteOptions says where a root's remote modules come from.
func (a *auditor) remoteOptions(ctx context.Context, r *facts.Root) modules.Options {
	opts := graphOptions(r.Dir, r.Engine)
	lock, _ := a.moduleLock(r.Dir) // only the base of a change gets this far with a damaged one, which is then empty
	opts.Lock, opts.KeepLocked = lock.Content, a.KeepLocked
	if a.Online != nil {
		opts.Fetch = func(written, version string) modules.Download { return a.fetch(ctx, r.Engine.Name, written, version) }
	}
	return opts
}

func (a *auditor) fetch(ctx context.Context, engine lockfile.Engine, written, version string) modules.Download {
	s, _ := source.Parse(written, engine) // the walk has done so already
	m, err := a.fetcher.Fetch(ctx, engine, s, version)
	switch refusal, refused := errors.AsType[*download.Refusal](err); {
	case errors.Is(err, download.ErrUnsupported):
		return modules.Download{}
	case refused && refusal.OfChecksum:
		return modules.Download{Fault: &modules.Fault{Kind: modules.WrongChecksum, Message: refusal.Message, Hint: refusal.Hint}}
	case refused:
		return modules.Download{Fault: &modules.Fault{Kind: modules.Unavailable, Message: refusal.Message, Hint: refusal.Hint}}
	case err != nil:
		failure := web.Explain(err)
		return modules.Download{Gap: &modules.Gap{Kind: modules.NotFetched, Reason: failure.Reason, Hint: failure.Remedy}}
	}
	return modules.Download{Files: m.Files, Dir: m.Dir, Version: m.Version, Commit: m.Commit, Hash: string(m.Hash)}
}

// ModuleLock is a repository's module lock.
type ModuleLock struct {
	Name    string
	Target  string        // the name with any link followed
	Content *modules.Lock // nil if there is none
	Source  []byte
}

// moduleLock returns the nearest one from dir upwards, or else where one belongs.
func (a *auditor) moduleLock(dir string) (*ModuleLock, error) {
	if a.installedOnly {
		return new(ModuleLock), nil
	}
	top := a.repositoryOf(dir).top
	for dir = range workspace.Upward(dir, top) {
		if a.tree.Has(dir, modules.LockName) {
			break
		}
	}
	return a.moduleLocks.Get(dir, func() (*ModuleLock, error) {
		lock := &ModuleLock{Name: path.Join(dir, modules.LockName)}
		target, _ := a.tree.Real(lock.Name)
		lock.Target = cmp.Or(target, lock.Name)
		shown := workspace.Rel(a.workDir, lock.Name)
		var err error
		if lock.Source, err = a.tree.Read(lock.Name); errors.Is(err, fs.ErrNotExist) {
			return lock, nil
		} else if err != nil {
			return lock, fmt.Errorf("%s: %w", shown, err)
		}
		lock.Content, err = modules.ParseLock(shown, lock.Source)
		return lock, err
	})
}

// ModuleLock returns the one that a root uses.
func (a *Audit) ModuleLock(r *facts.Root) *ModuleLock {
	lock, _ := a.auditor.moduleLock(r.Dir) // a run does not get this far with a damaged one
	return lock
}

// Covers reports whether the run has looked at all the configuration below a folder, whatever paths it was given.
func (a *Audit) Covers(dir string) bool {
	seen := folderSet{}
	for _, r := range a.Roots {
		seen[r.Dir] = true
	}
	repo := a.auditor.repositoryOf(dir)
	missed := func(name string) bool {
		return workspace.Within(dir, name) && !seen[name] && !a.auditor.config.Excludes(name)
	}
	if slices.ContainsFunc(repo.scan().dirs, func(name string) bool { return missed(name) && a.auditor.folder(name).Backend }) {
		return false // without parsing the rest of the repository
	}
	return !slices.ContainsFunc(repo.layout().entries, func(e entry) bool { return missed(e.dir) })
}
