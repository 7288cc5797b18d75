// Package gather collects the facts of each root: its settings, lock file, engine and graph, and what registries say of
// it.
//
// A command opens a [Gatherer], and takes the steps that it needs in this order: Choose, Prepare, Resolve, LookUp, Vet,
// Facts.
package gather

import (
	"context"
	"io/fs"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/vet"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/remote/download"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
)

// Gatherer holds the readers and caches that the roots of one run share, for one version of the files.
type Gatherer struct {
	Workspace *workspace.Workspace
	Request   discover.Request
	Finder    *discover.Finder
	Graphs    *Graphs
	Vetter    *vet.Vetter
	Session   *registry.Session // its Web is nil offline
	Progress  *screen.Progress

	opts     Options
	commit   string // what the files have been patched back to, or ""
	flags    config.Settings
	config   *config.Config
	git      *discover.Git
	loader   *modules.Loader
	locks    *locks
	detector *probe.Detector
	consult  probe.VersionSetter
	releases *once.Map[registry.Version, *release.Release] // as the cache has them

	// These are set only for a clean checkout.
	working  *Gatherer
	personal map[string][]string // the files that only the working tree has, by folder
}

// Open checks the options and reads the config file. The gatherer can ask git until ctx ends.
// The caller must call [Gatherer.Close].
func Open(ctx context.Context, opts Options) (*Gatherer, error) {
	return OpenFS(ctx, workspace.DiskOf(opts.WorkDir), opts)
}

// OpenFS is [Open] with a file system in place of the volume that holds the working directory.
func OpenFS(ctx context.Context, fsys fs.FS, opts Options) (*Gatherer, error) {
	flags, err := opts.settings()
	if err != nil {
		return nil, err
	}
	ws, err := workspace.At(fsys, opts.WorkDir)
	if err != nil {
		return nil, err
	}
	g := &Gatherer{
		Workspace: ws,
		Request:   opts.Request,
		opts:      opts,
		flags:     flags,
		releases:  new(once.Map[registry.Version, *release.Release]),
	}
	g.config, err = g.loadConfig()
	if err != nil {
		return nil, err
	}
	if opts.Progress != nil {
		g.Progress = screen.NewProgress(opts.Progress)
	}
	g.git = discover.NewGit(ctx, ws)
	g.Session = &registry.Session{Cache: opts.Cache}
	var fetcher *download.Fetcher
	if opts.Online {
		g.Session.Web = web.NewClient(g.Progress)
		fetcher = download.NewFetcher(g.Session)
	}
	g.loader = modules.NewLoader(ws.Tree)
	g.Vetter = g.newVetter()
	g.addReaders("", fetcher, nil)
	return g, nil
}

// At returns a gatherer for an earlier commit. patch turns the working tree back into that commit.
// The two gatherers share their work on whatever is unchanged, and only g has to be closed.
func (g *Gatherer) At(commit string, patch *workspace.Patch) *Gatherer {
	then := *g
	then.Workspace = g.Workspace.With(patch)
	then.loader = g.loader.Beside(then.Workspace.Tree)
	// The commit is judged by its own config file, since a platform that a change adds there can break roots too.
	if c, err := then.loadConfig(); err == nil {
		then.config = c
	}
	then.addReaders(commit, g.Graphs.fetcher, g.locks)
	return &then
}

// Quiet returns a gatherer that shares all of this one's work, and shows no progress and no warning.
func (g *Gatherer) Quiet() *Gatherer {
	quiet := *g
	quiet.Progress, quiet.opts.Warn = nil, nil
	return &quiet
}

// addReaders makes the parts that belong to one version of the files.
func (g *Gatherer) addReaders(commit string, fetcher *download.Fetcher, unpatched *locks) {
	ws := g.Workspace
	g.commit, g.Finder = commit, discover.New(ws, g.loader, g.guidance(), commit)
	g.Graphs = &Graphs{ws: ws, finder: g.Finder, fetcher: fetcher, vetter: g.Vetter, use: g.opts.ModuleLock}
	if g.working != nil {
		g.Graphs.working = g.working.Graphs
	}
	g.locks = &locks{tree: ws.Tree, finder: g.Finder, unpatched: unpatched}
	g.detector, g.consult = probe.NewDetector(ws.Tree, g.Finder.LeadsToPrivate),
		g.Consulting(probe.NewProber(ws, g.opts.Cache))
}

// Close closes the connections to registries.
func (g *Gatherer) Close() { g.Session.Web.Close() }

// Choose returns the roots and libraries that the options ask for.
func (g *Gatherer) Choose() ([]discover.Entry, error) {
	return g.Finder.Choose(g.Request, g.Finder.Pick)
}

// Roots prepares and resolves the entries that choose returns, and runs as few engines as it can.
// It fails only if it cannot start: whatever is wrong with a root is among that root's facts.
func (g *Gatherer) Roots(ctx context.Context, choose func() ([]discover.Entry, error)) ([]*facts.Root, error) {
	return g.SomeRoots(ctx, choose, func(all []*facts.Root) ([]*facts.Root, error) { return all, nil })
}

// SomeRoots is [Gatherer.Roots], but resolves and returns only those of the prepared roots that narrow returns.
func (g *Gatherer) SomeRoots(ctx context.Context, choose func() ([]discover.Entry, error), narrow func(
	[]*facts.Root,
) ([]*facts.Root, error)) ([]*facts.Root, error) {
	defer g.askEarly(ctx)()
	roots, err := g.Prepare(choose)
	if err == nil {
		roots, err = narrow(roots)
	}
	if err != nil {
		return nil, err
	}
	return roots, g.Resolve(ctx, roots, g.consult)
}

// Each does one step for so many roots, and shows its progress under a label. It fails only if ctx ends.
func (g *Gatherer) Each(ctx context.Context, label string, count int, work func(i int)) error {
	workers := parallel.Local()
	if g.opts.Online {
		workers = parallel.Remote
	}
	g.Progress.Begin(label, count)
	defer g.Progress.End()
	parallel.Each(workers, count, func(i int) {
		if ctx.Err() == nil {
			work(i)
			g.Progress.Step()
		}
	})
	return context.Cause(ctx)
}

// SearchesAll reports whether the options ask for every root of the repository.
func (g *Gatherer) SearchesAll() bool {
	given := g.Request.Given()
	start, err := g.Workspace.Resolve(given[0])
	return err == nil && len(given) == 1 && len(g.Request.Roots) == 0 && start == g.top()
}

// start returns the first of the given paths, or the nearest folder above it if it is gone.
func (g *Gatherer) start() string { return g.Workspace.Nearest(g.Request.Given()[0]) }

func (g *Gatherer) top() string { return g.Workspace.Top(g.start()) }

func (g *Gatherer) loadConfig() (*config.Config, error) {
	return config.Load(g.Workspace, g.opts.ConfigFile, g.start(), rules.Names())
}

// Warn tells the user of something that does not stop the run.
func (g *Gatherer) Warn(message string) {
	if g.opts.Warn != nil {
		g.opts.Warn(message)
	}
}
