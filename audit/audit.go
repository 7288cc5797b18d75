// Package audit runs lockaudit's audit from a Go program. It is what "lockaudit check" does.
//
// An audit changes no file in the repository, runs nothing that the repository supplies, and uses the network only if
// asked to. Like the command, it takes the engines, git and variables such as TF_DATA_DIR from the environment of the
// process.
package audit

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"time"

	"github.com/lockaudit/lockaudit/internal/baseline"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// Options says what to audit. Its zero value audits every root below the current directory, offline and with no cache.
// Each field but Dir, Warn and Progress stands for an argument or a flag of "lockaudit check", and errors name it by
// that flag.
type Options struct {
	// Dir is where relative paths start, both those below and those in the report.
	// It is the current directory if empty.
	Dir string

	Paths      []string // folders to search for roots, and files whose roots are wanted
	Roots      []string // folders to take as roots, in place of Paths
	ConfigFile string   // empty for the nearest .lockaudit.hcl

	// These win over the config file. Whatever neither names is detected.
	Engine        lockfile.Engine
	EngineVersion string   // such as 1.9.8; with it, no engine is run
	Platforms     []string // such as linux_amd64
	// What Terragrunt's get_env sees: each is NAME=VALUE, or NAME for the value that the process has.
	Env      []string
	VarFiles []string      // relative to each root, for the variables that module sources are built from
	Lockfile lockfile.Mode // which init the verdicts are for

	// A git revision; the report then has only the findings that are new since the merge base with it.
	Base string
	// With Base: audit only the roots that the change can affect, and look up only the lock entries that it touches.
	OnlyChanged bool
	Online      bool   // download remote modules, and ask registries about providers
	CacheDir    string // a folder that makes later runs faster, and that runs may share; empty to keep nothing

	Warn     func(message string) // is told of settings that have no effect; it may be nil
	Progress io.Writer            // a terminal to draw a progress bar on, or nil
}

// Run audits the roots that the options ask for. It may be called many times, and from several goroutines at once.
//
// Whatever is wrong with a root is in the report, as a finding or a gap. Run fails only if it cannot audit at all,
// as for a path that does not exist or a damaged config file, or if ctx ends. A panic in any of its goroutines is an
// error too.
func Run(ctx context.Context, opts Options) (result *report.Report, err error) {
	caught := parallel.Catch(func() {
		var runs []*facts.Run
		runs, err = gatherFacts(ctx, opts)
		if err == nil {
			result = judge.ReportAll(runs)
		}
	})
	if caught != nil {
		return nil, caught
	}
	return result, err
}

// gatherFacts returns a run for each config file that the paths lead to. It is done with the files and their caches
// when it returns, so their memory is free for the judging.
func gatherFacts(ctx context.Context, opts Options) ([]*facts.Run, error) {
	if opts.OnlyChanged && opts.Base == "" {
		return nil, errors.New("--only-changed needs the branch that the change is for, as in --base origin/main")
	}
	workDir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	gs, err := gather.OpenEach(ctx, gather.Options{
		WorkDir:       workDir,
		Request:       discover.Request{Paths: opts.Paths, Roots: opts.Roots},
		ConfigFile:    opts.ConfigFile,
		OneVersion:    opts.Base == "",
		Engine:        string(opts.Engine),
		EngineVersion: opts.EngineVersion,
		Platforms:     opts.Platforms,
		Env:           opts.Env,
		VarFiles:      opts.VarFiles,
		Lockfile:      string(opts.Lockfile),
		Online:        opts.Online,
		Cache:         cache.Dir(opts.CacheDir),
		Warn:          opts.Warn,
		Progress:      opts.Progress,

		SkipsIgnoredLocks: true,
	})
	if err != nil {
		return nil, err
	}
	defer gs.Close()
	switch {
	case opts.Base == "":
		return gs.Facts(ctx, survey)
	case len(gs) > 1:
		return nil, baseline.ErrSeveralRepositories
	}
	run, err := review(ctx, gs[0], opts)
	return []*facts.Run{run}, err
}

// survey gathers the facts of the working tree.
func survey(ctx context.Context, g *gather.Gatherer) (*facts.Run, error) {
	defer g.ProbeEarly(ctx)()
	setups, err := g.Prepare(g.Scope.Choose)
	if err != nil {
		return nil, err
	}
	roots, err := g.Resolve(ctx, setups, g.Engines.Probe)
	if err != nil {
		return nil, err
	}
	roots, err = g.LookUp(ctx, roots, gather.Hashes)
	if err != nil {
		return nil, err
	}
	return vettedFacts(ctx, g, roots, setups)
}

// review gathers the facts of the working tree, and those of the commit that it is compared with.
func review(ctx context.Context, working *gather.Gatherer, opts Options) (*facts.Run, error) {
	ctx, stopGit := context.WithCancel(ctx)
	defer stopGit()
	base, err := baseline.Open(ctx, working, opts.Base)
	if err != nil {
		return nil, err
	}
	g := base.Now
	if base.Unchanged() {
		g.Warn("--base " + opts.Base + ": nothing differs from the merge base, so no finding can be new")
	}
	if !opts.OnlyChanged {
		defer g.ProbeEarly(ctx)()
	} else if opts.Online {
		defer base.Prefetch(ctx)()
	}
	chosen, err := g.Prepare(base.Choose)
	if err != nil {
		return nil, err
	}
	audited, scope := chosen, baseline.AllEntries
	if opts.OnlyChanged {
		scope = baseline.TouchedEntries
		audited, err = base.Affected(ctx, chosen)
		if err != nil {
			return nil, err
		}
	}
	roots, err := bothSides(ctx, base, audited, scope)
	if err != nil {
		return nil, err
	}
	run, err := vettedFacts(ctx, g, roots, chosen)
	if err != nil {
		return nil, err
	}
	return base.Annotate(ctx, *run, countRoots(chosen)-countRoots(audited))
}

// bothSides resolves and looks up some roots, in the working tree and in the commit.
func bothSides(
	ctx context.Context, base *baseline.Base, setups []facts.Setup, scope baseline.LookUpExtent,
) ([]*facts.Root, error) {
	roots, err := base.Now.Resolve(ctx, setups, base.Now.Engines.Probe)
	if err != nil {
		return nil, err
	}
	roots, err = base.Compare(ctx, roots)
	if err != nil {
		return nil, err
	}
	return base.LookUp(ctx, roots, scope)
}

// vettedFacts checks the audited roots against the policy, finds their remedies, and returns their facts.
// It adds the lock files and the gaps that lie outside all the chosen roots.
func vettedFacts(
	ctx context.Context, g *gather.Gatherer, audited []*facts.Root, chosen []facts.Setup,
) (*facts.Run, error) {
	audited, err := g.Vet(ctx, audited)
	if err == nil {
		audited, err = dependency.WithRemedies(ctx, g, audited)
	}
	if err != nil {
		return nil, err
	}
	run, err := g.Facts(audited, time.Now())
	if err != nil {
		return nil, err
	}
	run.OrphanLocks, run.Unsearched = g.Scope.OrphanLocks(chosen), g.Scope.Unsearched(chosen)
	return run, nil
}

// countRoots counts the setups that are not those of libraries.
func countRoots(setups []facts.Setup) (n int) {
	for _, s := range setups {
		if !s.Library {
			n++
		}
	}
	return n
}
