package upgrade

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// attempt is one solution of an upgrade for some roots, with its edits.
type attempt struct {
	*change.Draft
	job     job
	goals   goals
	shared  *sharing
	problem *dependency.Problem

	solution *solver.Solution // nil if a look-up has failed
	chosen   map[*dependency.Variable]solver.Choice
}

// attempt solves for the chosen roots but those with some paths, and makes the edits. It logs why it cannot,
// but for the solver's conflicts: see [attempt.explainConflicts]. It fails only if it cannot run.
func (j job) attempt(ctx context.Context, g goals, without map[string]bool) (a *attempt, err error) {
	a = &attempt{Draft: j.base.Without(without), job: j, goals: g, chosen: map[*dependency.Variable]solver.Choice{}}
	a.shared = &sharing{draft: a.Draft, request: j.Request}
	limits := dependency.Limits{Platforms: a.platformsToKeep, NotShared: a.shared.check}
	a.problem, err = j.catalog.NewProblem(ctx, a.Dependents.Concerned(), limits)
	if err == nil {
		err = a.problem.SetGoals(ctx, g.assignments...)
	}
	if err != nil {
		return nil, err
	}
	for _, r := range g.unread {
		a.Log.AddGaps(r)
	}
	for _, n := range g.warnings {
		a.Log.AddWarning(n)
	}
	a.checkTargets(ctx)
	a.logErrors()
	if a.Log.Stopped() {
		return a, nil
	}
	a.solution, err = a.problem.Solve(ctx)
	if err != nil {
		return a, a.logFailure(ctx, err)
	}
	for _, c := range a.solution.Choices {
		a.chosen[a.problem.Variable(c.Variable)] = c
	}
	a.logHeldBack(ctx)
	if a.isStopped() {
		return a, nil
	}
	return a, a.edit(ctx)
}

// platformsToKeep returns the platforms that another release of a provider must have. A library installs nothing.
func (a *attempt) platformsToKeep(ctx context.Context, u dependency.Use) ([]platform.Platform, error) {
	if u.Root.Library {
		return nil, nil
	}
	return fix.PlatformsToKeep(ctx, a.Gatherer, u.Root, u.Provider.Address)
}

// isStopped reports whether nothing can be written. Under --all, a conflict only holds its variable back.
func (a *attempt) isStopped() bool {
	return a.Log.Stopped() || len(a.solution.Conflicts) > 0 && !a.job.All
}

// releaseOf returns the release that a variable ends on, or nil if it has none.
func (a *attempt) releaseOf(v *dependency.Variable) *dependency.Release {
	if c, chosen := a.chosen[v]; chosen {
		return &c.Release
	}
	return v.Current
}

// logErrors stops the draft for each failed look-up. Under --all, one that no other run would mend holds nothing up.
func (a *attempt) logErrors() {
	for _, v := range a.problem.Variables {
		if v.Err == nil {
			continue
		}
		for _, r := range v.Roots() {
			if cause := diag.Of(v.Err); a.job.All && cause.Definite() {
				a.Log.PassOver(r, v.Name()+" is held back: "+cause.Message)
			} else {
				a.Log.AddError(r, v.Err)
			}
		}
	}
}

// logFailure stops the draft for an error of the solver. It fails if ctx has ended.
func (a *attempt) logFailure(ctx context.Context, err error) error {
	if errors.Is(err, solver.ErrLimit) {
		const message = "the search gave up after trying %d releases for one decision, so there may still be a solution"
		const hint = "move fewer dependencies or roots at a time, or name the version of a module"
		err = diag.Unanswered.Errorf(hint, message, solver.Limit)
	} else {
		a.logErrors()
	}
	if !a.Log.Stopped() {
		for _, r := range a.users() {
			a.Log.AddError(r, err)
		}
	}
	return context.Cause(ctx)
}

// users returns the chosen roots that have something which the request is about.
func (a *attempt) users() []*facts.Root {
	uses := map[*facts.Root]bool{}
	for _, assignment := range a.goals.assignments {
		for _, u := range assignment.Uses {
			v := a.problem.Of(u)
			uses[u.Root] = uses[u.Root] || v != nil && (v.Goal != solver.Follow || v.Target.Name != "")
		}
	}
	return slices.DeleteFunc(slices.Clone(a.Dependents.Chosen), func(r *facts.Root) bool { return !uses[r] })
}

// prove adds the lock files to the draft, and has package proof check it.
func (a *attempt) prove(ctx context.Context) error {
	if a.Log.Stopped() {
		return nil
	}
	locks := locksOf(a)
	_, err := a.Prove(ctx, change.ProveOptions{
		Users: a.users(), Mend: locks.mend, Exactly: locks.version,
		FailsAnyway: locks.failing, Renewed: locks.isRenewed, Describe: locks.describe,
	})
	return err
}

// finish sums the draft up, and has the real engine validate it if the user asks for that.
func (a *attempt) finish(ctx context.Context) error {
	a.Log.Summaries = summarize(a)
	if !a.job.Validate {
		return nil
	}
	return a.Validate(ctx)
}

// holdBlockedRoots adds to a set the paths of the roots that stop the draft. Where all of them are in it already, an
// edit for other roots harms them, so it adds those. It reports false if it adds none, or if a look-up has failed.
func (a *attempt) holdBlockedRoots(held map[string]bool) bool {
	blocked, sure := a.Log.BlockedRoots()
	before := len(held)
	if !sure {
		return false
	}
	maps.Copy(held, blocked)
	if len(held) > before {
		return true
	}
	for _, name := range a.Files.Names() {
		readers := change.Paths(a.Dependents.Readers(name, ""))
		if slices.ContainsFunc(readers, func(path string) bool { return blocked[path] }) {
			for _, path := range readers {
				held[path] = true
			}
		}
	}
	return len(held) > before
}
