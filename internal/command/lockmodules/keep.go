package lockmodules

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// stillInUse returns the old records that may be in use by what this run has not read. read is all the roots that it
// has.
func stillInUse(g *gather.Gatherer, old *gather.ModuleLock, read, users []*facts.Root) *modules.Lock {
	dir := path.Dir(old.Name)
	repo := g.Finder.Repository(dir)
	if old.Content == nil || !repo.Covers(read, dir) || slices.ContainsFunc(users, hidesCalls) ||
		reachesUnread(g, old) {
		return old.Content
	}
	return reachedBy(g, old.Content, repo.Excluded(func(folder string) bool { return workspace.Within(dir, folder) }))
}

// reachesUnread reports whether a module lock may serve roots that are not checked out, or that lie elsewhere and link
// to it.
func reachesUnread(g *gather.Gatherer, lock *gather.ModuleLock) bool {
	dir := path.Dir(lock.Name)
	repo := g.Finder.Repository(dir)
	return isLinkedTo(g, repo, lock) || slices.ContainsFunc(repo.AbsentFiles(), func(file discover.AbsentFile) bool {
		return workspace.Within(dir, file.Name) && path.Base(file.Name) != filename.Lock
	})
}

// reachedBy returns the records that some entries use, or all of them if that is not sure.
// Nothing is downloaded for this: calls are only followed as far as the records go.
func reachedBy(g *gather.Gatherer, lock *modules.Lock, entries []discover.Entry) *modules.Lock {
	kept := new(modules.Lock)
	for _, e := range entries {
		s := g.Setups.Of(e)
		opts := modules.Options{
			Engine:     s.Engine.Name,
			Version:    s.Engine.Version,
			Lock:       lock,
			KeepLocked: true,
			Pipeline:   g.Finder.Pipelines.For(e.Dir),
		}
		r := facts.NewRoot(s, g.Finder.Graph(e.Dir, e.Kind, opts))
		if hidesCalls(r) {
			return lock
		}
		keepRecords(kept, r.Graph)
	}
	return kept
}

func keepRecords(lock *modules.Lock, g *modules.Graph) {
	for _, m := range g.Modules {
		lock.Keep(m.Package)
	}
}

// hidesCalls reports whether a root may make calls that its graph does not show.
// A local module that cannot be seen, as in a git submodule that is not checked out, may make any.
func hidesCalls(r *facts.Root) bool {
	return facts.MayHideCalls(r) || slices.ContainsFunc(r.Graph.Modules, func(m *modules.Module) bool {
		return slices.ContainsFunc(m.Calls, func(call *modules.Call) bool {
			return call.Target == nil && !call.Source.IsRemote()
		})
	})
}

// isLinkedTo reports whether another folder of the repository has the same module lock, through a link.
func isLinkedTo(g *gather.Gatherer, repo *discover.Repository, lock *gather.ModuleLock) bool {
	return slices.ContainsFunc(repo.Dirs(), func(dir string) bool {
		if dir == path.Dir(lock.Name) || !g.Workspace.Has(dir, filename.ModuleLock) {
			return false
		}
		target, _ := g.Workspace.Real(path.Join(dir, filename.ModuleLock))
		return target == lock.Target
	})
}
