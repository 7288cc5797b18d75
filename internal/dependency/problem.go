package dependency

import (
	"cmp"
	"context"
	"go/token"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// Problem is the choice of every version in some roots. Each variable follows until a command gives it a goal.
type Problem struct {
	Variables []*Variable // those with a goal count in this order

	catalog *Catalog
	limits  Limits
	roots   []*facts.Root
	byKey   map[variableKey]*Variable
	byUse   map[Use]*Variable
	states  map[*solver.Variable]*Variable
}

// Limits is what a command knows of how far the variables may move.
type Limits struct {
	// Platforms returns those that another release of a provider has to have.
	Platforms func(context.Context, Use) ([]platform.Platform, error)
	// NotShared finds an obstacle where a root outside the problem would have to move too. It may be nil.
	NotShared Check
}

// RequiredPlatforms is the [Limits.Platforms] that takes no download: it does not look at what a lock file covers.
func RequiredPlatforms(_ context.Context, u Use) ([]platform.Platform, error) {
	return u.Root.Platforms, nil
}

// variableKey is equal for the uses that can only have one release.
type variableKey struct {
	place  token.Position // of the lock file, of the call's version, or of what chooses the engine
	name   string
	origin string // of a call: one line can lead to several modules, and so cannot be edited
}

// NewProblem returns the problem of some roots. It fails only if ctx ends.
func (c *Catalog) NewProblem(ctx context.Context, roots []*facts.Root, limits Limits) (*Problem, error) {
	p := &Problem{
		catalog: c, limits: limits, roots: roots,
		byKey: map[variableKey]*Variable{}, byUse: map[Use]*Variable{}, states: map[*solver.Variable]*Variable{},
	}
	var calls []*Variable
	for _, r := range roots {
		for _, u := range slices.Concat(UsesIn(r), callsWithoutReleases(r)) {
			if v := p.add(u); len(v.Uses) == 1 && u.Kind == Module {
				calls = append(calls, v)
			}
		}
	}
	freezeSharedLines(c.gatherer, calls)
	return p, c.gatherer.Each(ctx, "releases", len(calls), func(i int) { startCall(ctx, calls[i]) })
}

// callsWithoutReleases returns a root's own remote calls that cannot move, and whose requirements count all the same.
func callsWithoutReleases(r *facts.Root) (uses []Use) {
	for _, call := range r.Calls {
		if u, hasReleases := OfCall(r, call.Call); !hasReleases && call.Caller.Package == nil {
			uses = append(uses, u)
		}
	}
	return uses
}

// Of returns the variable of a use, or nil if its root is no part of the problem.
func (p *Problem) Of(u Use) *Variable { return p.byUse[u] }

// Variable returns the variable for one that a solution names.
func (p *Problem) Variable(v *solver.Variable) *Variable { return p.states[v] }

// add adds a use to its variable, which it starts if it is the first.
func (p *Problem) add(u Use) *Variable {
	key := keyOf(p.catalog.gatherer, u)
	v := p.byKey[key]
	if v == nil {
		v = p.newVariable(u)
		p.byKey[key], p.states[&v.Variable], p.Variables = v, v, append(p.Variables, v)
	}
	v.Uses, p.byUse[u] = append(v.Uses, u), v
	return v
}

// keyOf returns the key of a use's variable.
func keyOf(g *gather.Gatherer, u Use) variableKey {
	key := variableKey{name: u.Address}
	switch u.Kind {
	case Provider:
		key.place.Filename = cmp.Or(u.Root.Lock.Name, u.Root.Dir)
		return key
	case Module:
		selector, at := facts.Selector(u.Call)
		key = variableKey{at.Begin(), selector, cmp.Or(u.Name, u.Call.Source.String())}
	case Engine:
		key.place = engineSetting(g, u.Root)
	}
	if target, err := g.Workspace.Real(key.place.Filename); err == nil {
		key.place.Filename = target
	}
	return key
}

// engineSetting returns the line that chooses the version of a root's engine, or else the root's folder.
func engineSetting(g *gather.Gatherer, r *facts.Root) token.Position {
	switch r.Engine.Source {
	case facts.FromConfig:
		setting, _ := g.Engines.VersionKey(r.Dir, r.Engine.Name)
		return setting.Pos.Begin()
	case facts.FromVersionFile:
		return r.VersionFile.Pos
	default:
		return token.Position{Filename: r.Dir}
	}
}

// newVariable returns the variable for a use, with the checks of its kind, the cheapest first.
func (p *Problem) newVariable(u Use) *Variable {
	c := p.catalog
	v := c.NewVariable()
	v.Checks = []Check{c.Listed, respectsIntent(v), c.Permitted}
	switch u.Kind {
	case Provider:
		if u.Provider.Entry != nil {
			v.Current = new(ReleaseOf(u.Provider.Entry.Version))
		}
		v.Checks = append(v.Checks, c.HasPackages(p.limits.Platforms))
		v.Prefers = v.needsNoEdit
	case Module:
		v.Module = true
		v.Checks = append(v.Checks, func(ctx context.Context, u Use, r Release) (*Obstacle, error) {
			return c.unsuitable(ctx, u, p.engineOf(u.Root), r)
		})
	case Engine:
		// It moves only if it is named, since every machine and pipeline has to install it.
		v.Moves = solver.Nowhere
		if u.Root.Engine.Source != facts.NotKnown {
			v.Current = new(ReleaseOf(u.Root.Engine.Version))
		}
	}
	v.Checks = append(v.Checks, c.editable)
	if p.limits.NotShared != nil {
		v.Checks = append(v.Checks, p.limits.NotShared)
	}
	return v
}

// needsNoEdit reports whether the user's own constraints admit a release.
func (v *Variable) needsNoEdit(r Release) bool {
	return !slices.ContainsFunc(v.Uses, func(u Use) bool { return len(u.OwnConstraints().Excluding(r.Version)) > 0 })
}

// startCall gives the variable of a call the release that it has. One that is on no release, such as a branch, gets
// what it asks for in its place, and stays there unless it is given a goal.
func startCall(ctx context.Context, v *Variable) {
	u := v.Use()
	if u.Name != "" {
		v.Current = v.Available(ctx).Current
	}
	if v.Current == nil {
		_, asked := u.Call.Pin()
		v.Current, v.Moves = &Release{Name: asked}, solver.Nowhere
	} else if pin, _ := u.Call.Pin(); pin == source.Range {
		releases := v.Available(ctx).Releases
		v.Prefers = func(r Release) bool { return rangeSelecting(u, releases, r) != "" }
	}
}

// freezeSharedLines keeps each call where it is whose line gives the version of another module too.
func freezeSharedLines(g *gather.Gatherer, calls []*Variable) {
	lineOf := func(v *Variable) token.Position { return keyOf(g, v.Use()).place }
	for _, sharers := range text.GroupBy(calls, lineOf) {
		for _, v := range sharers {
			isAnother := func(other *Variable) bool { return other != v && !other.Use().Call.Source.Computed() }
			if i := slices.IndexFunc(sharers, isAnother); i >= 0 {
				v.Checks = append(v.Checks, sharesLineWith(sharers[i]))
			}
		}
	}
}

// sharesLineWith returns the [Check] that fails for every release, since an edit would move another module too.
func sharesLineWith(other *Variable) Check {
	return func(_ context.Context, u Use, _ Release) (*Obstacle, error) {
		_, at := facts.Selector(u.Call)
		return &Obstacle{
			Kind:   Uneditable,
			Reason: other.Name() + " would move too, since one line gives its version and that of " + u.Name,
			Remedy: "give that call a line of its own, and run this again",
			At:     new(u.Root.Locate(at)),
		}, nil
	}
}

// Name returns the name of the variable's dependency, or the source of a call that has no releases.
func (v *Variable) Name() string {
	if u := v.Use(); u.Name == "" {
		return u.Call.Source.String()
	}
	return v.Use().Name
}

// engineOf returns the engine that is to read a root's modules: the newest that its goal allows, if it has one.
func (p *Problem) engineOf(r *facts.Root) facts.Engine {
	engine := r.Engine
	if v := p.Of(OfEngine(r)); v.Goal != solver.Follow && v.Wanted != nil {
		engine.Version, engine.Source = v.Wanted.Version, facts.FromFlag
	}
	return engine
}
