// Package fix mends lock files with the smallest change that makes their roots pass.
//
// It drafts a lock, has the rules judge the draft, and writes only one that they find no error in.
package fix

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/audit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/atomicfile"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/progress"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// Options says how far to go.
type Options struct {
	Session  *registry.Session // offline, one with no Web: it still reads mirrors on this machine
	Upgrade  func(lockfile.Address) bool
	DryRun   bool
	Progress *progress.Bar
}

// Run mends the locks of an audit's roots. Nothing is written before every lock is planned.
func Run(ctx context.Context, a *audit.Audit, opts Options) (*Result, error) {
	run, err := a.Facts(time.Now())
	if err != nil {
		return nil, err
	}
	jobs := byLock(a, opts)
	opts.Progress.Begin("locks", len(jobs))
	parallel.Each(parallel.Remote, len(jobs), func(i int) {
		if ctx.Err() == nil {
			if jobs[i].obstacle = jobs[i].frozen(run); jobs[i].obstacle == nil {
				jobs[i].obstacle = jobs[i].plan(ctx)
			}
			opts.Progress.Step()
		}
	})
	opts.Progress.End()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	parallel.Each(parallel.Local(), len(jobs), func(i int) {
		if j := jobs[i]; j.mended != nil && !opts.DryRun {
			j.obstacle = j.write()
		}
	})
	return resultOf(a.Roots, jobs, opts), nil
}

// job is one lock file, with the roots that use it.
type job struct {
	Options
	audit *audit.Audit
	roots []*facts.Root

	old, mended []byte // the second is nil if there is nothing to write
	changes     []string
	obstacle    error
	refused     []*facts.Root // as they would be with the draft, where that leaves an error
}

func byLock(a *audit.Audit, opts Options) []*job {
	var jobs []*job
	named := map[string]*job{}
	for _, r := range a.Roots {
		if r.Library {
			continue
		}
		if named[r.Lock.Name] == nil {
			named[r.Lock.Name] = &job{Options: opts, audit: a}
			jobs = append(jobs, named[r.Lock.Name])
		}
		named[r.Lock.Name].roots = append(named[r.Lock.Name].roots, r)
	}
	return jobs
}

func (j *job) name() string { return j.roots[0].Lock.Name }

func (j *job) shown() string { return workspace.Rel(j.roots[0].WorkDir, j.name()) }

func (j *job) offline() bool { return j.Session.Web == nil }

// errRefused stands for the findings in a job's refused roots.
var errRefused = errors.New("it has an error that no lock can mend")

// ignored is the user's reason for living with an error in a lock.
type ignored string

func (reason ignored) Error() string { return string(reason) }

// frozen keeps fix from undoing a decision: an error that is ignored may be one that has to stay.
func (j *job) frozen(run *facts.Run) error {
	for _, r := range j.roots {
		if reason, others := rules.Tolerated(run, r); reason != "" && others {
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
			return cmp.Or(j.judge(ctx, newest(entries)), errRefused) // with a file unread or no version to choose, a draft would be a guess
		}
		for _, gap := range r.Gaps() {
			if gap.Kind == report.LookupFailed {
				return &web.Failure{Reason: gap.Reason, Remedy: gap.Remedy}
			}
		}
	}
	if j.roots[0].Lock.Unseen {
		return nil // a new lock for the part that was seen would take the place of one that may be right
	}
	draft, err := j.draft(ctx, entries)
	if err == nil {
		err = j.judge(ctx, draft)
	}
	if err == nil && len(j.changes) > 0 {
		j.mended = inLineEndsOf(j.old, draft.Bytes())
	}
	return err
}

// judge has the rules look at the roots as they would be with a draft.
func (j *job) judge(ctx context.Context, draft *lockfile.File) (leftOver error) {
	for _, r := range j.roots {
		trial := j.audit.WithLock(r, draft)
		j.audit.LookUp(ctx, trial)
		if trial.Engine.Source == facts.FromBinary {
			trial.Engine.Source = facts.NotKnown // which binary this machine has is no reason to leave a lock broken
		}
		if mendable, beyond := rules.Refusals(trial); beyond {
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
	return refusal("see what lockaudit check --online says of it", "even in the best lock for it, %s", message)
}

func (j *job) write() error {
	now, err := j.audit.Read(j.name())
	if err != nil && !errors.Is(err, fs.ErrNotExist) || !bytes.Equal(now, j.old) {
		return refusal("run it again", "the lock was changed while fix ran")
	}
	if err := atomicfile.Write(j.audit.Path(j.name()), j.mended); err != nil {
		return refusal("make the file and its folder writable", "the lock cannot be written: %v", err)
	}
	return nil
}

func (j *job) note(change string) {
	if !slices.Contains(j.changes, change) {
		j.changes = append(j.changes, change)
	}
}

// refusal is an obstacle that running again will not remove, as it may a failed look-up.
func refusal(remedy, format string, args ...any) error {
	f := web.Failf(remedy, format, args...)
	f.Definite = true
	return f
}
