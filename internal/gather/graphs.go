package gather

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Graphs builds the graphs of roots, with remote modules from the network, the disk or the module lock.
type Graphs struct {
	view
	finder    *discover.Finder
	getenv    func(name string) (string, bool)
	backends  backends
	downloads *Downloads

	moduleLocks once.ErrMap[string, *ModuleLock]    // by folder
	ownInstalls once.Map[string, pipeline.Installs] // by the top of the repository
}

// ProbeAndRead asks the binary for a root's version, and then reads the root. representative is a folder where the
// binary is likely to give the same answer, so that many roots need only one run of it.
func (g *Graphs) ProbeAndRead(ctx context.Context, s facts.Setup, representative string, ask probe.Func) *facts.Root {
	r := g.Read(ctx, ask(ctx, s, representative))
	askedElsewhere := r.Engine.Source == facts.FromBinary && r.Reported == nil
	if askedElsewhere && r.VersionFile != nil && !r.RequiredVersion.Admits(r.Engine.Version) {
		// A version manager may pick another release in this root, so ask there before blaming the root.
		return g.Read(ctx, ask(ctx, r.Setup, r.Dir))
	}
	return r
}

// Read returns the root for a setup, with the graph of its module calls and the providers that those require.
// It downloads remote modules only if the setup is online.
func (g *Graphs) Read(ctx context.Context, s facts.Setup) *facts.Root {
	if s.Engine.Source != facts.NotKnown && s.Engine.Version.LessThan(feature.FirstWithLocks) {
		return unreadRoot(s, report.Gap{
			Kind:   report.EngineVersion,
			Reason: "a root on version " + s.Engine.Version.String() + ", which is older than lock files",
			Remedy: "upgrade it to 0.14 or later, or exclude it in the config file",
		})
	}
	graph := g.build(ctx, s)
	if graph.Empty && g.finder.Folder(s.Dir).TestsOnly() {
		engine := s.Engine.Name.Title()
		return unreadRoot(s, report.Gap{
			Kind:   report.UnreadFile,
			Reason: "a folder with only tests, which this release of " + engine + " takes for an empty one",
			Remedy: "add a .tf file to it, which may be empty",
		})
	}
	given := s
	if s.Lock.File == nil {
		s.Lock = lockFromSource(g.ws.Tree, s.Lock, graph.SourceLock)
	}
	r := facts.NewRoot(s, graph)
	if engine, found := g.engineDespiteVersionFile(r); found {
		given.Engine = engine
		return g.Read(ctx, given)
	}
	r.HiddenCode = hiddenCode(g.ws.Tree, r)
	r.StateUnseen = r.Whole() && slices.ContainsFunc(r.Providers, isUnneeded) && g.StateUnseen(s)
	return r
}

// unreadRoot returns a root whose configuration and lock file are not judged, with the gap that says why.
func unreadRoot(s facts.Setup, why report.Gap) *facts.Root {
	s.Lock = facts.Lock{Name: s.Lock.Name}
	r := facts.NewRoot(s, new(modules.Graph))
	why.Location = r.Locate(diag.Start(s.Lock.Name))
	r.Unread = &why
	return r
}

// build returns a root's graph. A module that the policy forbids is fetched only if an ignore covers its call, and only
// a graph shows that. So the graph is built again for as long as it reveals such calls.
func (g *Graphs) build(ctx context.Context, s facts.Setup) *modules.Graph {
	for {
		graph := g.finder.Graph(s.Dir, s.Kind, g.options(ctx, s))
		if !s.Online {
			return graph
		}
		allowsMore := g.vetter.AllowIgnoredCalls(&facts.Root{Setup: s}, graph)
		if !allowsMore {
			return graph
		}
	}
}

// options returns how a root's graph is built: with downloads if its setup is online.
func (g *Graphs) options(ctx context.Context, s facts.Setup) modules.Options {
	opts := g.offlineOptions(s)
	if s.Online {
		r := &facts.Root{Setup: s}
		opts.Fetch = g.downloads.fetchFor(ctx, s, nil)
		if s.Kind == facts.TerragruntUnit {
			opts.FetchRoot = g.downloads.fetchFor(ctx, s, g.finder.Unit(s.Dir).Source)
		}
		opts.Forbids = func(ref source.Handle) bool { return g.vetter.ForbidsFetch(r, ref) }
		opts.Install = g.lockUse == LockInstalled
		if opts.Install || opts.KeepLocked || g.lockUse == LockLast && s.LockedModules {
			opts.FetchRecorded = g.downloads.fetchRecordedFor(ctx, s)
		}
	}
	return opts
}

