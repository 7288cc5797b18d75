// Package fix mends lock files with the smallest change that makes their roots pass.
//
// [NewPlan] drafts each lock file, and keeps the draft only if the rules find no error in it and package proof finds
// that it harms no folder. A plan is data: nothing is written before [Plan.Write].
package fix

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Options says what fix may do beyond mending.
type Options struct {
	Upgrade []string // the providers to move to their newest allowed version, as the user names them, or "all"

	RemoveUnused bool // remove unused entries even where a state that cannot be read may need them

	// Keeps reports whether a root's entry has to stay although nothing needs it. If it is nil, RemoveUnused decides.
	Keeps func(r *facts.Root, provider lockfile.Address) bool

	KeepsDenied bool // a locked version stays although the policy denies it

	// FailsAnyway reports whether a root has an old error that the caller leaves. Its lock file is then written all the
	// same, and the caller's proof has to show that no error is new. It may be nil.
	FailsAnyway func(r *facts.Root) bool

	// Exactly returns the version that a root's entry is to have, where the caller has chosen one. It may be nil.
	Exactly func(r *facts.Root, provider lockfile.Address) (constraint.Version, bool)
}

const everyProvider = "all"

// upgrades reports whether the user has asked to move a provider to its newest allowed version.
func (o Options) upgrades(provider lockfile.Address) bool {
	return slices.ContainsFunc(o.Upgrade, func(word string) bool {
		return word == everyProvider || facts.Names(word, provider)
	})
}

// Plan is what is to become of each lock file.
type Plan struct {
	run     *facts.Run
	jobs    []*job
	refused []*facts.Root // those that no lock file can mend
	offline bool
}

// NewPlan works out how to mend the lock files of the roots that are asked for, as a clean checkout has them.
// Offline, providers can still come from the filesystem mirrors on this machine.
func NewPlan(ctx context.Context, g *gather.Gatherer, opts Options) (*Plan, error) {
	g = g.Clean()
	run, err := gatherRun(ctx, g, opts)
	if err != nil {
		return nil, err
	}
	p, err := PlanFor(ctx, g, run, opts)
	if err != nil {
		return nil, err
	}
	if err := p.prove(ctx, g); err != nil {
		return nil, err
	}
	p.refused, err = dependency.WithRemedies(ctx, g, p.refused)
	if err != nil {
		return nil, err
	}
	working, err := workingTreeRoots(ctx, g, run.Roots)
	for _, j := range p.jobs {
		j.checkWorkingTree(working)
	}
	return p, err
}

// PlanFor drafts the lock files of roots that have been read, and leaves the proof to its caller.
// The roots must include all that share a lock file with one of them.
func PlanFor(ctx context.Context, g *gather.Gatherer, run *facts.Run, opts Options) (*Plan, error) {
	config := &jobConfig{
		opts, g, edit.Repositories(g.Workspace, g.Request), dependency.NewCatalog(g), judge.IgnoresOf(run),
	}
	jobs := jobsByLock(config, run.Roots)
	g.Progress.Begin("locks", len(jobs))
	defer g.Progress.End()
	parallel.Each(parallel.Remote, len(jobs), func(i int) {
		if ctx.Err() == nil {
			jobs[i].err = jobs[i].plan(ctx)
			g.Progress.Step()
		}
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	p := &Plan{run: run, jobs: jobs, offline: g.Session.Web == nil}
	for _, j := range jobs {
		p.refused = append(p.refused, j.refused...)
	}
	return p, nil
}

// gatherRun returns the facts of the roots that are asked for, and of any other root that shares a lock file with one
// of them. It fails if --upgrade names a provider that none of them has.
func gatherRun(ctx context.Context, g *gather.Gatherer, opts Options) (*facts.Run, error) {
	setups, err := g.Prepare(func() ([]discover.Entry, error) {
		chosen, err := g.Scope.Choose()
		if err != nil {
			return nil, err
		}
		return g.Finder.WithLockSharers(chosen), nil
	})
	if err != nil {
		return nil, err
	}
	roots, err := g.Resolve(ctx, setups, g.Engines.Probe)
	if err != nil {
		return nil, err
	}
	for _, word := range opts.Upgrade {
		if err := facts.CheckProvider(roots, word, everyProvider); err != nil && word != everyProvider {
			return nil, fmt.Errorf("--upgrade: %w", err)
		}
	}
	return g.Facts(roots, time.Now())
}

// Edits returns the changes to files that the plan consists of.
func (p *Plan) Edits() []safewrite.Edit {
	var edits []safewrite.Edit
	for _, j := range p.jobs {
		if j.edit.New != nil {
			edits = append(edits, j.edit)
		}
	}
	return edits
}

// Outcome returns what [Plan.Write] would do.
func (p *Plan) Outcome() *Result { return p.result(false) }

// Preview returns what [Plan.Write] would do, with a patch for each lock file.
func (p *Plan) Preview() *Result { return p.result(true) }

// Write writes each lock file by itself, so that one which cannot be written does not hold up the others.
// It takes moments, and so does not stop for an interrupt.
func (p *Plan) Write(ctx context.Context, tree *safewrite.Tree) *Result {
	parallel.Each(parallel.Local(), len(p.jobs), func(i int) {
		j := p.jobs[i]
		tree.RemoveLeftovers(j.edit.Path)
		if j.edit.New != nil {
			j.err = j.writeError(tree.Apply(context.WithoutCancel(ctx), j.edit))
		}
	})
	return p.result(false)
}
