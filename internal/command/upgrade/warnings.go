package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// warnOfOpenEnds names the remote modules that admit a provider's new major only because they set no ceiling. They may
// be from before that major, and init cannot tell.
func warnOfOpenEnds(ctx context.Context, a *attempt) {
	crosses := func(c solver.Choice) bool {
		v := a.problem.Variable(c.Variable)
		if v.Use().Kind != dependency.Provider || v.Current == nil {
			return false
		}
		from, to := v.Current.Version, c.Release.Version
		return from.LessThan(to) && !constraint.SameMajor(from, to)
	}
	if !slices.ContainsFunc(a.solution.Choices, crosses) {
		return
	}
	for _, v := range a.problem.Variables {
		if !v.Module {
			continue
		}
		release := a.releaseOf(v)
		required, _ := a.problem.Requirements(ctx, v, *release) // the solver has had this answer
		for _, on := range text.GroupBy(required, func(r solver.Requirement) *solver.Variable { return r.On }) {
			provider := a.problem.Variable(on[0].On)
			c, chosen := a.chosen[provider]
			if chosen && crosses(c) && isOpenEnded(on, provider.Current.Version) {
				a.Log.AddOpenEnd(change.OpenEnd{
					Major:   provider.Name() + " " + dependency.SeriesOf(c.Release.Version),
					Module:  v.Name(),
					Release: release.Name,
					Roots:   change.Paths(provider.Roots()),
				})
			}
		}
	}
}

// isOpenEnded reports whether some requirements admit a provider's old version, and set no ceiling.
func isOpenEnded(required []solver.Requirement, old constraint.Version) bool {
	return !slices.ContainsFunc(required, func(r solver.Requirement) bool {
		return r.Constraint != nil && (r.Constraint.Range().Ceiling() != nil || !r.Constraint.Bounds(old))
	})
}

// warnOfSplits warns of the variables that were together, and are not any more.
func warnOfSplits(a *attempt) {
	for _, group := range a.problem.Together() {
		first := a.releaseOf(group[0])
		for _, v := range group[1:] {
			switch to, r := a.releaseOf(v), v.Use().Root; {
			case v.Module && to.Name != first.Name:
				const warning = "the calls of %s that were on %s end on %s and %s"
				a.Log.Warn(r, fmt.Sprintf(warning, v.Name(), v.Current.Name, first.Name, to.Name))
			case !constraint.SameMajor(to.Version, first.Version):
				const warning = "%s %s and %s %s end majors apart"
				a.Log.Warn(r, fmt.Sprintf(warning, group[0].Name(), first.Name, v.Name(), to.Name))
			}
		}
	}
}

// warnOfDeprecations warns of each module that moves to a release which its registry has deprecated.
func warnOfDeprecations(ctx context.Context, a *attempt) {
	for _, c := range a.solution.Choices {
		v := a.problem.Variable(c.Variable)
		if !v.Module || !c.Moves() {
			continue
		}
		if notice := v.Available(ctx).DeprecationOf(ctx, c.Release); notice != "" {
			a.Log.Warn(v.Use().Root, notice)
		}
	}
}
