// Package parity checks lockaudit's verdicts against the real Terraform or OpenTofu,
// by running a read-only init on a scratch copy of each root.
package parity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/report"
)

// Options says how Terraform or OpenTofu is run.
type Options struct {
	Jobs  int
	Limit time.Duration // the time that one init may take

	// Terragrunt lets units be run, and with them their hooks and commands. Only the command line may set it.
	Terragrunt bool
}

// runs reports whether init is to be run for a root.
func (o Options) runs(r facts.Setup) bool {
	return !r.Kind.Assembled() || o.Terragrunt && r.Kind == facts.TerragruntUnit
}

// Run audits each root for the version of Terraform or OpenTofu that runs there, and reports the real init's result
// beside each verdict.
func Run(ctx context.Context, g *gather.Gatherer, opts Options) (*report.Report, error) {
	setups, err := g.Prepare(g.Scope.Choose)
	if err != nil {
		return nil, err
	}
	roots, err := predict(ctx, g, setups, opts)
	if err != nil {
		return nil, err
	}
	opts.Jobs = min(opts.Jobs, len(roots))
	if err := observeAll(ctx, roots, bench{Options: opts, disk: g.Workspace.Disk, finder: g.Finder},
		g.Progress); err != nil {
		return nil, err
	}
	for _, r := range roots {
		if r.Observed != nil && g.Graphs.ReadsPrivate(r) {
			withhold(r.Observed)
		}
	}
	run, err := g.Facts(roots, time.Now())
	if err != nil {
		return nil, err
	}
	run.Unsearched = g.Scope.Unsearched(setups)
	return judge.Report(run), nil
}

// observeAll runs init for each root, and sets the root's Observed. Each parallel job gets a copy of model with its own
// scratch folder. It fails if Terraform or OpenTofu is missing, or if no scratch folder can be made.
func observeAll(ctx context.Context, all []*facts.Root, model bench, bar *screen.Progress) error {
	roots := slices.DeleteFunc(slices.Clone(all), func(r *facts.Root) bool { return r.Library })
	if err := model.checkEngines(roots); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "lockaudit-parity-")
	if err != nil {
		return err
	}
	defer removeAll(scratch)
	scratch, err = filepath.EvalSymlinks(scratch)
	if err != nil { // init prints real paths, and tidy must recognise them
		return err
	}
	benches := make(chan bench, model.Jobs)
	for i := range model.Jobs {
		benches <- bench{model.Options, model.disk, model.finder, filepath.Join(scratch, strconv.Itoa(i))}
	}
	bar.Begin("init", len(roots))
	defer bar.End()
	parallel.Each(model.Jobs, len(roots), func(i int) {
		b := <-benches
		if ctx.Err() == nil {
			roots[i].Observed = b.observe(ctx, roots[i])
		}
		bar.Step()
		benches <- b
	})
	return context.Cause(ctx)
}

func (o Options) checkEngines(roots []*facts.Root) error {
	if len(roots) == 0 {
		return errors.New("there is no root to run init in, only libraries: name one with --root")
	}
	answered := slices.ContainsFunc(roots, func(r *facts.Root) bool { return !o.runs(r.Setup) || r.Reported != nil })
	for _, r := range roots {
		if _, err := exec.LookPath(string(r.Engine.Name)); err != nil && o.runs(r.Setup) {
			return fmt.Errorf("parity runs the real engine, and no %s is on PATH for %s: install it, or choose the "+
				"other with --engine", r.Engine.Name, r.Path())
		}
		if _, err := exec.LookPath("terragrunt"); err != nil && o.runs(r.Setup) && r.Kind.Assembled() {
			return errors.New("--run-terragrunt needs terragrunt on PATH")
		}
	}
	if !answered {
		return errors.New("parity runs the real engine, and " + roots[0].Engine.Silence)
	}
	return nil
}

// bench is a scratch folder in which one init runs at a time.
type bench struct {
	Options
	disk   workspace.Disk
	finder *discover.Finder
	dir    string
}

func (b bench) observe(ctx context.Context, r *facts.Root) *facts.Observation {
	here := *r
	here.Platforms = []platform.Platform{platform.Host}
	o := &facts.Observation{Predicted: judge.Predict(&here), Verdict: report.Unknown}
	switch {
	case !b.runs(r.Setup) && r.Kind == facts.TerragruntUnit:
		o.Gap = gap(r, report.NotRun,
			"parity runs no Terragrunt unit unasked, since Terragrunt runs the repository's hooks and commands",
			"if you trust the repository, pass --run-terragrunt")
	case !b.runs(r.Setup):
		reason := fmt.Sprintf("parity skips %ss, since only %s can assemble one", r.Kind.Noun, r.Kind.Tool)
		o.Gap = gap(r, report.NotRun, reason, r.Command(facts.InitReadOnly))
	case slices.ContainsFunc(r.Violations, facts.Violation.Bars):
		o.Gap = gap(r, report.NotRun, "init was not run, since it would fetch a source that the policy does not allow",
			"allow it, or ignore source-not-allowed for it")
	case r.Reported == nil:
		o.Gap = gap(r, report.LookupFailed, "init was not run, since "+r.Engine.Silence,
			"make `"+string(r.Engine.Name)+" version` work in that root")
	default:
		reused, try := b.keepPackagesOf(r), b.try
		if r.Kind.Assembled() {
			try = b.tryUnit
		}
		// init skips some checks for a cached package, so an unexpected result is tried again with an empty cache, as
		// in a clean checkout.
		try(ctx, r, o)
		if reused && o.Surprising() {
			removeAll(b.packages())
			try(ctx, r, o)
		}
		o.Gap = cmp.Or(o.Gap, otherVersion(r))
	}
	return o
}

func otherVersion(r *facts.Root) *report.Gap {
	if r.Engine.Named == (constraint.Version{}) {
		return nil
	}
	reason := fmt.Sprintf("%s %s, which the settings name: %s is on PATH, and was predicted and run",
		r.Engine.Name.Title(), r.Engine.Named, r.Engine.Version)
	return gap(r, report.EngineVersion, reason, "put that version on PATH")
}

func gap(r *facts.Root, kind report.GapKind, reason, remedy string) *report.Gap {
	return &report.Gap{Kind: kind, Reason: reason, Remedy: remedy, Location: r.Locate(diag.Start(r.Lock.Name))}
}

// removeAll ignores a failure, since it removes only temporary files, which the system clears in the end anyway.
func removeAll(dir string) { _ = os.RemoveAll(dir) }
