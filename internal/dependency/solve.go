package dependency

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Solve returns the solver's choice. If a look-up fails, it also leaves the error in the variable that it was for.
func (p *Problem) Solve(ctx context.Context) (*solver.Solution, error) {
	return p.solveWithout(ctx, nil)
}

// solveWithout is [Problem.Solve] without the requirements of some modules.
func (p *Problem) solveWithout(ctx context.Context, ignored map[*Variable]bool) (*solver.Solution, error) {
	var problem solver.Problem
	for _, v := range p.Variables {
		problem.Variables = append(problem.Variables, &v.Variable)
	}
	for _, group := range p.Together() {
		var together []*solver.Variable
		for _, v := range group {
			together = append(together, &v.Variable)
		}
		problem.Together = append(problem.Together, together)
	}
	p.expectSearches()
	return solver.Solve(problem, answers{ctx, p, ignored, map[*Variable]int{}})
}

// expectSearches announces the modules that would move as little as they can, since the solver then tries one release
// after another. One that is to take its newest release seldom needs a second.
func (p *Problem) expectSearches() {
	searched := slices.DeleteFunc(slices.Clone(p.Variables), func(v *Variable) bool {
		return !v.Module || v.Moves == solver.Nowhere || v.Goal == solver.Newest
	})
	slices.SortFunc(searched, func(a, b *Variable) int { return Compare(*a.Current, *b.Current) })
	for _, v := range searched {
		p.catalog.gatherer.Downloads.Expect(v.Use().Call, v.Current.Version)
	}
}

// solveWhole returns the solution of a problem, or nil if upgrade would be refused: for a conflict, or because no
// version fits an entry that the solution leaves to fix.
func solveWhole(ctx context.Context, p *Problem) *solver.Solution {
	solution, err := p.Solve(ctx)
	if err != nil || len(solution.Conflicts) > 0 {
		return nil
	}
	chosen := map[*Variable]Release{}
	for _, c := range solution.Choices {
		chosen[p.Variable(c.Variable)] = c.Release
	}
	required := map[*solver.Variable]constraint.Set{}
	for _, v := range p.Variables {
		if v.Module {
			all, _ := p.Requirements(ctx, v, cmp.Or(chosen[v], *v.Current)) // the solver has had this
			for _, each := range all {
				if each.Constraint != nil {
					required[each.On] = append(required[each.On], each.Constraint)
				}
			}
		}
	}
	for _, v := range p.Variables {
		_, isChosen := chosen[v]
		if !isChosen && v.Use().Kind == Provider && !v.canBeLocked(ctx, required[&v.Variable]) {
			return nil
		}
	}
	return solution
}

// canBeLocked reports whether fix would get past a provider's entry, once the modules have some requirements. It does
// if the entry fits, or another version does, or a conflict that was there before remains.
func (v *Variable) canBeLocked(ctx context.Context, required constraint.Set) bool {
	for _, u := range v.Uses {
		required = append(required, u.OwnConstraints().Set()...)
	}
	isOldConflict := v.Use().Provider.Conflict != nil && required.Conflict() != nil
	if v.Current == nil || required.Admits(v.Current.Version) || isOldConflict {
		return true
	}
	entry := v.catalog.NewVariable(v.Uses...)
	entry.Goal, entry.Constraints, entry.Checks = solver.Fit, required, []Check{v.catalog.Permitted}
	_, found, _ := entry.Choose(ctx) // a look-up that fails would stop upgrade too
	return found
}

// AllConflicts returns a solution's conflicts, and those that the user would meet next, once the modules in them no
// longer stood in the way. Each is a proof by itself.
func (p *Problem) AllConflicts(ctx context.Context, s *solver.Solution) (all []solver.Conflict, err error) {
	ignored := map[*Variable]bool{}
	for round := 0; err == nil; round++ {
		var blamed []*Variable
		for _, c := range s.Conflicts {
			modules := slices.DeleteFunc(p.membersOf(c), func(v *Variable) bool {
				return !v.Module || v.Goal != solver.Follow
			})
			if (round == 0 || len(modules) > 0) && !p.isEcho(c, all) {
				all, blamed = append(all, c), append(blamed, modules...)
			}
		}
		if len(blamed) == 0 {
			break
		}
		for _, v := range blamed {
			ignored[v] = true
		}
		s, err = p.solveWithout(ctx, ignored)
	}
	return all, err
}

// isEcho reports whether a conflict runs through a module whose own goal has an earlier conflict, which says it better.
func (p *Problem) isEcho(c solver.Conflict, earlier []solver.Conflict) bool {
	return slices.ContainsFunc(p.membersOf(c)[1:], func(v *Variable) bool {
		isOwn := func(other solver.Conflict) bool { return other.Variable == &v.Variable }
		return v.Module && v.Goal != solver.Follow && slices.ContainsFunc(earlier, isOwn)
	})
}

// Requirements returns what a release of a variable's module requires of the other variables.
func (p *Problem) Requirements(ctx context.Context, v *Variable, r Release) (all []solver.Requirement, _ error) {
	if !v.Module {
		return nil, nil
	}
	for _, u := range v.Uses {
		required, err := p.requirementsOf(ctx, v, u, r)
		if err != nil {
			return nil, v.failed(err)
		}
		for _, each := range required {
			if on := p.requiredIn(u.Root, each.provider); on != nil {
				all = append(all, solver.Requirement{On: &on.Variable, Constraint: each.constraint, At: each.at})
			}
		}
	}
	return all, nil
}

// requirementsOf returns what a release requires in the root of one of a variable's uses.
func (p *Problem) requirementsOf(ctx context.Context, v *Variable, u Use, r Release) ([]requirement, error) {
	if r == *v.Current {
		return requirementsBelow(u.Root, u.Call), nil
	}
	return p.catalog.requirements(ctx, u, p.engineOf(u.Root), r)
}

// requiredIn returns the variable of a provider in a root, which it adds if the root does not need that provider yet.
// For nil it returns that of the engine, or nil if nothing is known of the engine's version.
func (p *Problem) requiredIn(r *facts.Root, provider *lockfile.Address) *Variable {
	if provider == nil {
		if v := p.Of(OfEngine(r)); v.Current != nil || v.Goal != solver.Follow {
			return v
		}
		return nil
	}
	u := OfProvider(r, cmp.Or(r.Provider(*provider), &facts.Provider{Address: *provider}))
	v := p.byKey[keyOf(p.catalog.gatherer, u)]
	if v == nil || !slices.Contains(v.Roots(), r) {
		v = p.add(u)
	}
	return v
}

// failed records the error of a look-up, unless it is nil, and returns it.
func (v *Variable) failed(err error) error {
	v.Err = cmp.Or(v.Err, err)
	return err
}
