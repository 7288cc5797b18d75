// Package proof shows that a patch does no harm, before a command writes it. It does not know how the patch was chosen.
//
// It reads each folder that the patch reaches, before and after, in a clean checkout. No folder may gain an error or a
// gap, and what each selects may differ only as the command's [Plan] says. A folder that reads personal files, which
// git ignores, may gain no error with those either.
package proof

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Claim is a patch, with what its author says that it does.
type Claim struct {
	Edits []safewrite.Edit
	Plan  *Plan

	// Roots are those that the author has read in full, as they are before the patch. The proof finds any others.
	Roots []*facts.Root
}

// Outcome is what a patch would do. It is sound if there is no objection.
type Outcome struct {
	Moves      []Move
	Objections []Objection
}

// Objection is a reason not to write a patch.
type Objection struct {
	Root           *facts.Root // as it is before the patch
	Reason, Remedy string
	At             *report.Location // nil if no line is to blame
	Unanswered     bool             // a look-up has failed, so the patch may be sound after all

	Call     *modules.Call // if the objection is that this call of Root would not select what the plan says
	Mendable bool          // it is an error that another lock file would mend
	Refuses  bool          // it is an error that none would
	Unseen   bool          // it is no error, but a part of Root that could not be read
}

// Check proves a claim about the files of g, which should be a clean checkout. It fails only if it cannot run.
func Check(ctx context.Context, g *gather.Gatherer, c Claim) (*Outcome, error) {
	patch, files := workspace.NewPatch(), make([]string, len(c.Edits))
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
	err = g.Each(ctx, "proof", len(before), func(i int) {
		if was, now := clean.before[i], clean.after[i]; !incidental[was.Dir] || judge.Predict(was) != report.Fail {
			found[i] = compare(ctx, g, c.Plan, was, now)
			found[i].Objections = primaryDiagnostics(found[i].Objections, clean.regressions(i))
		}
	})
	if err != nil {
		return nil, err
	}
	outcome := new(Outcome)
	for _, o := range found {
		outcome.Moves = append(outcome.Moves, o.Moves...)
		outcome.Objections = append(outcome.Objections, o.Objections...)
	}
	personal, err := workingTreeRegressions(ctx, g, patch, before, c.Plan)
	outcome.Objections = append(outcome.Objections, personal...)
	return outcome, cmp.Or(err, g.Scope.GitFailure())
}

// primaryDiagnostics returns a folder's objections with one cause each.
// A call that has gone astray explains the errors that follow, and an error explains any other selection that has.
func primaryDiagnostics(astray, harm []Objection) []Objection {
	calls := slices.DeleteFunc(slices.Clone(astray), func(o Objection) bool { return o.Call == nil })
	switch {
	case len(calls) > 0:
		return calls
	case len(harm) > 0:
		return harm
	}
	return astray
}

// affectedRoots returns every folder that may read one of the files, or that the plan is about.
// Those that only have a lock file, and are no roots, are incidental: if one fails already, it has nothing to lose.
func affectedRoots(
	ctx context.Context, g *gather.Gatherer, c Claim, files []string,
) (roots []*facts.Root, incidental map[string]bool, _ error) {
	// init does not read the module lock, so that concerns only the roots whose records were written.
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
		for _, e := range slices.Backward(repo.Everything()) { // a library that is locked counts as a root
			if isNew(e.Dir) {
				known[e.Dir], others = true, append(others, e)
				incidental[e.Dir] = !e.Library && !repo.HasRoot(e.Dir) && !g.Config.Excludes(e.Dir)
			}
		}
	}
	slices.Reverse(others)
	roots, err := g.Load(ctx, others)
	return slices.Concat(c.Roots, roots), incidental, err
}

// beforeAndAfter is some folders before a patch and after it.
type beforeAndAfter struct {
	before, after []*facts.Root
	run           *facts.Run // of the patched files
}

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
	return &beforeAndAfter{before, after, run}, err
}

// regressions returns an objection for each error that a folder gains, or else for each part of it that goes out of sight.
func (s *beforeAndAfter) regressions(i int) (found []Objection) {
	was, now := s.before[i], s.after[i]
	for _, h := range judge.Gained(s.run, was, now) {
		found = append(found, Objection{
			Root: was, At: &h.At, Mendable: h.Mendable, Refuses: !h.Mendable, Remedy: cmp.Or(h.Advice, h.Rule.Remedy),
			Reason: "afterwards, " + h.Text() + DescribeConflict(h.Blamed),
		})
	}
	if len(found) == 0 && len(now.Graph.Gaps) > len(was.Graph.Gaps) {
		found = GapDiagnostics(now)
		for i := range found {
			found[i].Root = was
		}
	}
	return found
}

// workingTreeRegressions returns the harm to the folders that read something which a clean checkout lacks.
// That may be a developer's own override, or a file that the pipeline writes too.
func workingTreeRegressions(
	ctx context.Context, g *gather.Gatherer, patch *workspace.Patch, roots []*facts.Root, plan *Plan,
) (found []Objection, _ error) {
	roots = slices.DeleteFunc(slices.Clone(roots), func(r *facts.Root) bool { return g.PersonalInputs(r) == "" })
	if len(roots) == 0 {
		return nil, nil
	}
	before, err := g.Working().Reread(ctx, roots)
	if err != nil {
		return nil, err
	}
	working, err := readBeforeAndAfter(ctx, g.Working(), patch, before, plan)
	if err != nil {
		return nil, err
	}
	for i, r := range roots {
		for _, o := range working.regressions(i) {
			o.Root, o.Reason = r, "with "+g.PersonalInputs(r)+", "+o.Reason
			o.Remedy = PersonalRemedy
			found = append(found, o)
		}
	}
	return found, nil
}

// PersonalRemedy is for a root that a clean checkout has otherwise than the working tree.
const PersonalRemedy = "if the pipeline supplies that too, name a file with generated or var_files in " +
	filename.Settings + "; otherwise take it away for this run"

// GapDiagnostics returns an objection for each part of a root that could not be read.
func GapDiagnostics(r *facts.Root) (found []Objection) {
	for _, gap := range r.Gaps() {
		switch gap.Kind {
		case report.LookupFailed:
			found = append(found, Objection{Root: r, Reason: gap.Reason, Remedy: gap.Remedy, Unanswered: true})
		case report.EngineVersion:
		default:
			reason := "a part that may stand in the way was not seen: " + gap.Reason
			found = append(found,
				Objection{Root: r, Reason: reason, Remedy: gap.Remedy, At: &gap.Location, Unseen: true})
		}
	}
	return found
}

// DescribeConflict words the constraints that a finding blames, to follow its message. It returns "" if there are none.
func DescribeConflict(members []report.Evidence) string {
	var lines []string
	for _, m := range members {
		if m.Constraint != "" {
			lines = append(lines, `"`+m.Constraint+`" at `+m.Location.String())
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return ": " + strings.Join(lines, " and ")
}
