package dependency

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/modules"
)

// WithRemedies returns the roots, each with the runs of upgrade that would end its conflicts and take it off denied
// releases. Online, the solver has tried each of those. They also have the versions that fix would choose, where a
// remedy names one. It fails only if ctx ends.
func WithRemedies(ctx context.Context, g *gather.Gatherer, roots []*facts.Root) ([]*facts.Root, error) {
	catalog := NewCatalog(g)
	roots, err := withEntryChoices(ctx, catalog, roots)
	if err != nil {
		return nil, err
	}
	findings := findingsIn(roots)
	if len(findings) == 0 {
		return roots, nil
	}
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
// For a conflict, it would sooner move the downloaded modules than edit a constraint of the user's, unless that would
// take back the change under review.
func (c *Catalog) remedyFor(ctx context.Context, f *finding) *facts.Upgrade {
	if slices.ContainsFunc(f.roots, func(r *facts.Root) bool { return !r.Whole() }) && f.conflict != nil {
		return nil // upgrade moves no provider where a part is not seen
	}
	r := remedy{Catalog: c, finding: f}
	switch online := c.gatherer.Session.Web != nil; {
	case !online && f.conflict == nil:
		return r.upgrade(Target{r.targetOf(f.uses[0]), "VERSION"})
	case !online:
		return r.raise(ctx)
	}
	shared := r.withSharers(ctx)
	if f.isFromMovedCall() {
		if raised := shared.raise(ctx); raised != nil {
			return raised
		}
	}
	nearest := shared.nearestMove(ctx)
	if f.conflict == nil || nearest != nil && len(nearest.Targets) > 0 {
		return nearest
	}
	return cmp.Or(shared.raise(ctx), nearest)
}

// remedy is the search for the upgrade that mends one finding.
type remedy struct {
	*Catalog
	*finding
	outside []*facts.Root // they have the finding too, and share a call, but are no part of this run
}

// withSharers adds the other roots that have the same finding through the same calls.
func (r remedy) withSharers(ctx context.Context) remedy {
	f := *r.finding
	r.finding = &f
	var entries []discover.Entry
	for _, member := range f.conflict {
		if call := member.Module.OwnCall(); call != nil {
			entries = append(entries, r.otherReaders(call)...)
		}
	}
	for _, u := range f.uses {
		if u.Call != nil {
			entries = append(entries, r.otherReaders(u.Call)...)
		}
	}
	slices.SortFunc(entries, func(a, b discover.Entry) int { return cmp.Compare(a.Dir, b.Dir) })
	entries = slices.CompactFunc(entries, func(a, b discover.Entry) bool { return a.Dir == b.Dir })
	others, _ := r.gatherer.Load(ctx, entries) // both fail only if ctx ends
	others, _ = r.gatherer.Vet(ctx, others)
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
		Platforms: RequiredPlatforms,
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
	solution := solveWhole(ctx, p)
	if solution == nil {
		return nil
	}
	follows := func(c solver.Choice) bool { return !r.mustBeNamed(c) }
	return r.upgradeFor(ctx, p, slices.DeleteFunc(solution.Choices, follows))
}

// mustBeNamed reports whether a choice is a move that the command has to ask for, and not one that follows: that of a
// module for a conflict, and else that of what is denied.
func (r remedy) mustBeNamed(c solver.Choice) bool {
	if r.conflict != nil {
		return c.Moves() && c.Variable.Module
	}
	return c.Moves() && c.Variable.Goal == solver.Fit
}

// upgradeFor returns the upgrade that makes some moves, or nil for none. It has only advice if any command would move
// more.
func (r remedy) upgradeFor(ctx context.Context, p *Problem, moves []solver.Choice) *facts.Upgrade {
	var exact, series []Target
	var advice []string
	note := ", the nearest that fits"
	moving, named := map[Use]bool{}, map[Dependency]bool{}
	for _, c := range moves {
		u := p.Variable(c.Variable).Use()
		moving[u] = true
		if current := p.Variable(c.Variable).Current; current != nil && Compare(c.Release, *current) < 0 {
			note = ", the nearest that fits, which is a downgrade"
		}
		if !named[u.Dependency] {
			named[u.Dependency] = true
			exact = append(exact, Target{r.targetOf(u), c.Release.Name})
			series = append(series, Target{r.targetOf(u), SeriesOf(c.Release.Version)})
			advice = append(advice, editByHand(u, c.Release))
		}
	}
	if len(exact) == 0 {
		return nil
	}
	upgrade := new(facts.Upgrade)
	// A full version would also take back a call that is past it, which a series leaves.
	if r.works(ctx, moving, exact...) {
		upgrade = r.upgrade(exact...)
	} else if r.works(ctx, moving, series...) {
		upgrade = r.upgrade(series...)
	}
	upgrade.Advice = strings.Join(advice, " and ") + note
	return upgrade
}

// targetOf returns the word that names just a use's dependency in the roots of the finding.
func (r remedy) targetOf(u Use) string {
	var all []Use
	for _, root := range r.roots {
		all = append(all, UsesIn(root)...)
	}
	return u.TargetAmong(all)
}

// editByHand returns the words for giving a use a release.
func editByHand(u Use, r Release) string {
	switch {
	case u.Call == nil:
		return fmt.Sprintf("allow %s %s", u.Name, r.Name)
	case u.Call.Source.Kind.HasTags():
		return fmt.Sprintf("give %s the ref %q", u.Call.Name, r.Name)
	default:
		return fmt.Sprintf("give %s version = %q", u.Call.Name, r.Name)
	}
}

// mend is the [Goal] of the variable that a finding is about.
func (r remedy) mend(_ context.Context, v *Variable) error {
	v.Goal = solver.Fit
	if r.conflict == nil {
		v.Moves, v.CurrentObstacle = solver.EitherWay, &Obstacle{Kind: Forbidden}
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

// works reports whether the solver would meet some targets in the roots of the finding, and would move no use of those
// targets but the given ones. With none given, any may move.
func (r remedy) works(ctx context.Context, mayMove map[Use]bool, targets ...Target) bool {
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
	isLeft := func(v *Variable) bool {
		return v.Target.Name != "" && v.Goal == solver.Follow && (mayMove == nil || mayMove[v.Use()])
	}
	solution := solveWhole(ctx, p)
	if solution == nil || slices.ContainsFunc(p.Variables, isLeft) {
		return false
	}
	return mayMove == nil || !slices.ContainsFunc(solution.Choices, func(c solver.Choice) bool {
		v := p.Variable(c.Variable)
		return v.Target.Name != "" && c.Moves() != mayMove[v.Use()]
	})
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
