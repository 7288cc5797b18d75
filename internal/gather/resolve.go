package gather

import (
	"context"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/probe"
)

// Resolve gives each root its engine's version and its graph. It fails only if ctx ends.
func (g *Gatherer) Resolve(ctx context.Context, roots []*facts.Root, consult probe.VersionSetter) error {
	defer g.showEnv(roots)
	spokesmen := probe.Spokesmen(roots)
	return g.Each(ctx, "modules", len(roots), func(i int) {
		r := roots[i]
		consult(ctx, r, spokesmen[i])
		g.Graphs.Read(ctx, r)
		if r.Engine.Source == facts.FromBinary && r.Reported == nil && r.VersionFile != nil &&
			!r.RequiredVersion.Set().Admits(r.Engine.Version) {
			// A version manager may pick another release in this root than in its spokesman, so ask before blaming the
			// root.
			consult(ctx, r, r)
			g.Graphs.Read(ctx, r)
		}
	})
}

// Consulting returns the way to ask a prober. If the options name the engine's version, that way runs no binary.
func (g *Gatherer) Consulting(p *probe.Prober) probe.VersionSetter {
	if g.opts.EngineVersion != "" {
		return probe.Never
	}
	return p.Consult
}

// askEarly starts the binary in the first root while the other roots are still being read, if it is plain which root
// that is. Where few roots are audited, the first is unlikely to be among them. The function that it returns waits for
// the answer.
func (g *Gatherer) askEarly(ctx context.Context) (wait func()) {
	var asking parallel.Group
	if g.opts.EngineVersion == "" && !g.opts.FewRoots && g.SearchesAll() {
		asking.Go(func() {
			if e, found := g.Finder.Repository(g.top()).FirstRoot(); found {
				r := g.Root(e)
				g.consult(ctx, r, r)
			}
		})
	}
	return asking.Wait
}
