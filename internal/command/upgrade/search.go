package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/gallop"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// fit says whether the constraints of a remote module admit a goal, or only lower or higher versions.
type fit int

const (
	fits fit = iota
	tooLow
	tooHigh
	uninstallable // that version of the module cannot be installed, or not all of it, or not by the root's engine
)

// excluding returns the constraints in and below a remote module that exclude the goal.
func (g *goal) excluding(r *facts.Root, top *modules.Module) (required modules.VersionRequirements) {
	for _, m := range top.Below() {
		if m.Package != nil {
			required = append(required, g.requirementsIn(r, m).Excluding(g.to.Version)...)
		}
	}
	return required
}

// fitOf reports whether a remote module admits the goal, and if not, whether it asks for a lower version or a higher.
func (g *goal) fitOf(r *facts.Root, top *modules.Module) fit {
	excluding := g.excluding(r, top)
	if len(excluding) == 0 {
		return fits
	}
	if floor := excluding[0].Constraint.Range().Floor(); floor != nil && g.to.Version.LessThan(floor.At) {
		return tooHigh
	}
	return tooLow
}

// searchKey is all that the search for a module's release depends on, so that hundreds of like calls share one search.
type searchKey struct {
	goal            *goal
	engine          lockfile.Engine
	source, version string
	ofUnit          bool
}

// searchResult is the outcome of a [search].
type searchResult struct {
	search    *search
	to        *dependency.Release // nil if no release fits
	violation *policy.Violation   // of the nearest release that would have fitted, or nil
}

// planModuleMove plans to move a call whose module excludes a goal to the nearest release that admits it. It stops
// the draft if there is none.
func (p *planner) planModuleMove(
	ctx context.Context, files *gather.Gatherer, g *goal, r *facts.Root, call *modules.Call,
) {
	excluding := g.excluding(r, call.Target)[0]
	u, hasReleases := dependency.OfCall(r, call)
	reason := fmt.Sprintf("%s needs %s \"%s\"", call.Target.Package.Name, g.Name, excluding.Constraint)
	if !hasReleases {
		p.Log.Refuse(r, call.Pos, reason+", and its source has no list of releases",
			"point the call at a version that admits "+g.String()+", and run this again")
		return
	}
	available := dependency.AvailableFor(ctx, files, u)
	if available.Err != nil {
		p.Log.AddError(r, available.Err)
		return
	}
	if available.Current == nil {
		p.Log.Refuse(r, call.Pos, reason+", and the call is on no tag to move on from",
			"choose a tag that admits "+g.String()+": lockaudit upgrade "+u.Name+"@TAG")
		return
	}
	key := searchKey{g, r.Engine.Name, call.Source.Parsed().Identity(), call.Version.Text, call.AsRoot}
	if _, known := p.searches[key]; !known {
		p.searches[key] = (&search{files: files, goal: g, available: available}).nearest(ctx)
	}
	switch result := p.searches[key]; {
	case result.search.err != nil:
		p.Log.AddError(r, result.search.err)
	case result.to != nil:
		if result.violation != nil {
			p.Log.PassOver(r, result.violation.String())
		}
		suits := func(other dependency.Release) bool { return result.search.suits(ctx, other) }
		p.planCallEdit(available, *result.to, suits, fmt.Sprintf("%s does not admit %s", available.Current.Name, g))
	case result.violation != nil:
		p.Log.Refuse(r, call.Pos, reason+", and "+result.violation.String(), result.violation.Remedy())
	default:
		p.Log.Refuse(r, call.Pos, fmt.Sprintf("%s, and no release of %s admits %s and can be installed here", reason,
			u.Name, g.to.Name), "ask its owner for such a release, or name a version of "+g.Name+" that it admits")
	}
}

// search tries releases of one call's module against a goal. Each try is a download.
type search struct {
	files     *gather.Gatherer
	goal      *goal
	available *dependency.Available
	err       error // the first look-up that has failed
}

// nearest returns the release nearest to the current one that admits the goal, and that the policy allows. It goes up
// from a module whose constraints are too low, and down from one whose constraints are too high.
func (s *search) nearest(ctx context.Context) searchResult {
	now := s.goal.fitOf(s.available.Root, s.available.Call.Target)
	releases := slices.DeleteFunc(slices.Clone(s.available.Releases), func(r dependency.Release) bool {
		return r.Version.Prerelease != "" || s.available.IsAt(r) || s.available.IsAhead(r) == (now == tooLow)
	})
	if now == tooHigh {
		slices.Reverse(releases)
	}
	result := searchResult{search: s}
	first := gallop.First(len(releases), func(i int) bool {
		at := s.fitOf(ctx, releases[i])
		return at != now && at != uninstallable
	})
	for _, r := range releases[first:] {
		violation, err := s.available.Violation(ctx, r)
		if s.err == nil {
			s.err = err
		}
		if violation != nil && result.violation != nil {
			continue // it is not worth a download
		}
		switch at := s.fitOf(ctx, r); {
		case s.err != nil || at != fits && at != now && at != uninstallable:
			return result
		case at == fits && violation != nil:
			result.violation = violation
		case at == fits:
			result.to = &r
			return result
		}
	}
	return result
}

// suits reports whether a release of the module admits the goal, and the policy allows it.
func (s *search) suits(ctx context.Context, r dependency.Release) bool {
	violation, err := s.available.Violation(ctx, r)
	return violation == nil && err == nil && s.fitOf(ctx, r) == fits
}

// fitOf downloads a release of the module, and returns how it fits the goal. A failed download is kept in s.err.
func (s *search) fitOf(ctx context.Context, release dependency.Release) fit {
	r, asked := s.available.Root, s.available.Call
	trial := s.files.Graphs.WithCallAt(ctx, r, asked, release.Name)
	for _, gap := range trial.Graph.Gaps {
		if gap.Kind == diag.NotFetched && s.err == nil {
			s.err = &diag.Diagnostic{Kind: diag.Unanswered, Message: gap.Reason, Hint: gap.Hint}
		}
	}
	i := slices.IndexFunc(trial.Calls, func(call facts.Call) bool {
		return call.Pos == asked.Pos && call.Name == asked.Name
	})
	if i < 0 || trial.Calls[i].Target == nil {
		return uninstallable
	}
	below := trial.Calls[i].Target.Below()
	invalid := slices.ContainsFunc(trial.Graph.Faults, func(f modules.Fault) bool {
		return f.Module.Package != nil && slices.Contains(below, f.Module)
	})
	forbidden := slices.ContainsFunc(trial.Graph.Gaps, func(g modules.Gap) bool {
		return g.ForbiddenByPolicy && slices.Contains(below, g.Module)
	})
	if invalid || forbidden || s.excludesEngine(trial, below) {
		return uninstallable
	}
	return s.goal.fitOf(r, trial.Calls[i].Target)
}

// excludesEngine reports whether some modules exclude the version of the root's engine. It is false if that version is
// not known, or is itself what moves.
func (s *search) excludesEngine(trial *facts.Root, below []*modules.Module) bool {
	engine := s.available.Root.Engine
	if s.goal.Kind == dependency.Engine || engine.Source == facts.NotKnown {
		return false
	}
	return anyFrom(trial.RequiredVersion.Excluding(engine.Version), below)
}
