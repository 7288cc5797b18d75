package gather

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Config returns the config file of this version of the files.
func (g *Gatherer) Config() *config.Config { return g.config }

// Steer gives the gatherer a new finder, with other guidance than the settings give. It must come before any root is
// chosen.
func (g *Gatherer) Steer(adjust func(*discover.Settings)) {
	guide := g.guidance()
	adjust(&guide)
	g.Finder = discover.New(g.Workspace, g.loader, guide, g.commit)
	g.Graphs.finder, g.locks.finder = g.Finder, g.Finder
}

// LockIn returns the lock file of a folder, whether or not that is a root.
func (g *Gatherer) LockIn(dir string) facts.Lock { return g.locks.in(dir) }

// InputFiles returns the stand-ins and variables files that a root's settings and the environment name, even if they
// are gone.
func (g *Gatherer) InputFiles(r *facts.Root) []string {
	names := g.Finder.PipelineFiles(r.Dir)
	for _, file := range g.Finder.Pipeline(r.Dir).VarFiles {
		names = append(names, workspace.Join(r.Dir, file.Name))
	}
	return names
}

// Records returns the hash that the module lock has for each of a prepared root's remote calls, or "" where it has
// none. It downloads nothing.
func (g *Graphs) Records(r *facts.Root) (hashes []string) {
	opts := g.offlineOptions(r)
	opts.KeepLocked = true
	for _, m := range g.finder.Graph(r.Dir, r.Kind, opts).Modules {
		for _, call := range m.Calls {
			if call.Locked != nil {
				hashes = append(hashes, call.Locked.Version+" "+call.Locked.Hash)
			} else if call.Source.IsRemote() {
				hashes = append(hashes, "")
			}
		}
	}
	return hashes
}

// LookUpSome is [Gatherer.LookUpRoot] for the wanted providers. The others get what an offline run would.
func (g *Gatherer) LookUpSome(ctx context.Context, r *facts.Root, wanted func(*facts.Provider) bool) {
	some, others := *r, *r
	some.Providers = slices.DeleteFunc(slices.Clone(r.Providers), func(p *facts.Provider) bool { return !wanted(p) })
	others.Providers = slices.DeleteFunc(slices.Clone(r.Providers), wanted)
	g.LookUpRoot(ctx, &some, Hashes)
	g.recall(&others)
	r.WaysOut = some.WaysOut
}

// LookUpStrays finds out which of some hashes are the h1 of no package of a provider's locked release, which must have
// been looked up. That may take a download for every platform. A mirror need not have them all, so only a registry is
// asked.
func (g *Gatherer) LookUpStrays(ctx context.Context, r *facts.Root, p *facts.Provider, hashes []lockfile.Hash) {
	if p.Release == nil || len(p.Release.Signed) == 0 || p.Release.Contradicts(p.Entry) ||
		len(p.Release.Unexplained(hashes)) == 0 {
		return
	}
	var err error
	p.Published.UnknownHashes, err = g.unexplained(ctx, r, p, hashes)
	if err != nil {
		p.Published.LookupError = diag.Of(err)
	}
}

func (g *Gatherer) unexplained(
	ctx context.Context, r *facts.Root, p *facts.Provider, hashes []lockfile.Hash,
) ([]lockfile.Hash, error) {
	catalog, err := g.Catalog(ctx, r, p.Address)
	if err != nil {
		return nil, err
	}
	inquiry, err := catalog.LookUpRelease(ctx, p.Entry.Version, r.Platforms)
	if err == nil {
		err = inquiry.MeasureUntil(ctx, func() bool { return len(inquiry.Unexplained(hashes)) == 0 })
	}
	if err != nil {
		return nil, err
	}
	inquiry.Remember()
	return inquiry.Unexplained(hashes), nil
}
