package upgrade

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// summarize returns the sentences that sum an attempt up.
func summarize(a *attempt) change.Summaries {
	switch r := a.job.Request; {
	case r.Patch:
		return summaries(countMoves(a)+", each within its minor", "No dependency can move within its minor.")
	case r.All:
		return summaries(countMoves(a)+", each within its major", "No dependency can move within its major.")
	case r.Like != "":
		return summaries(countMoves(a)+" to match "+r.Like, "No dependency is behind "+r.Like+".")
	}
	var moves, states []string
	isHeldBack := func(v *dependency.Variable) bool { return a.chosen[v].HeldBack != nil }
	for _, t := range a.job.Targets {
		name, to := describeTarget(a, t)
		move, state := name+" to "+to, name+" is at "+to+" already"
		switch {
		case to == "":
			move, state = name, name+" has no version to move from"
		case isOnlyRemoved(a.Log, name):
			move = "the modules that needed " + name + ", which is now removed"
		case slices.ContainsFunc(a.variablesOf(t), isHeldBack):
			state += ", the newest that can be had"
		}
		moves, states = append(moves, move), append(states, state)
	}
	return summaries(strings.Join(moves, " and "), strings.Join(states, ", and ")+".")
}

// isOnlyRemoved reports whether a provider is gone from each root in which it has changed.
func isOnlyRemoved(log *change.Log, name string) bool {
	moves := slices.DeleteFunc(log.AskedFor(), func(m change.Move) bool { return m.Name != name })
	return len(moves) > 0 && !slices.ContainsFunc(moves, func(m change.Move) bool { return m.To != "" })
}

// countMoves returns the words for how many dependencies move.
func countMoves(a *attempt) string {
	var names []string
	for _, m := range a.Log.AskedFor() {
		names = append(names, m.Name)
	}
	if len(names) == 0 || a.Log.Stopped() {
		return "the dependencies"
	}
	return text.Count(len(text.Distinct(names)), "dependency")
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
func describeTarget(a *attempt, t dependency.Target) (name, to string) {
	var names []string
	var moved, reached, beyond []dependency.Release
	for _, v := range a.variablesOf(t) {
		names = append(names, v.Name())
		switch c, chosen := a.chosen[v]; {
		case v.Wanted == nil:
		case v.Goal == solver.Follow:
			beyond = append(beyond, *v.Current)
		case chosen && !a.Log.Stopped() && c.Moves():
			moved = append(moved, c.Release)
		case chosen && !a.Log.Stopped():
			reached = append(reached, c.Release)
		default:
			reached = append(reached, *v.Wanted)
		}
	}
	if len(moved) > 0 {
		reached = moved
	} else if len(reached) == 0 {
		reached = beyond
	}
	name = source.Redact(t.Name)
	if len(text.Distinct(names)) == 1 {
		name = names[0]
	}
	return name, text.Some(dependency.SortedNames(reached), 3)
}
