// Package audit runs lockaudit's audit from a Go program. It is what "lockaudit check" does.
//
// An audit changes no file in the repository, runs nothing that the repository supplies, and uses the network only if
// asked to. Like the command, it takes the engines, git and variables such as TF_DATA_DIR from the environment of the
// process.
package audit

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"time"

	"github.com/lockaudit/lockaudit/internal/baseline"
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
	// Dir is where relative paths start, both those below and those in the report. It is the current directory if
	// empty.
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
	VarFiles []string // relative to each root, for the variables that module sources are built from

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
		var run *facts.Run
		run, err = gatherFacts(ctx, opts)
		if err == nil {
			result = judge.Report(run)
		}
	})
	if caught != nil {
		return nil, caught
	}
	return result, err
}

// gatherFacts is done with the files and their caches when it returns, so their memory is free for the judging.
func gatherFacts(ctx context.Context, opts Options) (*facts.Run, error) {
	if opts.OnlyChanged && opts.Base == "" {
		return nil, errors.New("--only-changed needs the branch that the change is for, as in --base origin/main")
	}
	workDir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	g, err := gather.Open(ctx, gather.Options{
		WorkDir:       workDir,
		Request:       discover.Request{Paths: opts.Paths, Roots: opts.Roots},
		ConfigFile:    opts.ConfigFile,
		FewRoots:      opts.OnlyChanged,
		Engine:        string(opts.Engine),
		EngineVersion: opts.EngineVersion,
		Platforms:     opts.Platforms,
		Env:           opts.Env,
		VarFiles:      opts.VarFiles,
		Online:        opts.Online, Cache: cache.Dir(opts.CacheDir), Warn: opts.Warn, Progress: opts.Progress,
	})
	if err != nil {
		return nil, err
	}
	defer g.Close()
	if opts.Base != "" {
		return review(ctx, g, opts)
	}
	return survey(ctx, g)
}

// survey gathers the facts of the working tree.
func survey(ctx context.Context, g *gather.Gatherer) (*facts.Run, error) {
	roots, err := g.Roots(ctx, g.Choose)
	if err == nil {
		err = cmp.Or(g.LookUp(ctx, roots, gather.Hashes), g.Vet(ctx, roots))
	}
	if err != nil {
		return nil, err
	}
	return factsOf(g, roots, roots)
}

// review gathers the facts of the working tree, and those of the commit that it is held against.
func review(ctx context.Context, g *gather.Gatherer, opts Options) (*facts.Run, error) {
	ctx, stopGit := context.WithCancel(ctx)
	defer stopGit()
	base, err := baseline.Open(ctx, g, opts.Base)
	if err != nil {
		return nil, err
	}
	if base.Unchanged() && opts.Warn != nil {
		opts.Warn("--base " + opts.Base + ": nothing differs from the merge base, so no finding can be new")
	}
	scope := baseline.AllEntries
	if opts.OnlyChanged {
		scope = baseline.TouchedEntries
		defer base.LookAhead(ctx)()
	}
	var chosen []*facts.Root
	roots, err := g.SomeRoots(ctx, base.Choose, func(all []*facts.Root) ([]*facts.Root, error) {
		chosen = all
		if !opts.OnlyChanged {
			return all, nil
		}
		return base.Affected(ctx, all)
	})
	if err == nil {
		err = cmp.Or(base.Attach(ctx, roots), base.LookUp(ctx, roots, scope), g.Vet(ctx, roots))
	}
	if err != nil {
		return nil, err
	}
	run, err := factsOf(g, roots, chosen)
	if err == nil {
		err = base.Mark(ctx, run, countRoots(chosen)-countRoots(roots))
	}
	return run, err
}

// factsOf returns the facts of the audited roots, with what lies beyond all those that were chosen.
func factsOf(g *gather.Gatherer, audited, chosen []*facts.Root) (*facts.Run, error) {
	run, err := g.Facts(audited, time.Now())
	if err == nil {
		run.Unclaimed, run.Unsearched = g.Unclaimed(chosen), g.Unsearched(chosen)
	}
	return run, err
}

func countRoots(rootsAndLibraries []*facts.Root) (n int) {
	for _, r := range rootsAndLibraries {
		if !r.Library {
			n++
		}
	}
	return n
}
