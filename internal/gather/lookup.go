package gather

import (
	"context"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Depth says how much is looked up of a provider.
type Depth int

// The depths.
const (
	Versions Depth = iota // which versions are published
	Hashes                // also which platform each locked hash is for, and which module version would end a conflict
)

// LookUp adds to each root what registries say of its providers. Offline, it adds what they said in an earlier run.
// It fails only if ctx ends.
func (g *Gatherer) LookUp(ctx context.Context, roots []*facts.Root, depth Depth) error {
	return g.Each(ctx, "providers", len(roots), func(i int) { g.LookUpRoot(ctx, roots[i], depth) })
}

// LookUpRoot is [Gatherer.LookUp] for one root.
func (g *Gatherer) LookUpRoot(ctx context.Context, r *facts.Root, depth Depth) {
	g.findMirrors(r)
	switch {
	case !g.opts.Online:
		g.recall(r)
		return
	case r.Library && depth == Hashes:
		return // a library has no lock, so no rule asks what is published for it
	}
	wanted := slices.DeleteFunc(slices.Clone(r.Providers), func(p *facts.Provider) bool {
		return len(p.Requirements) == 0 && r.Whole() || g.Vetter.Source(r, p.Address) != nil
	})
	if depth == Hashes {
		wanted = slices.DeleteFunc(wanted, func(p *facts.Provider) bool { return g.passOverStandIn(r, p) })
	}
	parallel.Each(parallel.Remote, len(wanted), func(i int) {
		p := wanted[i]
		p.Published = new(facts.Published)
		err := g.lookUpProvider(ctx, r, p, depth)
		if diag.Is(err, diag.Uninstallable) {
			p.Published.Uninstallable = diag.Of(err)
		} else if err != nil {
			p.Published.LookupError = diag.Of(err)
		}
	})
	if depth == Hashes {
		r.WaysOut = g.Graphs.waysOut(ctx, r)
	}
}

// Catalog returns the versions and packages of a provider that a root's engine would find.
func (g *Gatherer) Catalog(ctx context.Context, r *facts.Root, provider lockfile.Address) (*registry.Catalog, error) {
	client, err := g.Session.As(g.Graphs.asker(r, provider.Host))
	if err != nil {
		return nil, err
	}
	return client.Catalog(ctx, g.Workspace.Disk.Path(r.Dir), provider)
}

func (g *Gatherer) lookUpProvider(ctx context.Context, r *facts.Root, p *facts.Provider, depth Depth) error {
	catalog, err := g.Catalog(ctx, r, p.Address)
	if err != nil {
		return err
	}
	p.Published.Versions, err = catalog.Versions(ctx)
	if err != nil {
		return err
	}
	p.Published.Where = catalog.Where()
	p.Published.Portable, _ = catalog.VersionsFor(ctx, r.Platforms) // it reads the same lists, so it cannot fail now
	// The hashes of a version that has to be replaced anyway are not worth a download.
	if depth < Hashes || p.Entry == nil || p.Conflict != nil || r.Stale(p) ||
		!slices.Contains(p.Published.Versions, p.Entry.Version) {
		return nil
	}
	inquiry, err := catalog.LookUpRelease(ctx, p.Entry.Version, r.Platforms)
	if err == nil {
		err = inquiry.Attribute(ctx, p.Entry, r.Platforms, g.Workspace.Disk.Path(path.Join(r.DataDir, "providers")))
	}
	if err == nil {
		inquiry.Remember()
		p.Release = &inquiry.Release
	}
	return err
}

// recall takes a release from the cache only if the lock entry shares a hash with it.
// Otherwise the release may have come from another mirror, with packages built differently, and would cause a false
// error.
func (g *Gatherer) recall(r *facts.Root) {
	for _, p := range r.Providers {
		if p.Entry == nil {
			continue
		}
		v := registry.Version{Provider: p.Address, Number: p.Entry.Version}
		if known := g.releases.Get(v, func() *release.Release {
			return registry.Recall(g.opts.Cache, v)
		}); known != nil && known.Recognises(p.Entry.Hashes) {
			p.Release = known
		}
	}
}
