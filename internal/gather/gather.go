// Package gather collects the facts of each root: its settings, lock file, engine and graph, and what registries say.
//
// A command opens a [Gatherer], and takes the steps that it needs. Each step takes what an earlier one has returned,
// and leaves that as it is:
//
//	Choose    the request          -> entries
//	Prepare   entries              -> setups
//	Resolve   setups               -> roots
//	LookUp    roots                -> roots with what registries say
//	Vet       roots                -> roots with their violations of the policy
//	Facts     roots                -> a run, which package judge makes a report of
package gather

import (
	"context"
	"io/fs"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/gather/vet"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
)

// Gatherer takes the steps for many roots at once, in one version of the files. Its parts do the work for one root.
// Nothing in it changes once it is made, apart from the caches in those parts.
type Gatherer struct {
	*Run
	Workspace *workspace.Workspace
	Config    *config.Config
	Finder    *discover.Finder
	Vetter    *vet.Vetter

	Scope     *Scope
	Setups    *Setups
	Engines   *Engines
	Locks     *Locks
	Graphs    *Graphs
	Downloads *Downloads
	Providers *Providers

	view view
}

// view says which version of the files a gatherer reads, and by which settings.
type view struct {
	ws     *workspace.Workspace
	loader *modules.Loader
	config *config.Config
	vetter *vet.Vetter

	commit    string                   // what the files have been patched back to, or ""
	unpatched *Locks                   // of the files under the patch, or nil
	clean     *cleanCheckout           // nil unless the files stand for a clean checkout
	override  func(*discover.Settings) // nil unless discovery is to depart from the config file

	lockUse        ModuleLockUse
	keepsCallSites bool
}

// Open checks the options and reads the config file. The gatherer can ask git until ctx ends.
// The caller must call [Run.Close]. It refuses paths in repositories with different config files: see [OpenEach].
func Open(ctx context.Context, opts Options) (*Gatherer, error) {
	return OpenFS(ctx, workspace.DiskOf(opts.WorkDir), opts)
}

// OpenFS is [Open] with a file system in place of the volume that holds the working directory.
func OpenFS(ctx context.Context, fsys fs.FS, opts Options) (*Gatherer, error) {
	ws, err := opts.openWorkspace(ctx, fsys)
	if err != nil {
		return nil, err
	}
	opts, err = opts.inOneGroup(ws)
	if err != nil {
		return nil, err
	}
	return open(ctx, ws, opts)
}

// open returns the gatherer for paths that are all read with one config file.
func open(ctx context.Context, ws *workspace.Workspace, opts Options) (*Gatherer, error) {
	flags, err := opts.settings()
	if err != nil {
		return nil, err
	}
	c, err := opts.loadConfig(ws)
	if err != nil {
		return nil, err
	}
	run := newRun(ctx, ws, opts, flags)
	return newGatherer(run, view{ws: ws, loader: modules.NewLoader(ws.Tree), config: c, lockUse: opts.ModuleLock}), nil
}

// newGatherer makes the parts for one view. That is cheap, since each part reads only what it is asked for.
// A view with no vetter gets one for its config file.
func newGatherer(run *Run, v view) *Gatherer {
	settings := run.discoverySettings(v)
	finder := discover.New(v.ws, v.loader, settings)
	locks := &Locks{tree: v.ws.Tree, finder: finder, unpatched: v.unpatched}
	backends := backends{ws: v.ws, pipelines: finder.Pipelines}
	downloads := &Downloads{ws: v.ws, fetcher: run.fetcher, backends: backends, warn: run.Warn}
	if v.vetter == nil {
		v.vetter = run.newVetter(v, downloads)
	}
	downloads.vetter = v.vetter
	engines := newEngines(run, v, finder, locks)
	graphs := &Graphs{
		view:      v,
		finder:    finder,
		getenv:    settings.Getenv,
		backends:  backends,
		downloads: downloads,
	}
	return &Gatherer{
		Run:       run,
		Workspace: v.ws,
		Config:    v.config,
		Finder:    finder,
		Vetter:    v.vetter,
		Scope:     &Scope{request: run.Request, ws: v.ws, config: v.config, finder: finder, git: run.git},
		Setups:    &Setups{run: run, view: v, finder: finder, engines: engines, locks: locks},
		Engines:   engines,
		Locks:     locks,
		Graphs:    graphs,
		Downloads: downloads,
		Providers: &Providers{run: run, graphs: graphs},
		view:      v,
	}
}

// At returns a gatherer for an earlier commit. patch turns the working tree back into that commit.
// The two gatherers share their work on whatever is unchanged.
func (g *Gatherer) At(commit string, patch *workspace.Patch) *Gatherer {
	return newGatherer(g.Run, g.patchedView(commit, patch))
}

// Patched returns a gatherer for these files with some changes that have not been written.
func (g *Gatherer) Patched(patch *workspace.Patch) *Gatherer { return g.At("", patch) }

// patchedView returns the view of the files under a patch. They are read by their own config file, since a platform
// that a change adds there can break roots too.
func (g *Gatherer) patchedView(commit string, patch *workspace.Patch) view {
	v := view{ws: g.Workspace.With(patch), vetter: g.Vetter, commit: commit, unpatched: g.Locks, clean: g.view.clean}
	v.loader = g.view.loader.Beside(v.ws.Tree)
	v.config, v.lockUse = g.ConfigIn(v.ws), g.view.lockUse
	return v
}

// AsInstalled returns a gatherer that gives a root the modules which its pipeline installs, for one that was opened
// with [LockRenewed]. It returns nil for any other, which needs none.
func (g *Gatherer) AsInstalled() *Gatherer {
	if g.view.lockUse != LockRenewed {
		return nil
	}
	v := g.view
	v.lockUse = LockLast
	return newGatherer(g.Run, v)
}

// ConfigIn returns the config file in another version of the files, or this version's if that one is damaged.
func (g *Gatherer) ConfigIn(ws *workspace.Workspace) *config.Config {
	if c, err := g.opts.loadConfig(ws); err == nil {
		return c
	}
	return g.Config
}

// Overrides is what a review of a change does differently from what the config file says.
type Overrides struct {
	Discovery func(*discover.Settings) // edits the settings that discovery would get
	Base      *vet.Base                // nil to keep the policy as it is

	KeepCallSites bool // see [modules.Options]
}

// With returns a gatherer for the same files that applies some overrides. The two share their parsed modules.
// The override of discovery replaces any that g has, and is not passed on by [Gatherer.At] or [Gatherer.Patched].
func (g *Gatherer) With(o Overrides) *Gatherer {
	v := g.view
	v.override, v.keepsCallSites = o.Discovery, o.KeepCallSites
	if o.Base != nil {
		v.vetter = g.Vetter.Against(*o.Base)
	}
	return newGatherer(g.Run, v)
}
