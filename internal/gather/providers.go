package gather

import (
	"context"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Providers finds out what registries and mirrors say of the providers of a root.
type Providers struct {
	run    *Run
	graphs *Graphs
}

// Depth says how much is looked up of a provider.
type Depth int

// The depths.
const (
	Versions Depth = iota // which versions are published
	Hashes                // also which platform each locked hash is for
)

// LookUp returns a root with what registries say of its providers, and with their notices about its modules.
// Offline, it has what they said of the providers in an earlier run.
func (ps *Providers) LookUp(ctx context.Context, r *facts.Root, depth Depth) *facts.Root {
	r = r.Clone()
	ps.fillIn(ctx, r, depth)
	r.Deprecations = ps.graphs.downloads.deprecations(ctx, r)
	return r
}

// LookUpSome is [Providers.LookUp] of the hashes, for the wanted providers alone. The others get what the cache has.
func (ps *Providers) LookUpSome(ctx context.Context, r *facts.Root, wanted func(*facts.Provider) bool) *facts.Root {
	r = r.Clone()
	ps.addCachedReleases(slices.DeleteFunc(slices.Clone(r.Providers), wanted))

	some := *r // it shares the providers with r, which so gets the answers
	some.Providers = slices.DeleteFunc(slices.Clone(r.Providers), func(p *facts.Provider) bool { return !wanted(p) })
	ps.fillIn(ctx, &some, Hashes)
	r.Deprecations = ps.graphs.downloads.deprecations(ctx, r)
	return r
}

// fillIn writes what registries say into a root and its providers, which must be the caller's own copies.
// It asks nothing about a lock entry that is sure to be unused, or about a provider that the policy forbids.
func (ps *Providers) fillIn(ctx context.Context, r *facts.Root, depth Depth) {
	ps.addMirrors(r)
	if !ps.run.opts.Online {
		ps.addCachedReleases(r.Providers)
		return
	}
	if r.Library && depth == Hashes {
		return // a library has no lock, so no rule asks what is published for it
	}
	wanted := slices.DeleteFunc(slices.Clone(r.Providers), func(p *facts.Provider) bool {
		return isUnneeded(p) && r.Whole() || ps.graphs.vetter.Source(r, p.Address) != nil
	})
	if depth == Hashes {
		wanted = ps.skipDevOverrides(r, wanted)
	}
	parallel.Each(parallel.Remote, len(wanted), func(i int) {
		wanted[i].Published, wanted[i].Release = ps.lookUpProvider(ctx, r, wanted[i], depth)
	})
}

// Catalog returns the versions and packages of a provider that a root's engine would find.
func (ps *Providers) Catalog(ctx context.Context, r *facts.Root, provider lockfile.Address) (*registry.Catalog, error) {
	client, err := ps.run.Session.ClientFor(ps.graphs.backends.askerAt(r.Setup, provider.Host))
	if err != nil {
		return nil, err
	}
	return client.Catalog(ctx, ps.graphs.ws.Disk.Path(r.Dir), provider)
}

// lookUpProvider returns the published versions of one provider, or why they could not be had. At the depth [Hashes]
// it also returns the locked release, unless that has to be replaced or its look-up fails.
func (ps *Providers) lookUpProvider(
	ctx context.Context, r *facts.Root, p *facts.Provider, depth Depth,
) (*facts.Published, *release.Release) {
	published := new(facts.Published)
	catalog, err := ps.Catalog(ctx, r, p.Address)
	if err == nil {
		published.Versions, err = catalog.Versions(ctx)
	}
	if err != nil {
		return withError(published, err), nil
	}
	published.Where, published.Mirror, published.Warnings = catalog.Describe(), catalog.Mirror(), catalog.Warnings(ctx)
	published.Portable, _ = catalog.VersionsFor(ctx, r.Platforms) // it reads the same lists, so it cannot fail now
	if depth == Hashes {
		published.Elsewhere = ps.findElsewhere(ctx, r, p, published.Versions)
		if entry := r.EntryByInit(p, published.Versions); entry != nil {
			return withSelection(ctx, published, catalog, entry, r.Platforms), nil
		}
	}

	// The hashes of a version that has to be replaced anyway are not worth a download.
	isAdmitted := p.Entry != nil && p.Conflict == nil && !r.Stale(p)
	if depth < Hashes || !isAdmitted || !slices.Contains(published.Versions, p.Entry.Version) {
		return published, nil
	}
	lookup, err := catalog.LookUpRelease(ctx, p.Entry.Version, r.Platforms)
	if err == nil {
		installed := ps.graphs.ws.Disk.Path(path.Join(r.DataDir, "providers"))
		err = lookup.HashForCoverage(ctx, p.Entry, r.Platforms, installed)
	}
	if err != nil {
		return withError(published, err), nil
	}
	lookup.Save()
	return published, &lookup.Release
}

// withSelection records in published, which it returns, the entry that a plain init would write and its release.
// It downloads no package, since the entry has no hash to compare one with.
func withSelection(
	ctx context.Context, published *facts.Published, catalog *registry.Catalog, entry *lockfile.Entry,
	platforms []platform.Platform,
) *facts.Published {
	published.Selected = &facts.Selection{Entry: entry}
	if !slices.Contains(published.Versions, entry.Version) {
		return published
	}
	lookup, err := catalog.LookUpRelease(ctx, entry.Version, platforms)
	if err != nil {
		return withError(published, err)
	}
	published.Selected.Release = &lookup.Release
	return published
}

// withError records an error in published, which it returns. The kind of the error tells whether init could not
// install the version, or only the look-up has failed.
func withError(published *facts.Published, err error) *facts.Published {
	if diag.IsUninstallable(err) {
		published.Uninstallable = diag.Of(err)
	} else {
		published.LookupError = diag.Of(err)
	}
	return published
}

// UnknownHashes returns the h1 hashes among some that match no package of a provider's locked release. The provider
// must have been looked up. Finding out may take a download for every platform. A mirror need not have all the
// packages, so the answer is empty unless the release came from a registry.
func (ps *Providers) UnknownHashes(
	ctx context.Context, r *facts.Root, p *facts.Provider, hashes []lockfile.Hash,
) ([]lockfile.Hash, error) {
	known := p.Release
	if known == nil || len(known.Signed) == 0 || known.Contradicts(p.Entry) || len(known.UnmatchedH1(hashes)) == 0 {
		return nil, nil
	}
	catalog, err := ps.Catalog(ctx, r, p.Address)
	if err != nil {
		return nil, err
	}
	lookup, err := catalog.LookUpRelease(ctx, p.Entry.Version, r.Platforms)
	if err != nil {
		return nil, err
	}
	if err := lookup.HashUntilMatched(ctx, hashes); err != nil {
		return nil, err
	}
	lookup.Save()
	return lookup.UnmatchedH1(hashes), nil
}

// addCachedReleases gives each provider its locked release from the cache, if the lock entry shares a hash with that.
// Otherwise the release may have come from another mirror, whose packages were built differently.
// Using it would then cause a false error.
func (ps *Providers) addCachedReleases(providers []*facts.Provider) {
	for _, p := range providers {
		if p.Entry == nil {
			continue
		}
		v := registry.Version{Provider: p.Address, Number: p.Entry.Version}
		cached := ps.run.Session.CachedRelease(v)
		if cached != nil && cached.MatchesAny(p.Entry.Hashes) {
			p.Release = cached
		}
	}
}
