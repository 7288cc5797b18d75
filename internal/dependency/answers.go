package dependency

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// answers is the [solver.Catalog] of one search.
type answers struct {
	ctx     context.Context
	problem *Problem
	ignored map[*Variable]bool // the modules that are taken to require nothing
	asked   map[*Variable]int  // how many releases of each module the solver has asked about
}

// Releases takes a dependency that is sure to have no list for one with no other release, which [Problem.Explain]
// then says.
func (a answers) Releases(state *solver.Variable) ([]Release, error) {
	v := a.problem.Variable(state)
	if err := v.Available(a.ctx).Err; err != nil && !diag.Of(err).Definite() {
		return nil, v.failed(err)
	}
	return v.releases(a.ctx), nil
}

func (a answers) Permits(state *solver.Variable, r Release) (bool, error) {
	v := a.problem.Variable(state)
	o, err := v.Obstacle(a.ctx, r)
	return o == nil, v.failed(cmp.Or(err, context.Cause(a.ctx)))
}

func (a answers) Requirements(state *solver.Variable, r Release) ([]solver.Requirement, error) {
	p, v := a.problem, a.problem.Variable(state)
	if a.ignored[v] {
		return nil, nil
	}
	if r != *v.Current {
		if o, err := v.FirstObstacle(a.ctx, r, p.catalog.Permitted); o != nil || err != nil {
			return nil, v.failed(err) // it is not worth a download
		}
		a.readAhead(v, r)
	}
	return p.Requirements(a.ctx, v, r)
}

// readAhead downloads the next releases of a module together with one that the solver asks about. Most searches end
// within two releases, so it starts after those, and then takes at most as many as were needed so far.
func (a answers) readAhead(v *Variable, r Release) {
	const first, most = 3, 8
	a.asked[v]++
	if n := a.asked[v]; n < first || n > most && n%most != 0 {
		return
	}
	releases := v.releases(a.ctx)
	at, _ := slices.BinarySearchFunc(releases, r, Compare)
	count := min(a.asked[v], most)
	next := releases[at:min(at+count, len(releases))]
	if v.Goal == solver.Newest || Compare(r, *v.Current) < 0 {
		next = releases[max(at+1-count, 0) : at+1]
	}
	parallel.Each(parallel.Remote, len(next), func(i int) {
		o, err := v.FirstObstacle(a.ctx, next[i], a.problem.catalog.Permitted)
		if o == nil && err == nil && next[i].Version.Prerelease == "" {
			// The catalog keeps any error for when the solver asks.
			_, _ = a.problem.requirementsOf(a.ctx, v, v.Use(), next[i])
		}
	})
}
