package dependency

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// Variable is one of the solver's variables, with the uses that share it: those of one entry in a lock file, of one
// line that calls a module, or of one setting that chooses the engine.
type Variable struct {
	solver.Variable
	Uses []Use

	// Checks find the obstacles to a release other than the current one. The first obstacle counts.
	Checks []Check
	// CurrentObstacle is the reason why the variable cannot keep its current release, or nil.
	CurrentObstacle *Obstacle

	Target Target   // zero unless the user has named the variable
	Wanted *Release // the best release that its goal allows, or nil
	Err    error    // of a look-up that has failed

	catalog   *Catalog
	listed    *Available // the releases, if they are known without the catalog
	named     *Release   // a tag that the user has named, and that is not among the available releases
	excepted  bool       // the user has asked that it stay
	obstacles once.ErrMap[Release, *Obstacle]
}

// NewVariable returns a variable for some uses of one dependency. It has no release, no goal and no checks.
func (c *Catalog) NewVariable(uses ...Use) *Variable { return &Variable{Uses: uses, catalog: c} }

// Use returns the first of the uses, which stands for all where they do not differ.
func (v *Variable) Use() Use { return v.Uses[0] }

// Roots returns the roots of the uses, each once.
func (v *Variable) Roots() (roots []*facts.Root) {
	for _, u := range v.Uses {
		roots = append(roots, u.Root)
	}
	return slices.Compact(roots)
}

// Available returns the releases of the first use. [Catalog.Listed] checks that the others have them too.
func (v *Variable) Available(ctx context.Context) *Available {
	if v.listed != nil {
		return v.listed
	}

	return v.catalog.Available(ctx, v.Use())
}

// releases returns what the variable could move to. Another tag for the version that it has is no move.
func (v *Variable) releases(ctx context.Context) []Release {
	releases := v.Available(ctx).Releases
	if v.Current != nil && v.Current.Commit != "" {
		isSame := func(r Release) bool { return r.Version == v.Current.Version }
		releases = slices.DeleteFunc(slices.Clone(releases), isSame)
	}
	if v.named != nil {
		at, listed := slices.BinarySearchFunc(releases, *v.named, Compare)
		if !listed {
			releases = slices.Insert(slices.Clone(releases), at, *v.named)
		}
	}
	return releases
}

// Obstacle returns what stands against a release, or nil. It fails if a look-up does.
func (v *Variable) Obstacle(ctx context.Context, r Release) (*Obstacle, error) {
	if v.Current != nil && r == *v.Current {
		return v.CurrentObstacle, nil
	}
	return v.obstacles.Get(r, func() (*Obstacle, error) { return v.FirstObstacle(ctx, r, v.Checks...) })
}

// FirstObstacle makes some checks of a release for each use, and returns the first obstacle, or nil.
func (v *Variable) FirstObstacle(ctx context.Context, r Release, checks ...Check) (*Obstacle, error) {
	for _, check := range checks {
		for _, u := range v.Uses {
			o, err := check(ctx, u, r)
			if err != nil {
				return nil, err
			}
			if o != nil {
				found := *o // the catalog may have remembered it
				found.Root, found.Release = u.Root, r
				return &found, nil
			}
		}
	}
	return nil, nil
}

// Tried returns the obstacles of the releases that the solver has tried, those of the newest first.
func (v *Variable) Tried(ctx context.Context) (tried []*Obstacle) {
	for _, r := range slices.Backward(v.releases(ctx)) {
		if o, _ := v.obstacles.Peek(r); o != nil {
			tried = append(tried, o)
		}
	}
	return tried
}

// Choose solves the problem of this variable alone, and looks at no requirement of a module. It reports false if the
// goal cannot be met, and fails if a look-up does.
func (v *Variable) Choose(ctx context.Context) (Release, bool, error) {
	p := &Problem{catalog: v.catalog, states: map[*solver.Variable]*Variable{&v.Variable: v}, Variables: []*Variable{v}}
	solution, err := p.Solve(ctx)
	if err != nil || len(solution.Conflicts) > 0 {
		return Release{}, false, err
	}
	return solution.Choices[0].Release, true, nil
}

// PassedOver returns sentences that say why some releases were not taken. It gives every violation of the policy, and
// of each other kind of obstacle only the first.
func PassedOver(obstacles []*Obstacle) (lines []string) {
	var violations []*policy.Violation
	told := map[ObstacleKind]bool{}
	for _, o := range obstacles {
		if o.Violation != nil {
			violations = append(violations, o.Violation)
		} else if !told[o.Kind] {
			lines, told[o.Kind] = append(lines, o.Reason), true
		}
	}
	return append(lines, policy.PassedOver(violations)...)
}