// offlineOptions returns how a root's graph is built from the files on this machine.
func (g *Graphs) offlineOptions(s facts.Setup) modules.Options {
	// Only the base of a change gets this far with a damaged module lock, which then counts as empty.
	lock, _ := g.ModuleLock(s.Dir)
	opts := modules.Options{
		Engine:     s.Engine.Name,
		Version:    s.Engine.Version,
		DataDir:    s.DataDir,
		Getenv:     g.getenv,
		Clean:      g.clean != nil,
		Lock:       lock.Content,
		KeepLocked: g.lockUse == LockFirst,
		Hidden:     g.finder.Repository(s.Dir).Hides,
		Ignored:    g.finder.IgnoresFolder,

		KeepCallSites: g.keepsCallSites,
	}
	if !s.Library {
		opts.Pipeline = g.finder.Pipelines.For(s.Dir)
	}
	return opts
}

// WithCallAt returns a root's graph and requirements as they would be if one call asked for another version.
// For a call to git, version is a ref. The root that it returns has no lock.
func (g *Graphs) WithCallAt(ctx context.Context, r *facts.Root, call *modules.Call, version string) *facts.Root {
	s := r.Setup
	s.Online = g.downloads.fetcher != nil // even if this root was read offline, the other version needs a download
	opts := g.options(ctx, s)
	opts.FetchRecorded = nil // the other version has no record
	fetch := &opts.Fetch
	if call.AsRoot {
		fetch = &opts.FetchRoot
	}
	usual := *fetch
	called := call.Source.Actual()
	*fetch = func(written, allowed string) modules.Download {
		switch {
		case written != called.Written() || allowed != call.Version.Text:
			return usual(written, allowed)
		case called.Kind.HasTags():
			return usual(called.WithRef(version), "")
		}
		return usual(written, version)
	}
	return facts.NewRoot(facts.Setup{Engine: r.Engine}, g.finder.Graph(r.Dir, r.Kind, opts))
}

// WithEngineAt returns a root's graph as another version of its engine would build it.
func (g *Graphs) WithEngineAt(ctx context.Context, r *facts.Root, version constraint.Version) *modules.Graph {
	s := r.Setup
	s.Engine.Version = version
	return g.build(ctx, s)
}

// StateUnseen reports whether a root's state lies where lockaudit does not read it, and so may have any provider's
// resources. For a clean checkout, that includes a state file that only the working tree has.
func (g *Graphs) StateUnseen(s facts.Setup) bool {
	if g.clean != nil {
		working := g.clean.working
		onlyWorkingHasState := working.Workspace.Has(s.Dir, filename.State) && !g.ws.Has(s.Dir, filename.State)
		if onlyWorkingHasState || working.Graphs.StateUnseen(s) {
			return true
		}
	}
	return s.Kind.Assembled() || g.ws.Has(s.Dir, filename.Workspaces) || g.backends.keepsStateElsewhere(s)
}

// ReadsPrivate reports whether a root reads a file that no output may quote: see [discover.Finder.IsPrivate].
// The engine's messages about such a root must not be shown, since they may quote that file.
func (g *Graphs) ReadsPrivate(r *facts.Root) bool {
	files := []string{r.Lock.Name}
	for _, m := range r.Graph.Modules {
		listing, _ := g.ws.List(m.Dir)
		for _, entry := range listing {
			if m.Package == nil && !filename.IsData(entry.Name) {
				files = append(files, entry.Path)
			}
		}
	}
	for _, fault := range r.Graph.Faults {
		files = append(files, fault.Pos.Filename)
	}
	if r.Kind == facts.TerragruntUnit {
		files = append(files, g.finder.Unit(r.Dir).AllReads()...)
	}
	return r.Graph.ReadsPrivate || slices.ContainsFunc(files, g.finder.LeadsToPrivate)
}
