package parity

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/probe"
)

// resolve reads each root as it is on this machine.
// It adds this machine's platform, and takes the version of Terraform or OpenTofu that runs in that root.
func resolve(ctx context.Context, g *gather.Gatherer, setups []facts.Setup, opts Options) ([]*facts.Root, error) {
	probeHere := probe.InEachRoot(probe.NewProber(g.Workspace, "").Probe) // no cache: the binary must be seen to work
	adjust := func(ctx context.Context, s facts.Setup, representative string) facts.Setup {
		s = probeHere(ctx, withHostPlatform(s), representative)
		if opts.runsInit(s) {
			return withBinaryVersion(s)
		}
		return s
	}
	return g.Resolve(ctx, setups, adjust)
}

// predict returns a root with the rest of the facts that its verdict needs.
func predict(ctx context.Context, g *gather.Gatherer, r *facts.Root) *facts.Root {
	r = g.Providers.LookUp(ctx, r, gather.Hashes)
	if g.Vetter.HasNoPolicy() {
		return r
	}
	return g.Vetter.Root(ctx, r)
}

// withHostPlatform adds this machine's platform to those that the root is audited for, since init runs here.
func withHostPlatform(s facts.Setup) facts.Setup {
	if !slices.Contains(s.Platforms, platform.Host) {
		s.Platforms = slices.Sorted(slices.Values(append(slices.Clip(s.Platforms), platform.Host)))
	}
	return s
}

// withBinaryVersion replaces the version that a setting names with the version of the binary that will be run.
func withBinaryVersion(s facts.Setup) facts.Setup {
	if s.Reported != nil && s.Engine.Version != s.Reported.Version {
		s.Engine.Named = s.Engine.Version
		s.Engine.Version, s.Engine.Source = s.Reported.Version, facts.FromBinary
	}
	return s
}
