package gather

import (
	"context"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
)

// Patched returns a gatherer for the working tree with some changes that have not been written. Only g has to be
// closed.
func (g *Gatherer) Patched(patch *workspace.Patch) *Gatherer { return g.At("", patch) }

// Glance returns the roots of some entries as far as this machine's files show them. It downloads nothing, and runs no
// engine. It fails only if ctx ends.
func (g *Gatherer) Glance(ctx context.Context, entries []discover.Entry) ([]*facts.Root, error) {
	offline := *g
	offline.opts.Online = false
	offline.Graphs = &Graphs{ws: g.Workspace, finder: g.Finder, vetter: g.Vetter, use: g.opts.ModuleLock}
	return offline.Load(ctx, entries)
}

// Reread returns some roots as they are in g's files. It runs no engine: a root keeps its version if that is from a
// flag, or if no file gives one. It fails only if ctx ends.
func (g *Gatherer) Reread(ctx context.Context, roots []*facts.Root) ([]*facts.Root, error) {
	again := make([]*facts.Root, len(roots))
	return again, g.Each(ctx, "modules", len(roots), func(i int) {
		was := roots[i]
		r := g.Root(g.entryOf(was))
		if r.Engine.Source == facts.NotKnown && was.Engine.Name == r.Engine.Name ||
			was.Engine.Source == facts.FromFlag {
			r.Engine = was.Engine
		}
		r.Rerun = was.Rerun
		g.Graphs.Read(ctx, r)
		again[i] = r
	})
}

// Load returns the roots of some entries, read in full. It runs no engine, and fails only if ctx ends.
func (g *Gatherer) Load(ctx context.Context, entries []discover.Entry) ([]*facts.Root, error) {
	roots := make([]*facts.Root, len(entries))
	return roots, g.Each(ctx, "other roots", len(entries), func(i int) {
		roots[i] = g.Root(entries[i])
		g.Graphs.Read(ctx, roots[i])
	})
}

// ModuleVersions returns the published versions of the registry module that a call leads to, the oldest first.
func (g *Graphs) ModuleVersions(ctx context.Context, r *facts.Root, call *modules.Call) ([]*goversion.Version, error) {
	s := call.Source.Actual()
	return g.fetcher.Versions(ctx, g.caller(r, s, call.AsRoot), s)
}

// Refs returns the branches and tags of the git repository that a call leads to.
func (g *Graphs) Refs(ctx context.Context, r *facts.Root, call *modules.Call) (*git.Refs, error) {
	s := call.Source.Actual()
	return g.fetcher.Refs(ctx, g.caller(r, s, call.AsRoot), s)
}

// Trying returns a root's graph and requirements as they would be if a call asked for another version, or for git
// another ref.
func (g *Graphs) Trying(ctx context.Context, r *facts.Root, call *modules.Call, version string) *facts.Root {
	opts := g.options(ctx, r)
	fetch := &opts.Fetch
	if call.AsRoot {
		fetch = &opts.FetchRoot
	}
	usual := *fetch
	*fetch = func(written, allowed string) modules.Download {
		switch s := call.Source.Actual(); {
		case written != s.Written() || allowed != call.Version.Text:
			return usual(written, allowed)
		case s.Kind.HasTags():
			return usual(s.WithRef(version), "")
		}
		return usual(written, version)
	}
	trial := &facts.Root{Engine: r.Engine, Graph: g.finder.Graph(r.Dir, r.Kind, opts)}
	trial.Derive()
	return trial
}
