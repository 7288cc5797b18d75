package baseline

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
)

// Affected returns those of some prepared roots and libraries that the change can affect. It builds no graph unless the
// module lock has changed. It fails only if ctx ends.
func (b *Base) Affected(ctx context.Context, setups []facts.Setup) ([]facts.Setup, error) {
	if b.Unchanged() {
		return nil, nil
	}
	if b.gate.Head.Policy.Differs(&b.gate.Base.Policy) {
		return setups, nil // a policy is a setting of every root
	}
	// Each step costs more than the one before, and looks only at the roots that are left. So the search is cheap
	// where the change reaches far, which is where it saves little.
	repo, c := b.repoNow(), b.change()
	left := withoutCallersOf(repo, setups, editedFolders(repo, c))
	left = withoutCallersOf(repo, left, changedFromOutside(b.sides, c, repo.ReachedFrom(dirsOf(left))))
	readsEdited := readersOfChange(b.sides, c, left)
	isAffected, err := gather.Map(ctx, b.now.Run, "changes", left, func(s facts.Setup) bool {
		return readsEdited(s.Dir) || b.isRunDifferently(c, s)
	})
	unaffected := map[string]bool{}
	for i, is := range isAffected {
		unaffected[left[i].Dir] = !is
	}
	return slices.DeleteFunc(slices.Clone(setups), func(s facts.Setup) bool { return unaffected[s.Dir] }), err
}

func dirsOf(setups []facts.Setup) []string {
	dirs := make([]string, len(setups))
	for i, s := range setups {
		dirs[i] = s.Dir
	}
	return dirs
}

// withoutCallersOf returns the setups whose folders neither are among some others nor call one.
func withoutCallersOf(repo *discover.Repository, setups []facts.Setup, dirs []string) []facts.Setup {
	callers := repo.CallersOf(dirs)
	return slices.DeleteFunc(slices.Clone(setups), func(s facts.Setup) bool { return callers[s.Dir] })
}

// editedFolders returns the folders that differ in themselves, with those that are gone.
func editedFolders(repo *discover.Repository, c *change) []string {
	isUntouched := func(dir string) bool { return !c.Touches(dir) }
	return slices.AppendSeq(slices.DeleteFunc(slices.Clone(repo.CodeDirs()), isUntouched), maps.Keys(c.above))
}

// changedFromOutside returns those of some folders that files elsewhere change: they call other folders, their units
// read a changed file, or Terragrunt finds other errors in them. Both sides count, since a deleted module or parent
// shows only in the commit.
func changedFromOutside(s *sides, c *change, dirs []string) (changed []string) {
	isChanged := make([]bool, len(dirs))
	parallel.Each(parallel.Local(), len(dirs), func(i int) {
		now, then := s.now.Finder.Folder(dirs[i]), s.then.Finder.Folder(dirs[i])
		isChanged[i] = !slices.Equal(now.Calls, then.Calls) || now.ReadsChange(c) ||
			!slices.Equal(now.UnitFaults(), then.UnitFaults()) || then.ReadsChange(c)
	})
	for i, dir := range dirs {
		if isChanged[i] {
			changed = append(changed, dir)
		}
	}
	return changed
}

// isRunDifferently reports whether a root whose own files and modules are unchanged now has other settings, inputs,
// engine or records in the module lock.
func (b *Base) isRunDifferently(c *change, s facts.Setup) bool {
	now, then := b.gate.Head, b.gate.Base
	e, found := b.folders.entryThen(s.Dir)
	switch {
	case !found || e.Library != s.Library:
		return true
	case now.Excludes(s.Dir) != then.Excludes(s.Dir) || !reflect.DeepEqual(now.For(s.Dir), then.For(s.Dir)):
		return true
	case slices.ContainsFunc(b.now.Finder.Pipelines.NamedFiles(s.Dir), c.Touches) || b.engines.installsDiffer(s.Dir):
		return true
	case !c.hasSettings && !c.hasModuleLock:
		return false
	}
	was := b.then.Setups.Of(e)
	hasOtherEngine := requestedEngine(s) != requestedEngine(was) || s.Engine.Pinned != was.Engine.Pinned
	isIgnoredDifferently := (s.Lock.Ignored == nil) != (was.Lock.Ignored == nil)
	if hasOtherEngine || isIgnoredDifferently {
		return true
	}
	was = withEngineOf(was, s)
	return c.hasModuleLock && !slices.Equal(b.now.Graphs.LockedCalls(s), b.then.Graphs.LockedCalls(was))
}

// requestedEngine returns the engine of a root, with the version that its version file asks for.
func requestedEngine(s facts.Setup) string {
	if s.VersionFile == nil {
		return string(s.Engine.Name)
	}
	return string(s.Engine.Name) + " " + s.VersionFile.Value
}
