package mirror

import (
	"errors"
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// releasesToKeep returns the releases in any lock file of the repositories, even that of an excluded root.
// It fails unless the run has seen every root, and every entry of theirs.
func (l *locks) releasesToKeep() (map[registry.Version]bool, error) {
	switch {
	case len(l.unread) > 0:
		return nil, unreadLocksError(l.unread...)
	case len(l.entries) == 0:
		return nil, errors.New("--prune would remove every release, since no root here locks a provider")
	}
	kept := map[registry.Version]bool{}
	keep := func(lock facts.Lock) {
		if lock.File != nil {
			for _, e := range lock.File.Entries {
				kept[registry.Version{Provider: e.Provider, Number: e.Version}] = true
			}
		}
	}
	for _, r := range l.roots {
		keep(r.Lock)
	}
	for _, g := range l.gatherers {
		if err := checkWhole(g, l.setups[g]); err != nil {
			return nil, err
		}
		for _, top := range g.Request.Tops(g.Workspace) {
			for _, dir := range g.Finder.Repository(top).Dirs() {
				lock := g.Locks.In(dir)
				if len(lock.Faults) > 0 {
					return nil, unreadLocksError(g.Workspace.Show(dir))
				}
				keep(lock)
			}
		}
	}
	return kept, nil
}

func unreadLocksError(folders ...string) error {
	const format = "--prune needs every lock file, and that of %s cannot be read: mend it first"
	return fmt.Errorf(format, text.Some(folders, 3))
}

// checkWhole fails unless some setups are sure to be all that a gatherer's repositories have.
func checkWhole(g *gather.Gatherer, setups []facts.Setup) error {
	const needs = "--prune needs a run that has seen every root"
	if gaps := g.Scope.Unsearched(setups); len(gaps) > 0 {
		return fmt.Errorf("%s, and this one has not seen %s", needs, gaps[0].Reason)
	}
	seen := make([]*facts.Root, len(setups))
	for i, s := range setups {
		seen[i] = &facts.Root{Setup: s}
	}
	ws := g.Workspace
	for _, top := range g.Request.Tops(ws) {
		repo := g.Finder.Repository(top)
		switch {
		case !repo.IsCoveredBy(seen, top):
			return errors.New(needs + ": run it for the whole repository")
		case !ws.Has(top, filename.GitDir) && !ws.Has(top, filename.Settings):
			return fmt.Errorf("%s, and neither .git nor %s shows where the repository starts", needs, filename.Settings)
		}
		for _, dir := range repo.Dirs() {
			if ws.InEmptySubmodule(dir) && !g.Config.Excludes(dir) {
				const format = "%s: check out the submodule %s, or exclude it in the config file"
				return fmt.Errorf(format, needs, ws.Show(dir))
			}
		}
	}
	return nil
}
