package upgrade

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/render"
)

// adviser finds the commands that would work where an attempt is refused. The solver has tried each that it gives.
type adviser struct{ *attempt }

// suggestCommands adds two commands to the log of a refusal, where they would work: the one that moves the other roots,
// and the one that takes the rest as far as they can go. It fails only if ctx ends.
func (a adviser) suggestCommands(ctx context.Context) error {
	held := map[string]bool{}
	if len(a.job.Targets) == 0 || !a.holdBlockedRoots(held) {
		return nil
	}
	a.Log.CommandForOthers = a.commandWhereItWorks(ctx, a.job.Targets, held)
	free := map[string]bool{}
	for _, r := range a.Dependents.Chosen {
		if !held[r.Path()] {
			free[r.Path()] = true
		}
	}
	for _, targets := range a.lesserTargets() {
		if a.Log.NearestCommand == "" {
			a.Log.NearestCommand = a.commandWhereItWorks(ctx, targets, maps.Clone(free))
		}
	}
	return context.Cause(ctx)
}

// attemptQuietly is [job.attempt] for a command that is only suggested, so a conflict is logged with no words.
func (j job) attemptQuietly(ctx context.Context, g goals, without map[string]bool) (*attempt, error) {
	a, err := j.attempt(ctx, g, without)
	if err != nil || a.solution == nil {
		return a, err
	}
	for _, c := range a.solution.Conflicts {
		a.Log.Add(change.Diagnostic{Status: edit.Refused, Roots: change.Paths(a.problem.Explain(ctx, c).Roots)})
	}
	return a, nil
}

// movingRoots returns the roots in which something moves. There are none if the draft is stopped.
func movingRoots(a *attempt) []*facts.Root {
	if a.Log.Stopped() {
		return nil
	}
	moves := map[*facts.Root]bool{}
	for v, c := range a.chosen {
		for _, u := range v.Uses {
			getsEntry := u.Provider != nil && u.Provider.Entry == nil && a.keepsLock(u.Root)
			moves[u.Root] = moves[u.Root] || c.Moves() || getsEntry
		}
	}
	return slices.DeleteFunc(slices.Clone(a.Dependents.Chosen), func(r *facts.Root) bool { return !moves[r] })
}

// lesserTargets returns lists of targets that ask for less than the request, the nearest to it first.
// Each has, in place of a target that cannot be met, a series that some root can reach.
func (a adviser) lesserTargets() (lists [][]dependency.Target) {
	if a.solution == nil {
		return nil
	}
	reachable := map[dependency.Target][]dependency.Release{}
	for _, conflict := range a.solution.Conflicts {
		v := a.problem.Variable(conflict.Variable)
		if reachable[v.Target] == nil {
			reachable[v.Target] = []dependency.Release{}
		}
		if c, chosen := a.chosen[v]; chosen && c.Moves() && !v.Use().IsOnDate() {
			reachable[v.Target] = append(reachable[v.Target], c.Release)
		}
	}
	series, most := map[dependency.Target][]string{}, 0
	for t, releases := range reachable {
		slices.SortFunc(releases, dependency.Compare)
		for _, r := range slices.Backward(releases) {
			series[t] = slices.Compact(append(series[t], dependency.SeriesOf(r.Version)))
		}
		most = max(most, len(series[t]), 1)
	}
	for i := range most {
		var targets []dependency.Target
		for _, t := range a.job.Targets {
			if options := series[t]; len(options) > 0 {
				targets = append(targets, dependency.Target{Name: t.Name, Version: options[min(i, len(options)-1)]})
			} else if reachable[t] == nil {
				targets = append(targets, t)
			}
		}
		lists = append(lists, targets)
	}
	return lists
}

// commandWithEngine returns the command that also moves the engine, to the nearest minor that meets some constraints.
func (a adviser) commandWithEngine(ctx context.Context, required constraint.Set) string {
	engine := dependency.Target{Name: "engine"}
	releases := a.job.catalog.Available(ctx, dependency.OfEngine(a.users()[0])).Releases
	fits := func(r dependency.Release) bool { return r.Version.Prerelease == "" && required.Admits(r.Version) }
	if i := slices.IndexFunc(releases, fits); i >= 0 {
		engine.Version = fmt.Sprintf("%d.%d", releases[i].Version.Major, releases[i].Version.Minor)
	}
	held := map[string]bool{}
	command := a.commandWhereItWorks(ctx, slices.Concat([]dependency.Target{engine}, a.job.Targets), held)
	if command == "" || len(held) > 0 || len(a.job.Targets) == 0 {
		return "first run " + render.Command("upgrade", engine.String())
	}
	return command
}

// commandWhereItWorks returns the command for some targets in those chosen roots where the solver meets them,
// or "" if it would move nothing. It leaves out the roots whose paths are in held, and adds to those.
func (a adviser) commandWhereItWorks(ctx context.Context, targets []dependency.Target, held map[string]bool) string {
	j := a.job
	j.Targets = targets
	goals, err := j.goals(ctx)
	if err != nil || len(targets) == 0 {
		return ""
	}
	other, err := j.attemptQuietly(ctx, goals, held)
	for err == nil && other.holdBlockedRoots(held) {
		other, err = j.attemptQuietly(ctx, goals, held)
	}
	if err != nil || len(movingRoots(other)) == 0 {
		return ""
	}
	return a.commandFor(j.Request, movingRoots(other))
}

// commandFor returns the command line for a request in some of the chosen roots, and in no other.
func (a adviser) commandFor(r Request, roots []*facts.Root) string {
	isAmong := func(root *facts.Root) bool { return slices.Contains(roots, root) }
	rest := slices.DeleteFunc(slices.Clone(a.Dependents.Chosen), isAmong)
	isUnused := func(name string) bool {
		_, err := dependency.Find(name, roots)
		return err != nil
	}
	r.Targets = slices.DeleteFunc(slices.Clone(r.Targets), func(t dependency.Target) bool { return isUnused(t.Name) })
	r.Except = slices.DeleteFunc(slices.Clone(r.Except), isUnused)
	words := r.words()
	for i, t := range r.Targets {
		if _, err := a.Gatherer.Workspace.Resolve(t.String()); i > 0 && err == nil { // it would be taken for a path
			words[1+i] += "@latest"
		}
	}
	return a.Command(words, roots, slices.Concat(rest, a.Dependents.AllLeftOut(nil)))
}
