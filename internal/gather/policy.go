package gather

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/vet"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/modules"
)

func (g *Gatherer) newVetter() *vet.Vetter {
	tags := func(ctx context.Context, r *facts.Root, call *modules.Call) []string {
		return g.Graphs.tagsOf(ctx, r, call)
	}
	return vet.New(g.Workspace, g.config, &registry.ReleaseDates{Web: g.Session.Web, Cache: g.opts.Cache}, tags,
		time.Now())
}

// Vet adds to each root what the team's policy has against it. It fails only if ctx ends.
func (g *Gatherer) Vet(ctx context.Context, roots []*facts.Root) error {
	if g.Vetter.Idle() {
		return nil
	}
	return g.Each(ctx, "policy", len(roots), func(i int) { g.Vetter.Root(ctx, roots[i]) })
}

// build returns a root's graph. Whether an ignore covers a call shows only in a graph, so what such a call brings takes
// another round.
func (g *Graphs) build(ctx context.Context, r *facts.Root) *modules.Graph {
	for {
		built := g.finder.Graph(r.Dir, r.Kind, g.options(ctx, r))
		if g.fetcher == nil || !g.vetter.Release(r, built) {
			return built
		}
	}
}

// tagsOf is a [vet.Tags].
func (g *Graphs) tagsOf(ctx context.Context, r *facts.Root, call *modules.Call) []string {
	s := call.Source.Actual()
	refs, err := g.fetcher.Refs(ctx, g.caller(r, s, call.AsRoot), s)
	if err != nil {
		return nil // the version then stays a gap
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(refs.Tags)), func(tag string) bool {
		return refs.Tags[tag] != call.Target.Package.Commit
	})
}
