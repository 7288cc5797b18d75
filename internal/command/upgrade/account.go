package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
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

// checkTargets stops the draft for a target that has no such release. It only warns of a git call that is on no
// version, or whose series of tags lacks a release that another series has.
func (a *attempt) checkTargets(ctx context.Context) {
	for _, t := range a.job.Targets {
		variables := a.variablesOf(t)
		anyHasIt := slices.ContainsFunc(variables, func(v *dependency.Variable) bool { return v.Wanted != nil })
		for _, v := range variables {
			if v.Wanted != nil && v.Goal == solver.Follow {
				const warning = "%s stays at %s, which is past %s.x: only a full version takes it back"
				for _, r := range v.Roots() {
					a.Log.Warn(r, fmt.Sprintf(warning, v.Name(), v.Current.Name, t.Version))
				}
			}
			if v.Wanted != nil || v.Err != nil {
				continue
			}
			available := v.Available(ctx)
			newest, published := available.Newest(nil)
			isGit := v.Module && available.Call.Source.Kind.HasTags()
			for _, r := range v.Roots() {
				switch {
				case isGit && t.Version == "":
					const warning = "a call stays on %s, which is no version: to move it, name a tag, as in %s@TAG"
					a.Log.Warn(r, fmt.Sprintf(warning, cmp.Or(v.Current.Name, "the default branch"), v.Name()))
				case isGit && anyHasIt:
					a.Log.Warn(r, fmt.Sprintf("a call stays on %s, since its series of tags has no %s", v.Current.Name, t.Version))
				case !published:
					a.Log.Refuse(r, diag.Span{}, v.Name()+" has no releases", "correct its source, or supply a token that can see it")
				default:
					a.Log.Refuse(r, diag.Span{}, fmt.Sprintf("%s has no release %s", v.Name(), t.Version),
						"name a published one: the newest is "+newest.Name)
				}
			}
		}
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
	lines := dependency.PassedOver(slices.DeleteFunc(e.Obstacles, func(o *dependency.Obstacle) bool { return !o.IsPassedOver() }))
	steps := slices.DeleteFunc(e.Steps, func(s dependency.Step) bool { return s.PassedOver })
	for _, r := range e.Roots {
		for _, line := range lines {
			a.Log.PassOver(r, line)
		}
		if len(steps) > 0 {
			a.Log.PassOver(r, heading, steps...)
		}
	}
}

// warnOfOpenEnds names the remote modules that admit a provider's new major only because they set no ceiling. They may
// be from before that major, and init cannot tell.
func (a *attempt) warnOfOpenEnds(ctx context.Context) {
	for _, v := range a.problem.Variables {
		release := a.releaseOf(v)
		if release == nil {
			continue
		}
		required, _ := a.problem.Requirements(ctx, v, *release) // the solver has had this answer
		for _, on := range text.GroupBy(required, func(r solver.Requirement) *solver.Variable { return r.On }) {
			provider := a.problem.Variable(on[0].On)
			from, to := provider.Current, a.releaseOf(provider)
			if provider.Use().Kind != dependency.Provider || from == nil || to.Version.Major <= from.Version.Major {
				continue
			}
			knowsMajor := func(r solver.Requirement) bool {
				return r.Constraint != nil && (r.Constraint.Range().Ceiling() != nil || !r.Constraint.Bounds(from.Version))
			}
			if !slices.ContainsFunc(on, knowsMajor) {
				major := fmt.Sprintf("%s %d", provider.Name(), to.Version.Major)
				a.Log.AddOpenEnd(change.OpenEnd{
					Major: major, Module: v.Name(), Release: release.Name, Roots: change.Paths(provider.Roots()),
				})
			}
		}
	}
}

// warnOfSplits warns of the variables that were together, and are not any more.
func (a *attempt) warnOfSplits() {
	for _, group := range a.problem.Together() {
		first := a.releaseOf(group[0])
		for _, v := range group[1:] {
			switch to, r := a.releaseOf(v), v.Use().Root; {
			case v.Module && to.Name != first.Name:
				a.Log.Warn(r, fmt.Sprintf("the calls of %s that were on %s end on %s and %s", v.Name(), v.Current.Name, first.Name, to.Name))
			case !constraint.SameMajor(to.Version, first.Version):
				a.Log.Warn(r, fmt.Sprintf("%s %s and %s %s end majors apart", group[0].Name(), first.Name, v.Name(), to.Name))
			}
		}
	}
}

// summarize writes the summaries into the log.
func (a *attempt) summarize() {
	switch r := a.job.Request; {
	case r.All:
		series := "major"
		if r.Patch {
			series = "minor"
		}
		a.Log.Summaries = summaries(a.countMoves()+", each within its "+series, "No dependency can move within its "+series+".")
	case r.Like != "":
		a.Log.Summaries = summaries(a.countMoves()+" up to "+r.Like, "No dependency has to move up to "+r.Like+".")
	default:
		var moves, states []string
		for _, t := range r.Targets {
			name, to := a.describeTarget(t)
			move, state := name+" to "+to, name+" is at "+to+" already"
			switch isHeldBack := func(v *dependency.Variable) bool { return a.chosen[v].HeldBack != nil }; {
			case to == "":
				move, state = name, name+" has no version to move from"
			case slices.ContainsFunc(a.variablesOf(t), isHeldBack):
				state += ", the newest that can be had"
			}
			moves, states = append(moves, move), append(states, state)
		}
		a.Log.Summaries = summaries(strings.Join(moves, " and "), strings.Join(states, ", and ")+".")
	}
}

// countMoves returns the words for how many dependencies move.
func (a *attempt) countMoves() string {
	moved := map[string]bool{}
	for v, c := range a.chosen {
		if c.Moves() && v.Goal != solver.Follow {
			moved[v.Name()] = true
		}
	}
	if len(moved) == 0 || a.Log.Stopped() {
		return "the dependencies"
	}
	return text.Count(len(moved), "dependency")
}

func summaries(move, unchanged string) change.Summaries {
	return change.Summaries{
		Changed:   "Moved " + move + ".",
		DryRun:    "Would move " + move + ".",
		Unchanged: unchanged,
		Stopped:   "Cannot move " + move + ".",
	}
}

// describeTarget returns the name of a target, and the releases that it takes. If the draft is stopped, those are the
// ones that it would have taken with nothing in the way.
func (a *attempt) describeTarget(t dependency.Target) (name, to string) {
	var names []string
	var reached, beyond []dependency.Release
	for _, v := range a.variablesOf(t) {
		names = append(names, v.Name())
		switch c, chosen := a.chosen[v]; {
		case v.Wanted == nil:
		case v.Goal == solver.Follow:
			beyond = append(beyond, *v.Current)
		case chosen && !a.Log.Stopped():
			reached = append(reached, c.Release)
		default:
			reached = append(reached, *v.Wanted)
		}
	}
	if len(reached) == 0 {
		reached = beyond
	}
	if names = text.Distinct(names); len(names) != 1 {
		names = []string{source.Redact(t.Name)}
	}
	return names[0], text.Some(dependency.SortedNames(reached), 3)
}
