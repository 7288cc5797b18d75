package proof

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// This file checks a patch for the other ways in which a root is run: in the working tree, and with recorded modules.

// workingTreeRegressions returns the regressions in the roots that read a file which a clean checkout lacks, when they
// are read with that file. It may be a developer's own override, or a file that the pipeline writes too.
func workingTreeRegressions(
	ctx context.Context, g *gather.Gatherer, patch *workspace.Patch, roots []*facts.Root, plan *Plan,
) ([]Diagnostic, error) {
	roots = slices.DeleteFunc(slices.Clone(roots), func(r *facts.Root) bool { return g.PersonalInputs(r) == "" })
	found, err := regressionsIn(ctx, g.Working(), patch, roots, plan)
	for i, d := range found {
		found[i].Message, found[i].Hint = "with "+g.PersonalInputs(d.Root)+", "+d.Message, PersonalRemedy
	}
	return found, err
}

// installedRegressions returns the regressions in the roots whose pipelines install from the module lock, when they
// are read with the recorded modules. It is for a command that has resolved each call anew.
func installedRegressions(
	ctx context.Context, g *gather.Gatherer, patch *workspace.Patch, roots []*facts.Root, plan *Plan,
) ([]Diagnostic, error) {
	asInstalled := g.AsInstalled()
	if asInstalled == nil {
		return nil, nil
	}
	sharers, err := sharersOfRecords(ctx, g, patch, roots)
	if err != nil {
		return nil, err
	}
	roots = slices.DeleteFunc(slices.Concat(roots, sharers), func(r *facts.Root) bool { return !r.LockedModules })
	found, err := regressionsIn(ctx, asInstalled, patch, roots, plan)
	for i, d := range found {
		found[i].Message = "with the modules that the module lock records, " + d.Message
		found[i].Hint = "name those modules to lockaudit upgrade, which moves their records and the lock files together"
		found[i].Mendable, found[i].Unmendable = false, true
	}
	return found, err
}

// sharersOfRecords returns the roots, other than some, that install from a record which a patch changes. All the calls
// with one source and constraint have one record, so a root can be moved without reading any edited line.
func sharersOfRecords(
	ctx context.Context, g *gather.Gatherer, patch *workspace.Patch, roots []*facts.Root,
) ([]*facts.Root, error) {
	patched, known := g.Patched(patch), map[string]bool{}
	for _, r := range roots {
		known[r.Dir] = true
	}
	var sharers []discover.Entry
	for _, top := range g.Request.Tops(g.Workspace) {
		for _, e := range g.Finder.Repository(top).Entries() {
			lock, _ := patched.Graphs.ModuleLock(e.Dir) // one that does not parse has no records
			if known[e.Dir] || !patched.Workspace.Differs(lock.Target) {
				continue
			}
			s := g.Setups.Of(e)
			if s.LockedModules && !slices.Equal(g.Graphs.LockedCalls(s), patched.Graphs.LockedCalls(s)) {
				sharers = append(sharers, e)
			}
		}
	}
	return g.LoadOffline(ctx, sharers)
}

// regressionsIn returns the regressions of some roots, when another gatherer reads them.
func regressionsIn(
	ctx context.Context, g *gather.Gatherer, patch *workspace.Patch, roots []*facts.Root, plan *Plan,
) (found []Diagnostic, _ error) {
	if len(roots) == 0 {
		return nil, nil
	}
	before, err := g.Reread(ctx, roots)
	if err != nil {
		return nil, err
	}
	read, err := readBeforeAndAfter(ctx, g, patch, before, plan)
	if err != nil {
		return nil, err
	}
	for i, r := range roots {
		for _, d := range read.regressions(i) {
			d.Root = r
			found = append(found, d)
		}
	}
	return found, nil
}

// PersonalRemedy is the remedy for a root that fails only with a file that git ignores.
const PersonalRemedy = "if the pipeline supplies that too, name a file with generated or var_files in " +
	filename.Settings + "; otherwise take it away for this run"
