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

// recordsToKeep returns the old records that a root may use which this run has not read in full. That is all of them,
// unless the only such roots are those that the config file excludes. read is all the roots of this run, and users is
// those of them that use this module lock.
func recordsToKeep(g *gather.Gatherer, old *gather.ModuleLock, read, users []*facts.Root) *modules.Lock {
	if old.Content == nil {
		return nil
	}
	dir := path.Dir(old.Name)
	repo := g.Finder.Repository(dir)
	if !repo.IsCoveredBy(read, dir) || slices.ContainsFunc(users, mayHaveUnseenCalls) || mayServeUnreadRoots(g, old) {
		return old.Content
	}
	excluded := repo.Excluded(func(folder string) bool { return workspace.Within(dir, folder) })
	return recordsUsedBy(g, old.Content, excluded)
}

// mayServeUnreadRoots reports whether a module lock may serve roots that are not checked out, or that lie elsewhere and
// link to it.
func mayServeUnreadRoots(g *gather.Gatherer, lock *gather.ModuleLock) bool {
	dir := path.Dir(lock.Name)
	repo := g.Finder.Repository(dir)
	mayMakeCalls := func(file discover.AbsentFile) bool {
		return workspace.Within(dir, file.Name) && path.Base(file.Name) != filename.Lock
	}
	return isLinkedTo(g, repo, lock) || slices.ContainsFunc(repo.AbsentFiles(), mayMakeCalls)
}

// recordsUsedBy returns the records that some roots and libraries use, or the whole lock if that is not sure. Nothing
// is downloaded for this: calls are only followed as far as the records go.
func recordsUsedBy(g *gather.Gatherer, lock *modules.Lock, entries []discover.Entry) *modules.Lock {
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
		if mayHaveUnseenCalls(r) {
			return lock
		}
		for _, m := range r.Graph.Modules {
			kept.Keep(m.Package)
		}
	}
	return kept
}

// mayHaveUnseenCalls reports whether a root may make calls that its graph does not show.
// A local module that cannot be seen, as in a git submodule that is not checked out, may make any.
func mayHaveUnseenCalls(r *facts.Root) bool {
	isUnseenLocal := func(call *modules.Call) bool { return call.Target == nil && !call.Source.IsRemote() }
	callsUnseenLocal := func(m *modules.Module) bool { return slices.ContainsFunc(m.Calls, isUnseenLocal) }
	return facts.MayHideCalls(r) || slices.ContainsFunc(r.Graph.Modules, callsUnseenLocal)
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
