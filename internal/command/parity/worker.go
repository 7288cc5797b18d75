package parity

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/scratch"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/report"
)

// worker runs one init at a time, in a scratch folder of its own.
type worker struct {
	opts    Options
	ws      *workspace.Workspace
	finder  *discover.Finder
	space   scratch.Space
	scratch string

	supplies bool // init gets the modules that lockaudit has downloaded
	isRetry  bool // an earlier run has not ended as predicted
}

// observe returns the verdict that lockaudit predicts for a root on this machine, with the result of the real init.
// Where init may not or cannot be run, the observation has a gap that says why. lease has the root's providers, and is
// nil if init is to download everything itself.
func (w worker) observe(ctx context.Context, r *facts.Root, lease *scratch.Lease) *facts.Observation {
	here := *r
	here.Platforms = []platform.Platform{platform.Host}
	predicted := judge.Verdict(&here)
	if gap := whyNotRun(r, w.opts, w.unwrittenFiles(r)); gap != nil {
		return undecided(predicted, gap)
	}
	o := w.init(ctx, r, predicted, lease)
	// init skips some checks for what it need not download, so an unexpected result is tried again as in a clean
	// checkout.
	if lease != nil && o.DiffersFromPrediction() {
		w.isRetry = true
		o = w.init(ctx, r, predicted, nil)
	}
	o.Gap = cmp.Or(o.Gap, otherVersionGap(r))
	return o
}

// init runs init once, with a new plugin cache.
func (w worker) init(
	ctx context.Context, r *facts.Root, predicted report.Verdict, lease *scratch.Lease,
) *facts.Observation {
	if err := lease.LinkInto(scratch.PluginCache(w.scratch)); err != nil {
		return undecided(predicted, noScratchGap(r, err))
	}
	w.supplies = lease != nil
	if r.Kind.Assembled() {
		return w.initUnit(ctx, r, predicted)
	}
	return w.initRoot(ctx, r, predicted)
}

// whyNotRun returns the gap of a root in which init is not to be run, and nil for any other root. unwritten has the
// files that the root has only as stand-ins.
func whyNotRun(r *facts.Root, opts Options, unwritten []string) *report.Gap {
	switch {
	case !opts.runsInit(r.Setup) && r.Kind == facts.TerragruntUnit:
		const reason = "parity runs no Terragrunt unit unasked, " +
			"since Terragrunt runs the repository's hooks and commands"
		return newGap(r, report.NotRun, reason, "if you trust the repository, pass --run-terragrunt")
	case !opts.runsInit(r.Setup):
		reason := fmt.Sprintf("parity skips %ss, since only %s can assemble one", r.Kind.Noun, r.Kind.Tool)
		return newGap(r, report.NotRun, reason, r.Command(r.InitInCI()))
	case slices.ContainsFunc(r.Violations, facts.Violation.ForbidsFetch):
		const reason = "init was not run, since it would fetch a source that the policy does not allow"
		return newGap(r, report.NotRun, reason, "allow it, or ignore source-not-allowed for it")
	case len(unwritten) > 0:
		reason := "init was not run, since the pipeline has not written " + text.Join(unwritten)
		return newGap(r, report.NotRun, reason, "run parity after the step that writes it")
	case r.Reported == nil:
		remedy := "make `" + string(r.Engine.Name) + " version` work in that root"
		return newGap(r, report.LookupFailed, "init was not run, since "+r.Engine.WhyNoVersion, remedy)
	}
	return nil
}

// unwrittenFiles returns the files that a root has only as stand-ins. The engine gets no stand-in, since parity is the
// one check of those against the real files. A unit has none to wait for, since Terragrunt writes its files.
func (w worker) unwrittenFiles(r *facts.Root) []string {
	if r.Kind.Assembled() {
		return nil
	}
	names := slices.Sorted(maps.Keys(w.finder.Pipelines.For(r.Dir).StandIns))
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := w.ws.Stat(path.Join(r.Dir, name))
		return err == nil
	})
}

// otherVersionGap returns a gap if the binary that was run is not the version that the settings name, and else nil.
func otherVersionGap(r *facts.Root) *report.Gap {
	if r.Engine.Named == (constraint.Version{}) {
		return nil
	}
	reason := fmt.Sprintf("%s %s, which the settings name: %s is on PATH, and was predicted and run",
		r.Engine.Name.Title(), r.Engine.Named, r.Engine.Version)
	return newGap(r, report.EngineVersion, reason, "put that version on PATH")
}

// newGap returns a gap that points at the root's lock file.
func newGap(r *facts.Root, kind report.GapKind, reason, remedy string) *report.Gap {
	return &report.Gap{Kind: kind, Reason: reason, Remedy: remedy, Location: r.Locate(diag.Start(r.Lock.Name))}
}

// undecided returns the observation of an init that gave no verdict. The gap says why, and may be nil.
func undecided(predicted report.Verdict, gap *report.Gap) *facts.Observation {
	return &facts.Observation{Predicted: predicted, Verdict: report.Unknown, Gap: gap}
}
