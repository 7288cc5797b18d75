package dependency

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/modules"
)

// WithRemedies returns the roots, each with the runs of upgrade that would end its conflicts and take it off denied
// releases. Online, the solver has tried each of those. It fails only if ctx ends.
func WithRemedies(ctx context.Context, g *gather.Gatherer, roots []*facts.Root) ([]*facts.Root, error) {
	findings := findingsIn(roots)
	if len(findings) == 0 {
		return roots, nil
	}
	catalog := NewCatalog(g)
	roots = slices.Clone(roots)
	places := map[*facts.Root]int{}
	for i, r := range roots {
		places[r] = i
	}
	for _, f := range findings {
		upgrade := catalog.remedyFor(ctx, f)
		if upgrade == nil {
			continue
		}
		for _, r := range f.roots {
			mended := new(*roots[places[r]])
			mended.Upgrades = map[string]facts.Upgrade{f.key: *upgrade}
			maps.Copy(mended.Upgrades, roots[places[r]].Upgrades)
			roots[places[r]] = mended
		}
	}
	return roots, context.Cause(ctx)
}

// remedyFor returns the upgrade that mends a finding, or nil.
// For a conflict, it would sooner move the downloaded modules than edit a constraint of the user's.
func (c *Catalog) remedyFor(ctx context.Context, f *finding) *facts.Upgrade {
	if slices.ContainsFunc(f.roots, func(r *facts.Root) bool { return !r.Whole() }) && f.conflict != nil {
		return nil // upgrade moves no provider where a part is not seen
	}
	r := remedy{Catalog: c, finding: f}
	switch online := c.gatherer.Session.Web != nil; {
	case f.conflict == nil && !online:
		return r.upgrade(Target{f.uses[0].Name, "VERSION"})
	case f.conflict == nil:
		return r.nearestMove(ctx)
	case online:
		if upgrade := r.withSharers(ctx).nearestMove(ctx); upgrade != nil {
			return upgrade
		}
	}
	return r.raise(ctx)
}

// remedy is the search for the upgrade that mends one finding.
type remedy struct {
	*Catalog
	*finding
	outside []*facts.Root // they have the finding too, and share a call, but are no part of this run
}

// withSharers adds the other roots that have the same conflict through the same calls.
func (r remedy) withSharers(ctx context.Context) remedy {
	f := *r.finding
	r.finding = &f
	var entries []discover.Entry
	for _, member := range f.conflict {
		if call := member.Module.OwnCall(); call != nil {
			entries = append(entries, r.otherReaders(call)...)
		}
	}
	slices.SortFunc(entries, func(a, b discover.Entry) int { return cmp.Compare(a.Dir, b.Dir) })
	entries = slices.CompactFunc(entries, func(a, b discover.Entry) bool { return a.Dir == b.Dir })
	others, _ := r.gatherer.Load(ctx, entries) // it fails only if ctx ends
	for _, other := range findingsIn(others) {
		if other.key == f.key {
			f.uses, f.roots = slices.Concat(f.uses, other.uses), slices.Concat(f.roots, other.roots)
			r.outside = append(r.outside, other.roots...)
		}
	}
	return r
}

// otherReaders returns the roots without the finding that read a call.
func (r remedy) otherReaders(call *modules.Call) []discover.Entry {
	_, at := facts.Selector(call)
	entries, _ := r.gatherer.Finder.Search(at.Filename) // only the search of a folder can fail
	return r.without(entries)
}

// sharesLock reports whether a root without the finding uses a root's lock file.
func (r remedy) sharesLock(root *facts.Root) bool {
	finder := r.gatherer.Finder
	return len(r.without(finder.WithLockSharers([]discover.Entry{{Folder: finder.Folder(root.Dir)}}))) > 0
}

// without returns those of some entries that are roots, and do not have the finding.
func (r remedy) without(entries []discover.Entry) []discover.Entry {
	has := map[string]bool{}
	for _, root := range r.roots {
		has[root.Dir] = true
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e discover.Entry) bool { return e.Library || has[e.Dir] })
}

// problem returns the problem of the roots that have the finding.
func (r remedy) problem(ctx context.Context) (*Problem, error) {
	var shared once.Map[diag.Span, bool]
	return r.NewProblem(ctx, r.roots, Limits{
		Platforms: func(_ context.Context, u Use) ([]platform.Platform, error) { return u.Root.Platforms, nil },
		NotShared: func(_ context.Context, u Use, _ Release) (*Obstacle, error) {
			isShared := u.Kind == Provider && r.sharesLock(u.Root) ||
				u.Kind == Module && shared.Get(u.Call.Pos, func() bool { return len(r.otherReaders(u.Call)) > 0 })
			if isShared {
				return &Obstacle{Kind: Uneditable}, nil
			}
			return nil, nil
		},
	})
}

// nearestMove returns the upgrade that makes the smallest move which ends the finding, or nil.
// For a conflict, that is a move of modules under the user's constraints as they are.
func (r remedy) nearestMove(ctx context.Context) *facts.Upgrade {
	p, err := r.problem(ctx)
	if err != nil || p.SetGoals(ctx, Assignment{r.uses, r.mend}) != nil {
		return nil
	}
	for _, v := range p.Variables {
		if v.Module && v.Moves == solver.Forward && r.conflict != nil {
			v.Moves = solver.BackIfNeeded
		}
	}
	solution, err := p.Solve(ctx)
	if err != nil || len(solution.Conflicts) > 0 {
		return nil
	}
	targets, advice := r.movesIn(p, solution)
	if len(targets) == 0 || !r.works(ctx, targets...) {
		return nil
	}
	upgrade := r.upgrade(targets...)
	upgrade.Advice = strings.Join(advice, " and ") + ", the nearest that fits"
	return upgrade
}

