package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/gallop"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// side says how the constraints of a remote module lie beside a goal.
type side int

const (
	fits side = iota
	tooLow
	tooHigh
	broken // that version of the module cannot be installed, or not all of it, or not by the root's engine
)

// blockers returns the constraints in and below a remote module that exclude the goal.
func (g *goal) blockers(r *facts.Root, top *modules.Module) (demands modules.VersionRequirements) {
	for _, m := range top.Below() {
		if m.Package != nil {
			demands = append(demands, g.demandsIn(r, m).Excluding(g.to.Version)...)
		}
	}
	return demands
}

func (g *goal) sideOf(r *facts.Root, top *modules.Module) side {
	blockers := g.blockers(r, top)
	if len(blockers) == 0 {
		return fits
	}
	if floor := blockers[0].Constraint.Range().Floor(); floor != nil && g.to.Version.LessThan(floor.At) {
		return tooHigh
	}
	return tooLow
}

// wayKey is all that the search for a module's version depends on, so that hundreds of like calls share one.
type wayKey struct {
	goal            *goal
	engine          lockfile.Engine
	source, version string
	ofUnit          bool
}

// way is the outcome of that search.
type way struct {
	search    *search
	to        *dependency.Release // nil if no release fits
	objection *policy.Violation   // to the nearest release that would have fitted
}

// makeWay wishes for the nearest release of a module that admits a goal, or stops the draft.
func (p *planner) makeWay(ctx context.Context, files *gather.Gatherer, g *goal, r *facts.Root, call *modules.Call) {
	blocker := g.blockers(r, call.Target)[0]
	u, hasReleases := dependency.OfCall(r, call)
	reason := fmt.Sprintf("%s needs %s \"%s\"", call.Target.Package.Name, g.Name, blocker.Constraint)
	if !hasReleases {
		p.Account.Stop(r, call.Pos, reason+", and its source has no list of releases",
			"point the call at a version that admits "+g.String()+", and run this again")
		return
	}
	offer := dependency.AvailableFor(ctx, files, u)
	if offer.Err != nil {
		p.Account.Fail(r, offer.Err)
		return
	} else if offer.Current == nil {
		p.Account.Stop(r, call.Pos, reason+", and the call is on no tag to move on from",
			"choose a tag that admits "+g.String()+": lockaudit upgrade "+u.Name+"@TAG")
		return
	}
	key := wayKey{g, r.Engine.Name, call.Source.Parsed().Identity(), call.Version.Text, call.AsRoot}
	if _, known := p.ways[key]; !known {
		p.ways[key] = (&search{files: files, goal: g, offer: offer}).nearest(ctx)
	}
	switch w := p.ways[key]; {
	case w.search.failure != nil:
		p.Account.Fail(r, w.search.failure)
	case w.to != nil:
		if w.objection != nil {
			p.Account.PassOver(r, w.objection.String())
		}
		suits := func(other dependency.Release) bool { return w.search.suits(ctx, other) }
		p.wish(offer, *w.to, suits, fmt.Sprintf("%s does not admit %s", offer.Current.Name, g))
	case w.objection != nil:
		p.Account.Stop(r, call.Pos, reason+", and "+w.objection.String(), w.objection.Remedy())
	default:
		p.Account.Stop(r, call.Pos, fmt.Sprintf("%s, and no release of %s admits %s and can be installed here", reason,
			u.Name, g.to.Name), "ask its owner for such a release, or name a version of "+g.Name+" that it admits")
	}
}

// search tries releases of one call's module against a goal. Each try is a download.
type search struct {
	files   *gather.Gatherer
	goal    *goal
	offer   *dependency.Available
	failure error // the first look-up that has failed
}

// nearest goes up from a module whose constraints are too low, and down from one whose constraints are too high.
func (s *search) nearest(ctx context.Context) way {
	now := s.goal.sideOf(s.offer.Root, s.offer.Call.Target)
	releases := slices.DeleteFunc(slices.Clone(s.offer.Releases), func(r dependency.Release) bool {
		return r.Version.Prerelease != "" || s.offer.IsAt(r) || s.offer.IsAhead(r) == (now == tooLow)
	})
	if now == tooHigh {
		slices.Reverse(releases)
	}
	w := way{search: s}
	first := gallop.First(len(releases), func(i int) bool {
		at := s.try(ctx, releases[i])
		return at != now && at != broken
	})
	for _, r := range releases[first:] {
		objection, err := s.offer.Violation(ctx, r)
		if s.failure == nil {
			s.failure = err
		}
		if objection != nil && w.objection != nil {
			continue // it is not worth a download
		}
		switch at := s.try(ctx, r); {
		case s.failure != nil || at != fits && at != now && at != broken:
			return w
		case at == fits && objection != nil:
			w.objection = objection
		case at == fits:
			w.to = &r
			return w
		}
	}
	return w
}

func (s *search) suits(ctx context.Context, r dependency.Release) bool {
	objection, err := s.offer.Violation(ctx, r)
	return objection == nil && err == nil && s.try(ctx, r) == fits
}

func (s *search) try(ctx context.Context, release dependency.Release) side {
	r, asked := s.offer.Root, s.offer.Call
	trial := s.files.Graphs.WithCallAt(ctx, r, asked, release.Name)
	for _, gap := range trial.Graph.Gaps {
		if gap.Kind == diag.NotFetched && s.failure == nil {
			s.failure = &diag.Diagnostic{Kind: diag.Unanswered, Message: gap.Reason, Hint: gap.Hint}
		}
	}
	i := slices.IndexFunc(trial.Calls, func(call facts.Call) bool {
		return call.Pos == asked.Pos && call.Name == asked.Name
	})
	if i < 0 || trial.Calls[i].Target == nil {
		return broken
	}
	below := trial.Calls[i].Target.Below()
	if slices.ContainsFunc(trial.Graph.Faults, func(f modules.Fault) bool {
		return f.Module.Package != nil && slices.Contains(below, f.Module)
	}) {
		return broken
	}
	if slices.ContainsFunc(trial.Graph.Gaps, func(g modules.Gap) bool {
		return g.Barred && slices.Contains(below, g.Module)
	}) || s.shutsOutEngine(trial, below) {
		return broken
	}
	return s.goal.sideOf(r, trial.Calls[i].Target)
}

// shutsOutEngine reports whether some modules exclude the version of the root's engine, where that is known and is not
// to move.
func (s *search) shutsOutEngine(trial *facts.Root, below []*modules.Module) bool {
	engine := s.offer.Root.Engine
	if s.goal.Kind == dependency.Engine || engine.Source == facts.NotKnown {
		return false
	}
	return slices.ContainsFunc(trial.RequiredVersion.Excluding(engine.Version),
		func(d modules.VersionRequirement) bool {
			return slices.Contains(below, d.Module)
		})
}
