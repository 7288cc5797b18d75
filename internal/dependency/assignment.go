package dependency

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// Assignment is the goal for some uses.
type Assignment struct {
	Uses []Use
	Goal Goal
}

// SetGoals gives the variables of some uses their goals, in order of weight, and works in parallel. A use outside the
// problem is passed over, and a failed look-up is left in the variable's Err. It fails only if ctx ends.
func (p *Problem) SetGoals(ctx context.Context, assignments ...Assignment) error {
	goals := map[*Variable]Goal{}
	var engines, others, first []*Variable
	for _, a := range assignments {
		for _, u := range a.Uses {
			v := p.Of(u)
			if v == nil || goals[v] != nil {
				continue
			}
			goals[v], first = a.Goal, append(first, v)
			if u.Kind == Engine {
				engines = append(engines, v)
			} else {
				others = append(others, v)
			}
		}
	}
	hasGoal := func(v *Variable) bool { return goals[v] != nil }
	p.Variables = slices.Concat(first, slices.DeleteFunc(p.Variables, hasGoal))
	each := func(some []*Variable, step func(*Variable)) error {
		return p.catalog.gatherer.Each(ctx, "releases", len(some), func(i int) { step(some[i]) })
	}
	setGoal := func(v *Variable) { v.Err = goals[v](ctx, v) }
	err := cmp.Or(
		each(unlockedBeside(first, p.Variables), func(v *Variable) { v.Current = v.Available(ctx).Selected() }),
		each(engines, setGoal), // before the modules, which they have to read
		each(others, setGoal),
	)
	p.allowGoingBack()
	return err
}

// rootsOf returns the set of the roots of those variables that keep accepts.
func rootsOf(variables []*Variable, keep func(*Variable) bool) map[*facts.Root]bool {
	roots := map[*facts.Root]bool{}
	for _, v := range variables {
		if keep(v) {
			for _, u := range v.Uses {
				roots[u.Root] = true
			}
		}
	}
	return roots
}

// isIn reports whether a variable has a use in one of some roots.
func (v *Variable) isIn(roots map[*facts.Root]bool) bool {
	return slices.ContainsFunc(v.Uses, func(u Use) bool { return roots[u.Root] })
}

// unlockedBeside returns the providers that have no entry in a lock file, in the roots of some variables.
// Each counts as having what init would take.
func unlockedBeside(some, all []*Variable) []*Variable {
	roots := rootsOf(some, func(*Variable) bool { return true })
	return slices.DeleteFunc(slices.Clone(all), func(v *Variable) bool {
		return v.Use().Kind != Provider || v.Current != nil || !v.isIn(roots)
	})
}

// allowGoingBack lets variables follow a release that is named in full, even backward. A module goes back only with a
// release that goes back itself: an old one that sets no ceiling admits any new major, and is no way to reach it.
func (p *Problem) allowGoingBack() {
	isNamed := func(v *Variable) bool { return v.Target.isExact() && v.Wanted != nil }
	named := rootsOf(p.Variables, isNamed)
	downgraded := rootsOf(p.Variables, func(v *Variable) bool {
		isVersion := isNamed(v) && v.Wanted.Version != constraint.Version{}
		return isVersion && v.Current != nil && v.Wanted.Version.LessThan(v.Current.Version)
	})
	for _, v := range p.Variables {
		if v.Goal == solver.Follow && v.Moves == solver.Forward && (v.isIn(downgraded) || !v.Module && v.isIn(named)) {
			v.Moves = solver.BackIfNeeded
		}
	}
}
