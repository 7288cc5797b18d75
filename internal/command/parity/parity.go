// Package parity checks lockaudit's verdicts against the real Terraform or OpenTofu,
// by running the pipeline's init on a scratch copy of each root.
package parity

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/command/scratch"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/report"
)

// Options says how Terraform or OpenTofu is run.
type Options struct {
	Jobs    int           // how many inits run at a time
	Timeout time.Duration // the time that one init may take

	// EngineDownloads has init download every provider and module itself, and not get those that lockaudit has.
	EngineDownloads bool

	// Terragrunt lets units be run, and with them their hooks and commands. Only the command line may set it.
	Terragrunt bool
}

// runsInit reports whether init is to be run for a root. Of the roots that a tool assembles, only Terragrunt units are
// run, and only on request.
func (o Options) runsInit(r facts.Setup) bool {
	return !r.Kind.Assembled() || o.Terragrunt && r.Kind == facts.TerragruntUnit
}

// Run audits each root for the version of Terraform or OpenTofu that runs there, and reports the real init's result
// beside each verdict.
func Run(ctx context.Context, gs gather.Gatherers, opts Options) (*report.Report, error) {
	runs, err := gs.Facts(ctx, opts.gatherFacts)
	if err != nil {
		return nil, err
	}
	return judge.ReportAll(runs), nil
}

// gatherFacts returns the facts of one repository, with what init has done in each root.
func (o Options) gatherFacts(ctx context.Context, g *gather.Gatherer) (*facts.Run, error) {
	setups, err := g.Prepare(g.Scope.Choose)
	if err != nil {
		return nil, err
	}
	roots, err := resolve(ctx, g, setups, o)
	if err != nil {
		return nil, err
	}
	if err := observeAll(ctx, g, roots, o); err != nil {
		return nil, err
	}
	roots, err = dependency.WithRemedies(ctx, g, roots)
	if err != nil {
		return nil, err
	}
	for _, r := range roots {
		if r.Observed != nil && g.Graphs.ReadsPrivate(r) {
			hideOutput(r.Observed)
		}
	}
	run, err := g.Facts(roots, time.Now())
	if err != nil {
		return nil, err
	}
	run.Unsearched = g.Scope.Unsearched(setups)
	return run, nil
}

// observeAll replaces each root by one with its prediction, and with what init has done there unless it is a library.
// It fails if Terraform or OpenTofu is missing, or if no scratch folder can be made.
func observeAll(ctx context.Context, g *gather.Gatherer, roots []*facts.Root, opts Options) error {
	isLibrary := func(r *facts.Root) bool { return r.Library }
	if err := checkPrograms(slices.DeleteFunc(slices.Clone(roots), isLibrary), opts); err != nil {
		return err
	}
	space, err := scratch.New(g.Progress)
	if err != nil {
		return err
	}
	defer scratch.Remove(space.Dir)
	packages, err := space.Packages()
	if err != nil {
		return err
	}
	defer packages.Close()
	return space.Each(ctx, "init", opts.Jobs, len(roots), func(dir string, i int) {
		r := roots[i]
		var lease *scratch.Lease
		// The packages come before the prediction, which then has their hashes with no download of its own.
		if !r.Library && opts.runsInit(r.Setup) && r.Reported != nil && !opts.EngineDownloads {
			lease = packages.Acquire(ctx, g, r)
		}
		defer lease.Release()
		r = predict(ctx, g, r)
		if !r.Library {
			w := worker{opts: opts, ws: g.Workspace, finder: g.Finder, space: space, scratch: dir}
			r.Observed = w.observe(ctx, r, lease)
		}
		roots[i] = r
	})
}

// checkPrograms fails if there is no root, if a program that some root needs is not on PATH, or if init is to be run in
// every root and the engine has given its version in none.
func checkPrograms(roots []*facts.Root, opts Options) error {
	if len(roots) == 0 {
		return errors.New("there is no root to run init in, only libraries: name one with --root")
	}
	for _, r := range roots {
		switch {
		case !opts.runsInit(r.Setup):
		case !isOnPath(string(r.Engine.Name)):
			const message = "parity runs the real engine, and no %s is on PATH for %s: " +
				"install it, or choose the other with --engine"
			return fmt.Errorf(message, r.Engine.Name, r.Path())
		case r.Kind.Assembled() && !isOnPath("terragrunt"):
			return errors.New("--run-terragrunt needs terragrunt on PATH")
		}
	}
	if !slices.ContainsFunc(roots, func(r *facts.Root) bool { return !opts.runsInit(r.Setup) || r.Reported != nil }) {
		return errors.New("parity runs the real engine, and " + roots[0].Engine.WhyNoVersion)
	}
	return nil
}

func isOnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