// movesIn returns a target for each dependency that the user has to name for a solution: the modules for a conflict,
// and else what is denied. It also returns the edit of each call, in words.
func (r remedy) movesIn(p *Problem, solution *solver.Solution) (targets []Target, advice []string) {
	for _, choice := range solution.Choices {
		v := p.Variable(choice.Variable)
		mustBeNamed := v.Module && r.conflict != nil || v.Goal == solver.Fit && r.conflict == nil
		isNamed := func(t Target) bool { return t.Name == v.Name() }
		if !mustBeNamed || !choice.Moves() || slices.ContainsFunc(targets, isNamed) {
			continue
		}
		targets = append(targets, Target{v.Name(), choice.Release.Name})
		if v.Module {
			call, argument := v.Use().Call, "version ="
			if call.Source.Kind.HasTags() {
				argument = "the ref"
			}
			advice = append(advice, fmt.Sprintf("give %s %s %q", call.Name, argument, choice.Release.Name))
		}
	}
	return targets, advice
}

// mend is the [Goal] of the variable that a finding is about.
func (r remedy) mend(_ context.Context, v *Variable) error {
	v.Goal = solver.Fit
	if r.conflict == nil {
		v.Moves, v.Vacate = solver.EitherWay, &Obstacle{Kind: Forbidden}
		return nil
	}
	for _, u := range v.Uses {
		v.Constraints = append(v.Constraints, u.OwnConstraints().Set()...)
	}
	if v.Use().Kind == Provider || v.Current == nil {
		v.Moves = solver.BackIfNeeded
	}
	return nil
}

// raise returns the upgrade that takes a provider to where the higher constraint of a conflict is, or nil.
func (r remedy) raise(ctx context.Context) *facts.Upgrade {
	u := r.uses[0]
	if u.Kind != Provider {
		return nil
	}
	target := Target{u.Name, higherSeries(u)}
	if target.Version == "" {
		return nil
	}
	floor := ReleaseOf(r.conflict.Intersection().Floor().At)
	for _, each := range r.uses {
		entry := each.Provider.Entry
		isPast := entry != nil && floor.Version.LessThan(entry.Version) && !target.matches(ReleaseOf(entry.Version))
		if o, _ := r.editable(ctx, each, floor); o != nil || isPast && !target.isExact() {
			return nil
		}
	}
	if r.gatherer.Session.Web != nil && !r.works(ctx, target) {
		return nil
	}
	return r.upgrade(target)
}

// higherSeries returns the version, or the series such as 6 or 6.4, that the higher constraint of a provider's conflict
// admits. It needs no list of releases. It is "" where a downloaded module excludes it.
func higherSeries(u Use) string {
	p := u.Provider
	floor := p.Conflict.Intersection().Floor()
	if len(p.Conflict) != 2 || floor == nil {
		return ""
	}
	staying := p.Constraints.Where(func(d modules.VersionRequirement) bool {
		own := d.Constraint.Range().Floor()
		return u.Root.Site(d.Module, d.Pos).Downloaded() || own != nil && *own == *floor
	}).Set()
	const last = math.MaxInt32
	major, minor := floor.At.Major, floor.At.Minor
	switch {
	// Nothing has to be downloaded, and no state meets an older provider.
	case p.Entry != nil && staying.Admits(p.Entry.Version):
		return p.Entry.Version.String()
	case staying.Admits(constraint.Version{Major: major, Minor: last}):
		return fmt.Sprint(major)
	case staying.Admits(constraint.Version{Major: major, Minor: minor, Patch: last}):
		return fmt.Sprintf("%d.%d", major, minor)
	case staying.Admits(floor.At):
		return floor.At.String()
	}
	return ""
}

// works reports whether the solver would meet some targets in the roots of the finding.
func (r remedy) works(ctx context.Context, targets ...Target) bool {
	var assignments []Assignment
	for _, t := range targets {
		uses, err := Find(t.Name, r.roots)
		if err != nil {
			return false
		}
		assignments = append(assignments, Assignment{uses, Reach(t)})
	}
	p, err := r.problem(ctx)
	if err != nil || p.SetGoals(ctx, assignments...) != nil {
		return false
	}
	isLeft := func(v *Variable) bool { return v.Target.Name != "" && v.Goal == solver.Follow }
	if slices.ContainsFunc(p.Variables, isLeft) {
		return false
	}
	solution, err := p.Solve(ctx)
	return err == nil && len(solution.Conflicts) == 0
}

// upgrade returns the run for some targets in just the roots of the finding.
func (r remedy) upgrade(targets ...Target) *facts.Upgrade {
	upgrade := new(facts.Upgrade)
	for _, t := range targets {
		upgrade.Targets = append(upgrade.Targets, t.String())
		upgrade.Open = upgrade.Open || t.Version == "VERSION"
	}
	for _, other := range r.outside {
		upgrade.With = append(upgrade.With, other.Path())
	}
	for _, root := range r.roots {
		below, _ := r.gatherer.Finder.Search(root.Dir) // upgrade would report the same error
		upgrade.AsRoots = upgrade.AsRoots || !root.Library && len(r.without(below)) > 0
	}
	return upgrade
}
