package dependency

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// Goal gives a variable its goal. It looks up what it needs for that, and fails if a look-up does.
type Goal func(context.Context, *Variable) error

// Reach returns the goal of a target that the user has named. It leaves Wanted nil where there is no such release, and
// sets no goal for a variable that is past the series, or is on a branch and has no release named.
func Reach(t Target) Goal {
	return func(ctx context.Context, v *Variable) error {
		a := v.Available(ctx)
		v.Target = t
		if a.Err != nil || a.Current == nil && v.Module && v.Use().Call.Source.Kind.HasTags() && t.Version == "" {
			return a.Err
		}
		matches := t.matcher()
		wanted := slices.DeleteFunc(slices.Clone(a.Releases), func(r Release) bool { return !matches(r) })
		exact := t.isExact()
		if tag, exists := a.Named(t.Version); exists && len(wanted) == 0 {
			wanted, exact = []Release{tag}, true
		}
		if len(wanted) == 0 && (t.Version != "" || a.Current == nil) {
			return nil
		}
		if err := v.setNewest(ctx, true); err != nil {
			return err
		}
		switch {
		case exact:
			v.setExactly(wanted[len(wanted)-1])
			v.Moves = solver.BackIfNeeded
		case t.Version != "":
			v.From, v.To, v.Wanted = &wanted[0], &wanted[len(wanted)-1], &wanted[len(wanted)-1]
			if v.Current != nil && v.Moves == solver.Forward && Compare(*v.To, *v.Current) < 0 {
				v.From, v.To = nil, v.Current // so that any reason why it cannot stay is the conflict
				if v.CurrentObstacle == nil {
					v.Goal, v.To = solver.Follow, nil
				}
				return nil
			}
		default:
			return v.setNewestMajor(ctx, wanted)
		}
		return v.lookAtWanted(ctx)
	}
}

// NewestWithin returns the goal of the newest release that is alike to the current one. It sets no goal for a variable
// that is on no release.
func NewestWithin(alike func(a, b constraint.Version) bool) Goal {
	return func(ctx context.Context, v *Variable) error {
		a := v.Available(ctx)
		if a.Err != nil || v.Current == nil || v.Moves == solver.Nowhere {
			return a.Err
		}
		v.From, v.To = v.Current, v.Current
		for i, r := range a.Releases {
			if r.Version.Prerelease != "" || !alike(r.Version, v.Current.Version) {
				continue
			}
			if Compare(r, *v.From) < 0 {
				v.From = &a.Releases[i]
			}
			if v.Current.Version.LessThan(r.Version) {
				v.To = &a.Releases[i]
			}
		}
		v.Wanted = v.To
		err := v.setNewest(ctx, false)
		if !v.Module && !v.needsNoEdit(*v.Current) { // someone has just edited those constraints, and means them
			v.Checks = append([]Check{admittedAsWritten}, v.Checks...)
			v.CurrentObstacle, _ = v.FirstObstacle(ctx, *v.Current, admittedAsWritten)
		}
		return cmp.Or(err, v.lookAtWanted(ctx))
	}
}

// UpTo returns the goal of a release that another root has. A variable that has it already, or a newer one, stays.
func UpTo(r Release) Goal {
	return func(ctx context.Context, v *Variable) error {
		a := v.Available(ctx)
		if selected := a.Selected(); a.Err != nil || selected != nil && !selected.Version.LessThan(r.Version) {
			v.Moves = solver.Nowhere
			return a.Err
		}
		err := v.setNewest(ctx, false)
		v.setExactly(r)
		return cmp.Or(err, v.lookAtWanted(ctx))
	}
}

// Stay is the goal of a variable that must not move.
func Stay(_ context.Context, v *Variable) error {
	v.Moves, v.excepted = solver.Nowhere, true
	return nil
}

// setNewest gives a variable the goal of its newest release, and lets it go back if it cannot keep the one that it has.
// With locks, a provider that has no entry is to get one, so its release is as new as any other.
func (v *Variable) setNewest(ctx context.Context, locks bool) (err error) {
	a, c := v.Available(ctx), v.catalog
	v.Goal, v.Moves = solver.Newest, solver.Forward
	switch {
	case a.Kind == Engine:
		v.Current = a.Current
		return nil
	case v.Current == nil:
		return nil
	case a.Current == nil && v.Module:
		const reason = "the call is on no release"
		v.CurrentObstacle = &Obstacle{Kind: Unlisted, Root: a.Root, Release: *v.Current, Reason: reason}
		return nil
	case a.Current == nil && locks:
		v.CurrentObstacle, err = v.FirstObstacle(ctx, *v.Current, v.Checks...)
	case v.Module:
		v.CurrentObstacle, err = v.FirstObstacle(ctx, *v.Current, c.NotDenied)
	default:
		v.CurrentObstacle, err = v.FirstObstacle(ctx, *v.Current, c.NotDenied, c.Listed)
	}
	// A mirror that lacks the release may only be behind, which is no reason to go back.
	if v.CurrentObstacle != nil && (v.CurrentObstacle.Kind != Unlisted || !a.Mirrored) {
		v.Moves = solver.EitherWay
	}
	return err
}

// setExactly narrows a variable's goal to one release. Another name for the version that it has is no move.
func (v *Variable) setExactly(r Release) {
	if v.Current != nil && v.Current.Version == r.Version && r.Version != (constraint.Version{}) {
		r = *v.Current
	}
	v.From, v.To, v.Wanted, v.named = &r, &r, &r, &r
}

// setNewestMajor narrows a variable's goal to the newest major that has a release which is not passed over.
func (v *Variable) setNewestMajor(ctx context.Context, releases []Release) error {
	for i, r := range slices.Backward(releases) {
		if v.Current != nil && v.CurrentObstacle == nil && !v.Current.Version.LessThan(r.Version) {
			break
		}
		o, err := v.Obstacle(ctx, r)
		if err != nil {
			return err
		}
		if o == nil || !o.IsPassedOver() {
			first := slices.IndexFunc(releases, func(other Release) bool {
				return constraint.SameMajor(other.Version, r.Version)
			})
			v.From, v.Wanted = &releases[first], &releases[i]
			return nil
		}
	}
	v.Wanted = v.Current
	if v.Current == nil {
		v.Wanted = &releases[len(releases)-1]
	}
	return nil
}

// lookAtWanted checks the release that the solver will try first. The solver asks one question at a time, and this way
// it finds most answers at hand.
func (v *Variable) lookAtWanted(ctx context.Context) error {
	_, err := v.Obstacle(ctx, *v.Wanted)
	return err
}

// NewestAdmitted returns the goal of the newest release that a call's range admits and the policy permits. It keeps
// every other call of the problem where it is, and every constraint as it is written.
func NewestAdmitted(p *Problem, u Use) Assignment {
	for _, v := range p.Variables {
		if v.Module {
			v.Moves = solver.Nowhere
		} else {
			v.Checks = append([]Check{admittedAsWritten}, v.Checks...)
		}
	}
	return Assignment{[]Use{u}, func(ctx context.Context, v *Variable) (err error) {
		v.Goal, v.Moves, v.Constraints = solver.Newest, solver.EitherWay, u.Constraints().Set()
		v.CurrentObstacle, err = v.FirstObstacle(ctx, *v.Current, v.catalog.Permitted)
		return err
	}}
}
