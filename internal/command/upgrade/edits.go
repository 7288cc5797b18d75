package upgrade

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/modules"
)

// editor makes the edits of an attempt's solution.
type editor struct {
	*attempt
	constraints []*constraintEdit

	// These are sets of the folders of roots.
	changed      map[string]bool // a provider or the engine makes a difference there
	engineEdited map[string]bool // a line about the engine is edited for it
}

// edit makes the edits of the solution, all at once. It fails only if it cannot run.
func (a *attempt) edit(ctx context.Context) error {
	e := &editor{attempt: a, changed: map[string]bool{}, engineEdited: map[string]bool{}}
	var engines []solver.Choice
	// The account keeps the first reason for the calls of one module, and a requirement says more than a partner.
	followsPartner := func(c solver.Choice) bool { return c.Reason != nil && c.Reason.Partner != nil }
	byRequirement := slices.DeleteFunc(slices.Clone(a.solution.Choices), followsPartner)
	byPartner := slices.DeleteFunc(slices.Clone(a.solution.Choices), func(c solver.Choice) bool {
		return !followsPartner(c)
	})
	for _, c := range slices.Concat(byRequirement, byPartner) {
		switch v := a.problem.Variable(c.Variable); {
		case v.Module && c.Moves():
			e.editCall(ctx, v, c)
		case v.Use().Kind == dependency.Engine:
			engines = append(engines, c)
			e.checkToolPins(v, c)
			e.admit(ctx, v, c)
		case !v.Module:
			e.expectProvider(v, c)
			e.checkToolPins(v, c)
			e.admit(ctx, v, c)
		}
	}
	for _, v := range lockedAhead(ctx, a) {
		e.admit(ctx, v, solver.Choice{Release: *v.Current})
	}
	for _, sameLine := range text.GroupBy(e.constraints, func(c *constraintEdit) diag.Span { return c.Pos }) {
		e.editConstraint(sameLine)
	}
	e.editEngines(ctx, engines)
	a.Files.Apply()
	warnOfOpenEnds(ctx, a)
	warnOfSplits(a)
	warnOfDeprecations(ctx, a)
	return e.checkSeen(ctx)
}

// editCall gives a call its new version or ref,
// and tells package proof what it is to select in each root that reads it.
func (e *editor) editCall(ctx context.Context, v *dependency.Variable, c solver.Choice) {
	to, selector := c.Release, v.SelectorFor(ctx, c.Release)
	target := proof.Target{Selector: selector, Release: cmp.Or(to.Commit, to.Name), Name: to.Name}
	shown := to.Name
	if selector == to.Commit {
		shown = text.Tagged(to.Commit, to.Name)
	}
	for _, u := range v.Uses {
		e.Plan.ExpectCall(u.Root, u.Call, target)
		e.Log.MovedAs(u, v.Current.Name, to.Name, shown, e.problem.Reason(c))
		for _, name := range e.job.catalog.InputsAtRisk(ctx, u, to) {
			e.Log.Warn(u.Root, "the module's variable "+name+" is gone, and the unit's inputs may still set it")
		}
	}
	for _, sameBlock := range text.GroupBy(v.Uses, func(u dependency.Use) diag.Span { return u.Call.Pos }) {
		u := sameBlock[0]
		for _, other := range e.Dependents.UnselectableReaders(u.Call) {
			e.Plan.ExpectCall(other, u.Call, target)
		}
		if err := e.selectRelease(u.Call, selector, v.Available(ctx).CurrentName(), to); err != nil {
			e.Log.Obstructed(dependency.UneditableCall(u, to, selector, err))
		}
	}
}

// selectRelease writes a call's new selector. earlierTag is the tag that a comment beside a commit may name.
func (e *editor) selectRelease(call *modules.Call, selector, earlierTag string, to dependency.Release) error {
	if selector == to.Commit {
		return e.Files.SelectCommit(call, to.Commit, earlierTag, to.Name)
	}
	return e.Files.Select(call, selector)
}

// expectProvider records what the choice of a provider means for each root, beyond its lock file.
func (e *editor) expectProvider(v *dependency.Variable, c solver.Choice) {
	for _, u := range v.Uses {
		r := u.Root
		if r.Library {
			continue
		}
		if e.keepsLock(r) {
			e.changed[r.Dir] = e.changed[r.Dir] || c.Moves() || u.Provider.Entry == nil
		}
		if proof.IsUnlocked(r) && v.Goal != solver.Follow && (c.Moves() || v.Target.Name != "") {
			e.Plan.ExpectUnlocked(r, u.Provider.Address, c.Release.Name)
		}
	}
}

// checkSeen stops the draft for each root in which a provider or the engine moves,
// and of which a part is still not seen after the edits. That part may exclude the new release.
func (e *editor) checkSeen(ctx context.Context) error {
	_, roots, err := e.Reread(ctx, slices.DeleteFunc(slices.Clone(e.Dependents.Chosen), func(r *facts.Root) bool {
		return !e.changed[r.Dir] || r.Unread == nil && len(r.Graph.Gaps) == 0
	}))
	for _, r := range roots {
		if r.Unread != nil || len(r.Graph.Gaps) > 0 {
			e.Log.AddGaps(r)
		}
	}
	return err
}
