// Package proof shows that a patch does no harm, before a command writes it. It does not know how the patch was chosen.
//
// It reads each folder that the patch affects, before and after, in a clean checkout. No folder may gain an error or a
// gap, and what each selects may differ only as the command's [Plan] says. A folder that reads personal files, which
// git ignores, may gain no error with those either.
package proof

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/report"
)

// Claim is a patch, together with the plan that says what it is meant to do.
type Claim struct {
	Edits []safewrite.Edit
	Plan  *Plan

	// Roots are those that the author has read in full, as they are before the patch. The proof finds any others.
	Roots []*facts.Root
}

// Outcome is what a patch would do. The patch is safe to write if there are no diagnostics.
type Outcome struct {
	Moves       []Move
	Diagnostics []Diagnostic
}

// Check reads the affected folders with and without a claim's patch, and returns what moves and what breaks. g should
// read a clean checkout. It fails only if it cannot run.
func Check(ctx context.Context, g *gather.Gatherer, c Claim) (*Outcome, error) {
	patch := workspace.NewPatch()
	files := make([]string, len(c.Edits))
	for i, e := range c.Edits {
		files[i] = workspace.Name(e.Path)
		patch.PutContent(files[i], e.New)
	}
	before, incidental, err := affectedRoots(ctx, g, c, files)
	if err != nil {
		return nil, err
	}
	clean, err := readBeforeAndAfter(ctx, g, patch, before, c.Plan)
	if err != nil {
		return nil, err
	}
	found := make([]Outcome, len(before))
	shared := comparison{gatherer: g, catalog: dependency.NewCatalog(g), plan: c.Plan}
	err = g.Each(ctx, "proof", len(before), func(i int) {
		was, now := clean.before[i], clean.after[i]
		if incidental[was.Dir] && judge.Verdict(was) == report.Fail {
			return
		}
		found[i] = shared.compare(ctx, was, now)
		found[i].Diagnostics = primaryDiagnostics(found[i].Diagnostics, clean.regressions(i))
	})
	if err != nil {
		return nil, err
	}
	outcome := new(Outcome)
	for _, o := range found {
		outcome.Moves = append(outcome.Moves, o.Moves...)
		outcome.Diagnostics = append(outcome.Diagnostics, o.Diagnostics...)
	}
	personal, err := workingTreeRegressions(ctx, g, patch, before, c.Plan)
	installed, installedErr := installedRegressions(ctx, g, patch, before, c.Plan)
	outcome.Diagnostics = slices.Concat(outcome.Diagnostics, personal, installed)
	return outcome, cmp.Or(err, installedErr, g.Scope.GitFailure())
}

// affectedRoots returns the claim's roots, and every other folder that may read one of the edited files. It
// marks as incidental the folders that have a lock file and are no roots: if one of those fails already,
// the patch cannot harm it.
func affectedRoots(
	ctx context.Context, g *gather.Gatherer, c Claim, files []string,
) (roots []*facts.Root, incidental map[string]bool, _ error) {
	// init does not read the module lock, so that concerns only the roots that [sharersOfRecords] finds.
	read := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return path.Base(file) == filename.ModuleLock
	})
	known, incidental := map[string]bool{}, map[string]bool{}
	for _, r := range c.Roots {
		known[r.Dir] = true
	}
	var others []discover.Entry
	for _, top := range g.Request.Tops(g.Workspace) {
		repo := g.Finder.Repository(top)
		reads := repo.ReadersOf(read)
		isNew := func(dir string) bool { return !known[dir] && reads(dir) }
		hasUnits := func(dir string) bool { return g.Workspace.Has(dir, filename.UnitStack) }
		if len(read) == 0 || !slices.ContainsFunc(repo.Dirs(), isNew) && !slices.ContainsFunc(repo.Dirs(), hasUnits) {
			continue // without parsing the rest of the repository
		}
		for _, e := range slices.Backward(repo.AllEntries()) { // a library that is locked counts as a root
			if isNew(e.Dir) {
				known[e.Dir] = true
				others = append(others, e)
				incidental[e.Dir] = !e.Library && !repo.HasRoot(e.Dir) && !g.Config.Excludes(e.Dir)
			}
		}
	}
	slices.Reverse(others)
	roots, err := g.Load(ctx, others)
	return slices.Concat(c.Roots, roots), incidental, err
}

// beforeAndAfter is the same folders as read without a patch and with it, in the same order.
type beforeAndAfter struct {
	before, after []*facts.Root
	ignores       *judge.Ignores // of the patched files
}

// readBeforeAndAfter reads some roots again with a patch applied, and has the policy check both sides.
func readBeforeAndAfter(
	ctx context.Context, g *gather.Gatherer, patch *workspace.Patch, before []*facts.Root, plan *Plan,
) (*beforeAndAfter, error) {
	patched := g.Patched(patch)
	after, err := patched.Reread(ctx, plan.WithEngines(before))
	if err == nil {
		before, err = g.Vet(ctx, before)
	}
	if err == nil {
		after, err = patched.Vet(ctx, after)
	}
	if err != nil {
		return nil, err
	}
	run, err := patched.Facts(after, time.Now())
	if err != nil {
		return nil, err
	}
	return &beforeAndAfter{before, after, judge.IgnoresOf(run)}, nil
}

// regressions returns a diagnostic for each error that the i-th folder gains. If it gains no error but more gaps, it
// returns one for each gap.
func (s *beforeAndAfter) regressions(i int) (found []Diagnostic) {
	was, now := s.before[i], s.after[i]
	for _, h := range judge.NewErrors(s.ignores, was, now) {
		d := refusal(was, cmp.Or(h.Advice, h.Rule.Remedy), "afterwards, %s%s", h.Text(), DescribeConflict(h.Blamed))
		d.At = &h.At
		d.Mendable, d.Unmendable = h.Mendable, !h.Mendable
		found = append(found, d)
	}
	if len(found) == 0 && len(now.Graph.Gaps) > len(was.Graph.Gaps) {
		found = GapDiagnostics(now)
		for i := range found {
			found[i].Root = was
		}
	}
	return found
}
