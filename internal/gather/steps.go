package gather

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/probe"
)

// Roots takes the first three steps, and returns the roots and libraries that the options ask for.
// It fails only if it cannot start, or if ctx ends: whatever is wrong with a root is among that root's facts.
func (g *Gatherer) Roots(ctx context.Context) ([]*facts.Root, error) {
	setups, err := g.Prepare(g.Scope.Choose)
	if err != nil {
		return nil, err
	}
	return g.Resolve(ctx, setups, g.Engines.Probe)
}

// Prepare returns the setup of each entry that choose returns, which is usually [Scope.Choose]. A setup needs neither a
// binary nor the network. Prepare warns of settings that have no effect. It fails if a file that all roots depend on is
// damaged, so that no work is spent before that is known.
func (g *Gatherer) Prepare(choose func() ([]discover.Entry, error)) ([]facts.Setup, error) {
	entries, err := choose()
	if err != nil {
		return nil, err
	}
	if err := g.Setups.checkSettings(entries); err != nil {
		return nil, err
	}
	setups := g.Setups.All(entries)
	for _, s := range setups {
		if _, err := g.Graphs.ModuleLock(s.Dir); err != nil {
			return nil, err
		}
		if !g.opts.Online {
			continue
		}
		if _, err := g.Session.For(s.Engine.Name); err != nil { // this reads the engine's CLI config file
			return nil, err
		}
	}
	return setups, nil
}

// ProbeEarly starts the engine in the repository's first root, and returns a function that waits for it. The answer is
// then at hand when [Gatherer.Resolve] asks for it, and the engine's start has overlapped with discovery.
func (g *Gatherer) ProbeEarly(ctx context.Context) (wait func()) {
	var probing parallel.Group
	if g.opts.EngineVersion == "" && g.Scope.IsWholeRepository() {
		probing.Go(func() {
			if e, found := g.Finder.Repository(g.Scope.Top()).FirstRoot(); found {
				g.Engines.Probe(ctx, g.Setups.Of(e), e.Dir)
			}
		})
	}
	return probing.Wait
}

// Resolve returns the root for each setup, with its engine's version and its graph. ask gets the version from the
// binary, and is usually [Engines.Probe]. Resolve fails only if ctx ends.
func (g *Gatherer) Resolve(ctx context.Context, setups []facts.Setup, ask probe.Func) ([]*facts.Root, error) {
	roots := make([]*facts.Root, len(setups))
	representatives := probe.Representatives(setups)
	err := g.Each(ctx, "modules", len(setups), func(i int) {
		roots[i] = g.Graphs.ProbeAndRead(ctx, setups[i], representatives[i], ask)
	})
	if err != nil {
		return nil, err
	}
	rerun := g.Setups.rerunFor(roots)
	for _, r := range roots {
		r.Rerun = rerun
	}
	return roots, nil
}

// LookUp returns the roots with what registries say of their providers. Offline, that is what they said in an earlier
// run. It fails only if ctx ends.
func (g *Gatherer) LookUp(ctx context.Context, roots []*facts.Root, depth Depth) ([]*facts.Root, error) {
	return replaceEach(ctx, g.Run, "providers", roots, func(r *facts.Root) *facts.Root {
		return g.Providers.LookUp(ctx, r, depth)
	})
}

// Vet returns the roots with their violations of the team's policy. It fails only if ctx ends.
func (g *Gatherer) Vet(ctx context.Context, roots []*facts.Root) ([]*facts.Root, error) {
	if g.Vetter.HasNoPolicy() {
		return roots, nil
	}
	return replaceEach(ctx, g.Run, "policy", roots, func(r *facts.Root) *facts.Root { return g.Vetter.Root(ctx, r) })
}

// replaceEach is [Map] for a step that returns copies. It holds on to no root that it is done with, so a caller that
// drops its own list never has all the roots in memory twice.
func replaceEach(
	ctx context.Context, run *Run, label string, roots []*facts.Root, step func(*facts.Root) *facts.Root,
) ([]*facts.Root, error) {
	own := slices.Clone(roots)
	return own, run.Each(ctx, label, len(own), func(i int) { own[i] = step(own[i]) })
}

// Load returns the roots of entries outside the request, such as the other callers of a module that a command edits.
// It runs no engine, and fails only if ctx ends.
func (g *Gatherer) Load(ctx context.Context, entries []discover.Entry) ([]*facts.Root, error) {
	return Map(ctx, g.Run, "other roots", entries, func(e discover.Entry) *facts.Root {
		return g.Graphs.Read(ctx, g.Setups.Of(e))
	})
}

// LoadOffline is [Gatherer.Load] with only the modules that are on this machine, even in a run that is online.
func (g *Gatherer) LoadOffline(ctx context.Context, entries []discover.Entry) ([]*facts.Root, error) {
	return Map(ctx, g.Run, "other roots", entries, func(e discover.Entry) *facts.Root {
		s := g.Setups.Of(e)
		s.Online = false
		return g.Graphs.Read(ctx, s)
	})
}

// Reread returns some roots of another gatherer as they are in this one's files. It runs no engine, so a root keeps its
// version if that is from a flag, or if no file gives one. It fails only if ctx ends.
func (g *Gatherer) Reread(ctx context.Context, roots []*facts.Root) ([]*facts.Root, error) {
	return Map(ctx, g.Run, "modules", roots, func(was *facts.Root) *facts.Root {
		s := g.Setups.Of(entryOf(g.Finder, was.Setup))
		isUnstated := s.Engine.Source == facts.NotKnown && s.Engine.Name == was.Engine.Name
		if isUnstated || was.Engine.Source == facts.FromFlag {
			s.Engine = was.Engine
		}
		s.Rerun = was.Rerun
		return g.Graphs.Read(ctx, s)
	})
}
