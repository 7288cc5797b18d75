// Package fix mends lock files with the smallest change that makes their roots pass.
//
// It drafts each lock file, has the rules judge the draft, and writes the draft only if they find no error in it.
package fix

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/command/rewrite"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/atomicfile"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// Options says what fix may do beyond mending, and whether it writes.
type Options struct {
	Upgrade []string // the providers to move to their newest allowed version, as the user names them, or "all"
	DryRun  bool
}

const everyProvider = "all"

func (o Options) upgrades(provider lockfile.Address) bool {
	return slices.ContainsFunc(o.Upgrade, func(word string) bool { return word == everyProvider || facts.Names(word, provider) })
}

// survey gathers the facts of the roots that are asked for, and of any other root that shares a lock file with one of them.
func survey(ctx context.Context, g *gather.Gatherer, opts Options) (*facts.Run, error) {
	roots, err := g.Roots(ctx, func() ([]discover.Entry, error) {
		chosen, err := g.Choose()
		if err != nil {
			return nil, err
		}
		return g.Finder.WithSharers(chosen), nil
	})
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

// Run mends the lock files of the roots that are asked for. Nothing is written before every lock file is planned.
// Offline, providers can still come from the filesystem mirrors on this machine.
func Run(ctx context.Context, g *gather.Gatherer, opts Options) (*Result, error) {
	run, err := survey(ctx, g, opts)
	if err != nil {
		return nil, err
	}
	jobs := byLock(g, run.Roots, opts)
	g.Progress.Begin("locks", len(jobs))
	parallel.Each(parallel.Remote, len(jobs), func(i int) {
		if ctx.Err() == nil {
			if jobs[i].obstacle = jobs[i].frozen(run); jobs[i].obstacle == nil {
				jobs[i].obstacle = jobs[i].plan(ctx)
			}
			g.Progress.Step()
		}
	})
	g.Progress.End()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	parallel.Each(parallel.Local(), len(jobs), func(i int) {
		if j := jobs[i]; j.mended != nil && !opts.DryRun {
			j.obstacle = j.write()
		}
	})
	return resultOf(run, jobs, opts.DryRun, g.Session.Web == nil), nil
}

// job is the work on one lock file, for all the roots that use that file.
type job struct {
	Options
	gatherer *gather.Gatherer
	roots    []*facts.Root

	old, mended []byte // the file's content before and after; mended is nil if there is nothing to write
	changes     []string
	obstacle    error
	refused     []*facts.Root // the roots, with the draft as their lock file, that have an error beyond fix
}

func byLock(g *gather.Gatherer, roots []*facts.Root, opts Options) []*job {
	var jobs []*job
	named := map[string]*job{}
	for _, r := range roots {
		if r.Library {
			continue
		}
		if named[r.Lock.Name] == nil {
			named[r.Lock.Name] = &job{Options: opts, gatherer: g}
			jobs = append(jobs, named[r.Lock.Name])
		}
		named[r.Lock.Name].roots = append(named[r.Lock.Name].roots, r)
	}
	return jobs
}

func (j *job) name() string { return j.roots[0].Lock.Name }

func (j *job) shown() string { return workspace.Rel(j.roots[0].WorkDir, j.name()) }

func (j *job) engine() lockfile.Engine { return j.roots[0].Engine.Name }

func (j *job) catalog(ctx context.Context, provider lockfile.Address) (*registry.Catalog, error) {
	return j.gatherer.Session.Catalog(ctx, j.engine(), j.gatherer.Workspace.Disk.Path(j.roots[0].Dir), provider)
}

func (j *job) offline() bool { return j.gatherer.Session.Web == nil }

// errRefused carries no details, because the findings of the job's refused roots give them.
var errRefused = errors.New("it has an error that no lock can mend")

// ignored is the user's reason for living with an error in a lock file.
type ignored string

func (reason ignored) Error() string { return string(reason) }

// frozen returns an obstacle if the user ignores an error that fix would mend, since that error may have to stay.
func (j *job) frozen(run *facts.Run) error {
	for _, r := range j.roots {
		if reason, others := judge.Tolerated(run, r); reason != "" && others {
			return refusal("remove that ignore, or ignore the other errors too", "mending the lock would also undo an error that is ignored (%s)", reason)
		} else if reason != "" {
			return ignored(reason)
		}
	}
	return nil
}

func (j *job) plan(ctx context.Context) error {
	entries, err := j.salvage()
	if err != nil {
		return err
	}
	for _, r := range j.roots {
		if len(r.Graph.Faults) > 0 || len(r.Conflicts()) > 0 {
			return cmp.Or(j.try(ctx, newest(entries)), errRefused) // with a faulty module or conflicting constraints, a draft would be a guess
		}
		for _, gap := range r.Gaps() {
			if gap.Kind == report.LookupFailed {
				return &web.Failure{Reason: gap.Reason, Remedy: gap.Remedy}
			}
		}
	}
	if j.roots[0].Lock.Unseen {
		return nil // the unseen part of the root may bring a correct lock file, which a new file would displace
	}
	draft, err := j.draft(ctx, entries)
	if err == nil {
		err = j.try(ctx, draft)
	}
	if err == nil && len(j.changes) > 0 {
		j.mended = syntax.InLineEndsOf(j.old, draft.Bytes())
	}
	return err
}

// try has the rules judge each root with the draft as its lock file. It returns an error if any root would still fail.
func (j *job) try(ctx context.Context, draft *lockfile.File) (leftOver error) {
	for _, r := range j.roots {
		trial := r.WithLock(draft)
		j.gatherer.LookUpRoot(ctx, trial, gather.Hashes)
		if trial.Engine.Source == facts.FromBinary {
			trial.Engine.Source = facts.NotKnown // the version that happens to be installed here is no reason to leave a lock file broken
		}
		if mendable, beyond := judge.Refusals(trial); beyond {
			j.refused = append(j.refused, trial)
		} else if mendable != "" && leftOver == nil {
			leftOver = j.leftOver(r, mendable)
		}
	}
	if len(j.refused) > 0 {
		return errRefused
	}
	return leftOver
}

const unshare = "give each root a lock of its own"

func (j *job) leftOver(r *facts.Root, message string) error {
	switch {
	case len(j.roots) > 1:
		return refusal(unshare, "the roots that share a lock need different ones: if it suited the others, then in %s, %s", r.Path(), message)
	case j.offline():
		return refusal(goOnline, "with all that can be done without the network, %s", message)
	}
	return refusal(rewrite.SeeCheck, "even in the best lock for it, %s", message)
}

func (j *job) write() error {
	now, err := j.gatherer.Workspace.Read(j.name())
	if err != nil && !errors.Is(err, fs.ErrNotExist) || !bytes.Equal(now, j.old) {
		return refusal("run it again", "the lock was changed while fix ran")
	}
	if err := atomicfile.Write(j.gatherer.Workspace.Disk.Path(j.name()), j.mended); err != nil {
		return refusal("make the file and its folder writable", "the lock cannot be written: %v", err)
	}
	return nil
}

func (j *job) note(change string) {
	if !slices.Contains(j.changes, change) {
		j.changes = append(j.changes, change)
	}
}

// refusal returns an obstacle that, unlike a failed look-up, will still be there on the next run.
func refusal(remedy, format string, args ...any) error {
	f := web.Failf(remedy, format, args...)
	f.Definite = true
	return f
}
