// Package audit finds roots and gathers their facts. All of an audit's I/O, caches and workers are here or below.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/progress"
	"github.com/lockaudit/lockaudit/internal/remote/download"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/parsed"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/selections"
)

// Options says what to audit. Paths are the operating system's, absolute or relative to WorkDir.
type Options struct {
	WorkDir    string
	Paths      []string // folders to search and files to trace; none means WorkDir
	Roots      []string // folders to take as roots, in place of a search
	ConfigFile string   // empty for the nearest one
	Flags      config.Settings
	Base       string // a revision to hold the tree against, or ""

	Cache    cache.Dir
	Online   *registry.Session // nil keeps the run off the network
	Look     Look
	Progress *progress.Bar
	Warn     func(message string) // is told of settings that have no effect; it may be nil

	KeepLocked bool // take a module from the module lock where it has a record, even online
	Sharers    bool // add the roots that link to the same lock as one that is asked for
	ForParity  bool // judge each root for the binary that answers in it, and for this machine's platform too

	FS fs.FS // the volume that holds WorkDir; nil for the disk itself

	askEverywhere bool // run the engine in every root, initialised or not
	installedOnly bool // leave the module lock unread: its records are not on this machine
}

// Look says how much a run learns from registries, or offline from the cache, besides the modules of its graphs.
type Look int

// Each learns what the one before it does, and more.
const (
	AtModules Look = iota
	AtVersions
	AtHashes
)

// auditor holds what one run shares between its roots.
type auditor struct {
	Options
	disk    workspace.Disk
	tree    *workspace.Tree
	workDir string
	loader  *modules.Loader
	units   *terragrunt.Reader

	config     *config.Config
	configName string // empty if there is no file
	commented  commented

	// For the base of a change: the auditor of the working tree, and the commit.
	other  *auditor
	commit string

	fetcher *download.Fetcher
	askers  parallel.Slots // for engines that run at a time

	moduleLocks  once.ErrMap[string, *ModuleLock]
	recalled     once.Map[registry.Version, *release.Release]
	repositories once.Map[string, *repository] // by top
	folders      once.Map[string, *folder]
	locks        once.Map[string, facts.Lock]
	versionFiles once.Map[engineInDir, *selections.VersionFile]
	binaries     once.Map[string, string] // what identifies each
	answers      once.ErrMap[engineInDir, *selections.Reported]
	silent       once.Map[shim, error] // those that have not answered in time
}

type engineInDir struct {
	engine lockfile.Engine
	dir    string
}

// Run gathers the facts. It fails only if it cannot start: what is wrong with a root is among that root's facts.
func Run(ctx context.Context, opts Options) (*Audit, error) {
	a, err := newAuditor(opts)
	if err != nil {
		return nil, err
	}
	return a.run(ctx)
}

func (a *auditor) run(ctx context.Context) (*Audit, error) {
	ctx, stopGit := context.WithCancel(ctx)
	defer stopGit()
	defer a.tree.Parsed.Save()
	result := &Audit{auditor: a}
	var err error
	if a.Base != "" {
		if result.base, err = a.openBase(ctx); err != nil {
			return nil, err
		}
	}
	defer a.askEarly(ctx)()
	chosen, err := a.choose(result.base)
	if err != nil {
		return nil, err
	}
	a.warnOfIdleSettings(chosen)
	if result.Roots, err = a.audit(ctx, chosen); err == nil && result.base != nil {
		result.base.attach(ctx, result.Roots)
	}
	return result, cmp.Or(err, context.Cause(ctx))
}

func (a *auditor) audit(ctx context.Context, chosen []entry) ([]*facts.Root, error) {
	roots := make([]*facts.Root, len(chosen))
	parallel.Each(parallel.Local(), len(roots), func(i int) { roots[i] = a.prepare(chosen[i]) })
	if err := a.loadSettings(roots); err != nil {
		return nil, err
	}
	a.tree.Parsed.Save() // nearly all is parsed by now, and the graphs have not yet taken their memory
	a.applyVersionFlag(roots)
	spokesmen := spokesmen(roots)
	a.stage(ctx, "modules", len(roots), func(i int) { a.gather(ctx, roots[i], spokesmen[groupOf(roots[i])]) })
	if a.Look > AtModules {
		a.stage(ctx, "providers", len(roots), func(i int) { a.lookUp(ctx, roots[i], a.Look) })
	}
	return roots, context.Cause(ctx)
}

// loadSettings reads the files that can stop a run, before any work is spent on it.
func (a *auditor) loadSettings(roots []*facts.Root) error {
	for _, r := range roots {
		if _, err := a.moduleLock(r.Dir); err != nil {
			return err
		}
		if a.Online != nil {
			if _, err := a.Online.For(r.Engine.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// stage does one step for every root.
func (a *auditor) stage(ctx context.Context, label string, count int, work func(i int)) {
	workers := parallel.Local()
	if a.Online != nil {
		workers = parallel.Remote
	}
	a.Progress.Begin(label, count)
	defer a.Progress.End()
	parallel.Each(workers, count, func(i int) {
		if ctx.Err() == nil {
			work(i)
			a.Progress.Step()
		}
	})
}

func newAuditor(opts Options) (*auditor, error) {
	a := &auditor{Options: opts, disk: workspace.DiskOf(opts.WorkDir), askers: make(parallel.Slots, parallel.Local())}
	if opts.FS == nil {
		opts.FS = a.disk
	}
	a.tree = workspace.New(opts.FS)
	a.tree.Watch = a.commented.watch
	a.loader, a.units = modules.NewLoader(a.tree), terragrunt.ReaderOf(a.tree)
	if a.Online != nil {
		a.fetcher = download.NewFetcher(a.Online)
	}
	if len(a.Paths) == 0 {
		a.Paths = []string{"."}
	}
	var err error
	// With links followed, ".." in what is shown leads where it does for the shell's commands.
	if a.workDir, err = a.tree.Real(workspace.Name(opts.WorkDir)); err != nil {
		return nil, fmt.Errorf("%s: %w", opts.WorkDir, err)
	}
	a.tree.Parsed = parsed.Open(a.Cache, a.disk.Path(a.top()), time.Now())
	return a, a.loadConfig()
}

// dataDir returns where init keeps its files for the root in dir.
func dataDir(dir string) string {
	if chosen := os.Getenv("TF_DATA_DIR"); chosen != "" {
		return workspace.Join(dir, chosen)
	}
	return path.Join(dir, ".terraform")
}
