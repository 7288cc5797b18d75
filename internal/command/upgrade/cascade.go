package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/modules"
)

// conflict is a provider of which a root admits no version, now that some of its modules have moved.
type conflict struct {
	use           dependency.Use
	module        string                      // the release that has brought it about
	moved, remote modules.VersionRequirements // of the modules that have moved, and of all downloaded ones
}

// addGoalsForConflicts sets a goal for each provider that a moved module needs in a version which its root excludes.
// It reports whether it has set any.
func (p *planner) addGoalsForConflicts(ctx context.Context, files *gather.Gatherer, roots []*facts.Root) bool {
	var clashes []conflict
	for _, r := range roots {
		for _, provider := range r.Providers {
			if _, aimed := p.goalVersion(r, provider.Address); provider.Conflict != nil && !aimed {
				clashes = append(clashes, p.conflictOn(dependency.OfProvider(r, provider))...)
			}
		}
	}
	goals := len(p.goals)
	for _, alike := range screen.GroupBy(clashes, func(c conflict) [2]string {
		return [2]string{c.use.Name, c.moved.Set().Normal()}
	}) {
		p.resolveConflicts(ctx, files, alike)
	}
	return len(p.goals) > goals
}

// conflictOn returns nothing if the conflict is not of the upgrade's making, or if the moved modules disagree among
// themselves. The audit of the draft then reports it.
func (p *planner) conflictOn(u dependency.Use) []conflict {
	c, g, r := conflict{use: u}, &goal{Dependency: u.Dependency}, u.Root
	for _, call := range r.Calls {
		if call.Caller.Package != nil || call.Target == nil {
			continue
		}
		var demands modules.VersionRequirements
		for _, m := range call.Target.Below() {
			demands = append(demands, g.requirementsIn(r, m)...)
		}
		c.remote = append(c.remote, demands...)
		if w := p.callEdits[idOf(r, call.Call)]; len(demands) > 0 &&
			(w != nil && w.state == editWritten || p.isTarget(r, call.Call)) {
			c.moved, c.module = append(c.moved, demands...), call.Target.Package.Name
		}
	}
	if len(c.moved) == 0 || c.moved.Conflict() != nil {
		return nil
	}
	return []conflict{c}
}

// resolveConflicts takes the newest release that the moved modules admit. It prefers one for which no further module has to
// move.
func (p *planner) resolveConflicts(ctx context.Context, files *gather.Gatherer, clashes []conflict) {
	var offers []*dependency.Available
	var remote modules.VersionRequirements
	for _, c := range clashes {
		offers, remote = append(offers, dependency.AvailableFor(ctx, files, c.use)), append(remote, c.remote...)
	}
	offers = p.withoutFailedLookups(offers)
	if len(offers) == 0 {
		return
	}
	demands := clashes[0].moved.Set()
	if _, published := offers[0].Newest(remote.Set()); published {
		demands = remote.Set()
	}
	wanted := func(r dependency.Release) bool { return demands.Admits(r.Version) }
	if !slices.ContainsFunc(offers[0].Releases, wanted) {
		return
	}
	if to, found := (choice{planner: p, uses: offers, wanted: wanted, mayGoBack: true}).newest(ctx); found {
		p.Log.Reasons[p.addGoal(to, offers).Dependency] = fmt.Sprintf("%s needs \"%s\"",
			clashes[0].module, clashes[0].moved[0].Constraint)
	}
}
