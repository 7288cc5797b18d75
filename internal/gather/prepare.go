package gather

import (
	"cmp"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/selections"
)

// Prepare returns a root for each entry that choose returns, with the facts that need neither a binary nor the network.
// It fails if a file that all roots depend on is damaged, so that no work is spent before that is known.
func (g *Gatherer) Prepare(choose func() ([]discover.Entry, error)) ([]*facts.Root, error) {
	entries, err := choose()
	if err != nil {
		return nil, err
	}
	if err = g.checkVarFiles(entries); err != nil {
		return nil, err
	}
	if g.opts.Warn != nil {
		for _, warning := range idleSettings(g.Workspace, g.config, g.opts, entries) {
			g.opts.Warn(warning)
		}
	}
	roots := make([]*facts.Root, len(entries))
	parallel.Each(parallel.Local(), len(roots), func(i int) { roots[i] = g.Root(entries[i]) })
	for _, r := range roots {
		_, err = g.Graphs.ModuleLock(r.Dir)
		if err == nil && g.opts.Online {
			_, err = g.Session.For(r.Engine.Name) // this reads the engine's CLI config file
		}
		if err != nil {
			return nil, err
		}
	}
	if g.opts.EngineVersion != "" {
		probe.Impose(g.flags.EngineVersion, g.flags.Engine, roots)
	}
	return roots, nil
}

// Root returns what the files alone say of one entry.
func (g *Gatherer) Root(e discover.Entry) *facts.Root {
	e = g.asItsEngineSees(e)
	repo, settings := g.Finder.Repository(e.Dir), g.flags.Or(g.config.For(e.Dir))
	r := &facts.Root{
		Dir: e.Dir, DataDir: e.DataDir, WorkDir: g.Workspace.Dir, Library: e.Library, Kind: e.Kind,
		Platforms:  settings.Platforms,
		Online:     g.opts.Online,
		Rerun:      g.opts.rerun(g.flags, nil),
		Configured: g.config.File != "",
	}
	if r.Platforms == nil {
		r.Platforms = []platform.Platform{cmp.Or(e.Kind.Platform, platform.Host)}
	}
	if !r.Library {
		r.Lock, r.Installed = g.locks.ofRoot(repo, e.Dir), selections.Installed(g.Workspace, r.DataDir)
	}
	r.Engine, r.VersionFile = g.detector.Detect(g.clues(e, g.flags.Engine))
	return r
}
