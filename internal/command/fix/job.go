package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// jobConfig is what the jobs of one run share.
type jobConfig struct {
	Options
	gatherer *gather.Gatherer
	tops     edit.Tops
}

// job is the work on one lock file, for all the roots that use that file.
type job struct {
	*jobConfig
	roots []*facts.Root

	entries []lockfile.Entry // those that the file has now
	gap     *proof.Doubt     // the first about any of the roots, or nil
	drafted *lockfile.File   // what the file is to be, if it is to change

	edit              safewrite.Edit // its New is nil if there is nothing to write
	changes, warnings messages
	err               error
	refused           []*facts.Root // the roots, with the draft as their lock file, that have an error beyond fix
}

// messages holds sentences for the user, each once.
type messages []string

func (l *messages) add(more ...string) {
	for _, line := range more {
		if !slices.Contains(*l, line) {
			*l = append(*l, line)
		}
	}
}

func (l *messages) addf(format string, args ...any) { l.add(fmt.Sprintf(format, args...)) }

func jobsByLock(p *jobConfig, roots []*facts.Root) []*job {
	var jobs []*job
	locks := map[string]*job{}
	for _, r := range roots {
		if r.Library {
			continue
		}
		if locks[r.Lock.Name] == nil {
			locks[r.Lock.Name] = &job{
				jobConfig: p, edit: safewrite.Edit{Path: p.gatherer.Workspace.Disk.Path(r.Lock.Name)},
			}
			jobs = append(jobs, locks[r.Lock.Name])
		}
		locks[r.Lock.Name].roots = append(locks[r.Lock.Name].roots, r)
	}
	return jobs
}

func (j *job) lockName() string { return j.roots[0].Lock.Name }

func (j *job) shownPath() string { return workspace.Rel(j.roots[0].WorkDir, j.lockName()) }

func (j *job) engine() lockfile.Engine { return j.roots[0].Engine.Name }

// onlyStacks reports whether no init reads the lock file, so that neither unused entries nor recorded constraints
// matter.
func (j *job) onlyStacks() bool {
	return !slices.ContainsFunc(j.roots, func(r *facts.Root) bool { return r.Kind != facts.Stack })
}

func (j *job) catalog(ctx context.Context, provider lockfile.Address) (*registry.Catalog, error) {
	return j.gatherer.Providers.Catalog(ctx, j.roots[0], provider)
}

// errRefused carries no details, because the findings of the job's refused roots give them.
var errRefused = errors.New("it has an error that no lock can mend")

// ignoredError is the user's reason for living with an error in a lock file.
type ignoredError string

func (reason ignoredError) Error() string { return string(reason) }

// checkIgnores returns an obstacle if the user ignores an error that fix would mend, since that error may have to stay.
func (j *job) checkIgnores(run *facts.Run) error {
	for _, r := range j.roots {
		if j.RemoveUnused {
			r = new(*r)
			r.StateUnseen = false // so that an unused entry counts among what would be mended
		}
		if reason, others := judge.Tolerated(run, r); reason != "" && others {
			return diag.Refused.Errorf("remove that ignore, or ignore the other errors too",
				"mending the lock would also undo an error that is ignored (%s)", reason)
		} else if reason != "" {
			return ignoredError(reason)
		}
	}
	return nil
}

func (j *job) plan(ctx context.Context) (err error) {
	j.entries, err = j.readEntries()
	if err != nil {
		return err
	}
	for _, r := range j.roots {
		if len(r.Graph.Faults) > 0 || len(r.Conflicts()) > 0 {
			// The configuration has to change first, so a draft would be a guess.
			return cmp.Or(j.checkDraft(ctx, newestEntries(j.entries)), errRefused)
		}
		if r.CommentedOut != nil && errors.Is(j.checkDraft(ctx, newestEntries(j.entries)), errRefused) {
			return errRefused
		}
		for _, gap := range r.Gaps() {
			if gap.Kind == report.LookupFailed {
				return &diag.Diagnostic{Kind: diag.Unanswered, Message: gap.Reason, Hint: gap.Remedy}
			}
		}
	}
	if j.roots[0].Lock.Unseen {
		return nil // the unseen part of the root may bring a correct lock file, which a new file would displace
	}
	for _, r := range j.roots {
		j.gap = cmp.Or(j.gap, proof.FirstGap(j.gatherer, withEntries(r, j.entries)))
	}
	draft, kept, err := j.draft(ctx)
	if err == nil {
		err = j.checkDraft(ctx,
			&lockfile.File{Writer: draft.Writer, Entries: slices.DeleteFunc(slices.Clone(draft.Entries), kept)})
	}
	if err != nil || len(j.changes) == 0 {
		return err
	}
	if err := j.tops.Admit(j.gatherer.Workspace, j.lockName()); err != nil {
		return writeError(err)
	}
	j.drafted, j.edit.New = draft, syntax.InLineEndsOf(j.edit.Old, withComments(j.edit.Old, draft.Bytes()))
	return nil
}

// checkDraft has the rules judge each root with the draft as its lock file. It returns an error if any root would still fail.
func (j *job) checkDraft(ctx context.Context, draft *lockfile.File) (leftOver error) {
	for _, r := range j.roots {
		trial := j.gatherer.Providers.LookUp(ctx, r.WithLock(draft), gather.Hashes)
		if trial.Engine.Source == facts.FromBinary {
			// The version that happens to be installed here is no reason to leave a lock file broken.
			trial.Engine.Source = facts.NotKnown
		}
		if mendable, beyond := judge.Refusals(trial); beyond {
			j.refused = append(j.refused, trial)
		} else if mendable != "" && leftOver == nil {
			leftOver = j.remainingError(r, mendable)
		}
	}
	if len(j.refused) > 0 {
		return errRefused
	}
	return leftOver
}

const unshareRemedy = "give each root a lock of its own"

func (j *job) remainingError(r *facts.Root, message string) error {
	switch {
	case len(j.roots) > 1:
		return diag.Refused.Errorf(unshareRemedy,
			"the roots that share a lock need different ones: if it suited the others, then in %s, %s",
			r.Path(), message)
	case j.gatherer.Session.Web == nil:
		return diag.Refused.Errorf(edit.GoOnlineRemedy, "with all that can be done without the network, %s", message)
	}
	return diag.Refused.Errorf(edit.SeeCheck, "even in the best lock for it, %s", message)
}

// writeError turns the failure to write a lock file, if there is one, into an obstacle.
func writeError(err error) error {
	if err == nil {
		return nil
	}
	cause, remedy := edit.Explain(err)
	return diag.Refused.Errorf(remedy, "the lock cannot be written: %s", cause)
}
