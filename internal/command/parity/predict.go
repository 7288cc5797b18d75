package parity

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/probe"
)

// predict gathers the facts of each root as they are on this machine.
// It adds this machine's platform, and takes the version of Terraform or OpenTofu that runs in that root.
func predict(ctx context.Context, g *gather.Gatherer, opts Options) ([]*facts.Root, error) {
	roots, err := g.Prepare(g.Choose)
	if err != nil {
		return nil, err
	}
	for _, r := range roots {
		if !slices.Contains(r.Platforms, platform.Host) {
			r.Platforms = slices.Sorted(slices.Values(append(slices.Clip(r.Platforms), platform.Host)))
		}
	}
	// With no cache, since the binary must be seen to work.
	ask := probe.InEachRoot(probe.NewProber(g.Workspace, "").Consult)
	err = g.Resolve(ctx, roots, func(ctx context.Context, r, spokesman *facts.Root) {
		ask(ctx, r, spokesman)
		if opts.runs(r) {
			preferBinary(r)
		}
	})
	if err != nil {
		return nil, err
	}
	return roots, cmp.Or(g.LookUp(ctx, roots, gather.Hashes), g.Vet(ctx, roots))
}

// preferBinary replaces the version that a setting names with the version of the binary that will be run.
func preferBinary(r *facts.Root) {
	if r.Reported != nil && r.Engine.Version != r.Reported.Version {
		r.Engine.Named = r.Engine.Version
		r.Engine.Version, r.Engine.Source = r.Reported.Version, facts.FromBinary
	}
}
