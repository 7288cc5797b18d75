package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// variablesOf returns the variables of a target's uses in the roots that take part, each once.
func (a *attempt) variablesOf(t dependency.Target) (variables []*dependency.Variable) {
	seen := map[*dependency.Variable]bool{nil: true}
	for _, u := range a.goals.uses[t] {
		if v := a.problem.Of(u); !seen[v] {
			seen[v], variables = true, append(variables, v)
		}
	}
	return variables
}

// checkTargets says of each variable of a target that has got no goal why that is.
func (a *attempt) checkTargets(ctx context.Context) {
	for _, t := range a.job.Targets {
		variables := a.variablesOf(t)
		anyHasIt := slices.ContainsFunc(variables, func(v *dependency.Variable) bool { return v.Wanted != nil })
		for _, v := range variables {
			if v.Goal != solver.Follow || v.Err != nil {
				continue
			}
			reason, remedy := whyNoGoal(ctx, v, anyHasIt)
			for _, r := range v.Roots() {
				if remedy == "" {
					a.Log.Warn(r, reason)
				} else {
					a.Log.Refuse(r, diag.Span{}, reason, remedy)
				}
			}
		}
	}
}

// whyNoGoal returns why a variable that the user has named stays. There is a remedy only if that is a reason to stop.
// anyHasIt says that another of the target's variables has the release.
func whyNoGoal(ctx context.Context, v *dependency.Variable, anyHasIt bool) (reason, remedy string) {
	name, version := v.Name(), v.Target.Version
	newest, published := v.Available(ctx).Newest(nil)
	switch isGit := v.Module && v.Use().Call.Source.Kind.HasTags(); {
	case v.Wanted != nil:
		const past = "%s stays at %s, which is past %s.x: only a full version takes it back"
		return fmt.Sprintf(past, name, v.Current.Name, version), ""
	case isGit && version == "":
		const noVersion = "a call stays on %s, which is no version: to move it, name a tag, as in %s@TAG"
		return fmt.Sprintf(noVersion, cmp.Or(v.Current.Name, "the default branch"), name), ""
	case isGit && anyHasIt:
		return fmt.Sprintf("a call stays on %s, since its series of tags has no %s", v.Current.Name, version), ""
	case !published:
		return name + " has no releases", "correct its source, or supply a token that can see it"
	default:
		return name + " has no release " + version, "name a published one: the newest is " + newest.Name
	}
}

// logHeldBack says why newer releases were not taken. It stops the draft for a variable that it would be wrong to call
// up to date: see [attempt.isStuck].
func (a *attempt) logHeldBack(ctx context.Context) {
	failed := map[*solver.Variable]bool{}
	for _, c := range a.solution.Conflicts {
		failed[c.Variable] = true
		if a.job.All {
			e := a.problem.Explain(ctx, c)
			a.passOver(e, e.Variable.Name()+" is held back")
		}
	}
	for _, c := range a.solution.Choices {
		v := a.problem.Variable(c.Variable)
		switch {
		case failed[c.Variable]:
		case c.HeldBack != nil:
			e := a.problem.Explain(ctx, *c.HeldBack)
			if !c.Moves() && a.isStuck(e) {
				a.refuse(e, c)
			} else {
				a.passOver(e, fmt.Sprintf("%s %s is held back", v.Name(), v.Wanted.Name))
			}
		case v.Goal == solver.Follow:
			// A module has passed over what lies before its new release, and a provider what lies beyond.
			isBesideThePoint := func(o *dependency.Obstacle) bool {
				return !o.IsPassedOver() || (dependency.Compare(o.Release, c.Release) < 0) != v.Module
			}
			for _, line := range dependency.PassedOver(slices.DeleteFunc(v.Tried(ctx), isBesideThePoint)) {
				a.Log.PassOver(v.Use().Root, line)
			}
		}
	}
}

// isStuck reports whether a variable that stays would move but for a look-up that has failed. For one that the user has
// named, that also goes for what the policy could not learn, and for an edit that the user has to make.
func (a *attempt) isStuck(e dependency.Explanation) bool {
	return slices.ContainsFunc(e.Obstacles, func(o *dependency.Obstacle) bool {
		isUnchecked := o.Violation != nil && o.Violation.Kind.IsGap()
		return isUnchecked && o.Violation.Unanswered || !a.job.All && (isUnchecked || o.Kind == dependency.Uneditable)
	})
}

// passOver logs why a variable takes none of some releases. heading leads the steps that involve more than the release.
func (a *attempt) passOver(e dependency.Explanation, heading string) {
	needsSteps := func(o *dependency.Obstacle) bool { return !o.IsPassedOver() }
	lines := dependency.PassedOver(slices.DeleteFunc(e.Obstacles, needsSteps))
	steps := slices.DeleteFunc(e.Steps, func(s dependency.Step) bool { return s.PassedOver })
	for _, r := range e.Roots {
		for _, line := range lines {
			a.Log.PassOver(r, line)
		}
	}
	if len(steps) > 0 {
		cause := strings.Join(e.Members, " ")
		a.Log.AddPassedOver(change.Note{Text: heading, Roots: change.Paths(e.Roots), Steps: steps, Cause: cause})
	}
}
