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
	repo := b.repoNow()
	c := b.change()
	callsEdited := repo.CallersOf(editedFolders(b.sides, c))
	readsEdited := readersOfChange(b.sides, c)
	isAffected, err := gather.Map(ctx, b.now.Run, "changes", setups, func(s facts.Setup) bool {
		return callsEdited(s.Dir) || readsEdited(s) || b.isRunDifferently(c, s)
	})
	var affected []facts.Setup
	for i, is := range isAffected {
		if is {
			affected = append(affected, setups[i])
		}
	}
	return affected, err
}

// editedFolders returns the folders that have changed in themselves, whatever they call.
// Both sides count, since a deleted module or parent shows only in the commit.
func editedFolders(s *sides, c *change) []string {
	code := s.repoNow().CodeDirs()
	edited := make([]bool, len(code))
	parallel.Each(parallel.Local(), len(code), func(i int) {
		dir := code[i]
		edited[i] = c.touches(dir) || isChangedFromOutside(c, s.now.Finder.Folder(dir), s.then.Finder.Folder(dir))
	})
	dirs := slices.Collect(maps.Keys(c.above))
	for i, dir := range code {
		if edited[i] {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// isChangedFromOutside reports whether a folder whose own files are unchanged is changed by files elsewhere: it calls
// other folders, Terragrunt finds other errors in it, or its unit reads a changed file.
func isChangedFromOutside(c *change, now, then *discover.Folder) bool {
	return !slices.Equal(now.Calls, then.Calls) || !slices.Equal(now.UnitFaults(), then.UnitFaults()) ||
		slices.ContainsFunc(now.Reads(), c.touches) || slices.ContainsFunc(then.Reads(), c.touches)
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
	case slices.ContainsFunc(b.now.Finder.Pipelines.NamedFiles(s.Dir), c.touches) || b.engines.installsDiffer(s.Dir):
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
