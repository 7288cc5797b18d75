package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
)

// conflict is a provider of which a root admits no version, after some of its modules have moved.
type conflict struct {
	use           dependency.Use
	module        string                      // the release that has brought it about
	moved, remote modules.VersionRequirements // of the modules that have moved, and of all downloaded ones
}

// addGoalsForConflicts adds a goal for each provider that a moved module needs in a version which its root excludes. It
// reports whether it has added any.
func (p *planner) addGoalsForConflicts(ctx context.Context, files *gather.Gatherer, roots []*facts.Root) bool {
	var conflicts []conflict
	for _, r := range roots {
		for _, provider := range r.Providers {
			if _, hasGoal := p.goalVersion(r, provider.Address); provider.Conflict != nil && !hasGoal {
				conflicts = append(conflicts, p.conflictOn(dependency.OfProvider(r, provider))...)
			}
		}
	}
	goals := len(p.goals)
	key := func(c conflict) [2]string { return [2]string{c.use.Name, c.moved.Set().Normal()} }
	for _, alike := range text.GroupBy(conflicts, key) {
		p.resolveConflicts(ctx, files, alike)
	}
	return len(p.goals) > goals
}

// conflictOn returns the conflict on a provider, as a list of one. The list is empty if no moved module has a part in
// it, or if the moved modules disagree among themselves, and the audit of the draft then reports it.
func (p *planner) conflictOn(u dependency.Use) []conflict {
	r := u.Root
	c := conflict{use: u}
	g := &goal{Dependency: u.Dependency}
	for _, call := range r.Calls {
		if call.Caller.Package != nil || call.Target == nil {
			continue
		}
		var required modules.VersionRequirements
		for _, m := range call.Target.Below() {
			required = append(required, g.requirementsIn(r, m)...)
		}
		c.remote = append(c.remote, required...)
		e := p.callEdits[idOf(r, call.Call)]
		edited := e != nil && e.state == editWritten
		if len(required) > 0 && (edited || p.isTarget(r, call.Call)) {
			c.moved = append(c.moved, required...)
			c.module = call.Target.Package.Name
		}
	}
	if len(c.moved) == 0 || c.moved.Conflict() != nil {
		return nil
	}
	return []conflict{c}
}

// resolveConflicts adds a goal for the newest release of a provider that the moved modules admit. It prefers one for
// which no further module has to move.
func (p *planner) resolveConflicts(ctx context.Context, files *gather.Gatherer, conflicts []conflict) {
	var uses []*dependency.Available
	var remote modules.VersionRequirements
	for _, c := range conflicts {
		uses = append(uses, dependency.AvailableFor(ctx, files, c.use))
		remote = append(remote, c.remote...)
	}
	uses = p.withoutFailedLookups(uses)
	if len(uses) == 0 {
		return
	}
	required := conflicts[0].moved.Set()
	if _, published := uses[0].Newest(remote.Set()); published {
		required = remote.Set()
	}
	wanted := func(r dependency.Release) bool { return required.Admits(r.Version) }
	if !slices.ContainsFunc(uses[0].Releases, wanted) {
		return
	}
	if to, found := (choice{planner: p, uses: uses, wanted: wanted, mayGoBack: true}).newest(ctx); found {
		g := p.addGoal(to, uses)
		first := conflicts[0]
		p.Log.Reasons[g.Dependency] = fmt.Sprintf("%s needs \"%s\"", first.module, first.moved[0].Constraint)
	}
}
