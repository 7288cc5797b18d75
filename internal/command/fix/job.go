package fix

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/inuse"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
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
	releases *dependency.Catalog
	ignores  *judge.Ignores
}

// job is the work on one lock file, for all the roots that use that file.
type job struct {
	*jobConfig
	roots []*facts.Root

	entries []lockfile.Entry // those that the file has before the fix
	gap     *diag.Gap        // the first [proof.FirstGap] of the roots, or nil
	drafted *lockfile.File   // what the file is to be; nil if it is not to change

	// Each entry asks for these.
	coverages   once.Map[int, coverage] // by the place in entries
	stateUnseen once.Map[*facts.Root, bool]

	edit              safewrite.Edit // its New is nil if there is nothing to write
	changes, warnings messages
	err               error         // why the file is not mended, or nil
	refused           []*facts.Root // the roots that no lock file can mend, with the draft as their lock file
}

// jobsByLock returns one job for each lock file that the roots use. Libraries need none, and are left out.
func jobsByLock(config *jobConfig, roots []*facts.Root) (jobs []*job) {
	needLocks := where(roots, func(r *facts.Root) bool { return !r.Library })
	for _, sharers := range text.GroupBy(needLocks, func(r *facts.Root) string { return r.Lock.Name }) {
		path := config.gatherer.Workspace.Disk.Path(sharers[0].Lock.Name)
		jobs = append(jobs, &job{jobConfig: config, roots: sharers, edit: safewrite.Edit{Path: path}})
	}
	return jobs
}

func (j *job) lockName() string { return j.roots[0].Lock.Name }

// shownPath returns the path of the lock file as the output shows it.
func (j *job) shownPath() string { return workspace.Rel(j.roots[0].WorkDir, j.lockName()) }

// paths returns the folders of the job's roots as the output shows them.
func (j *job) paths() (paths []string) {
	for _, r := range j.roots {
		paths = append(paths, r.Path())
	}
	return paths
}

func (j *job) engine() lockfile.Engine { return j.roots[0].Engine.Name }

// onlyStacks reports whether all the roots are Terraform Stacks. No init then reads the lock file, so neither unused
// entries nor recorded constraints matter.
func (j *job) onlyStacks() bool {
	return !slices.ContainsFunc(j.roots, func(r *facts.Root) bool { return r.Kind != facts.Stack })
}

// catalog returns the registry or the mirror from which the job's roots install a provider.
func (j *job) catalog(ctx context.Context, provider lockfile.Address) (*registry.Catalog, error) {
	return j.gatherer.Providers.Catalog(ctx, j.roots[0], provider)
}

// errRefused is the error of a job whose roots fail with any lock file. It has no details, since the findings
// of those roots give them.
var errRefused = errors.New("it has an error that no lock can mend")

// ignoredError is the error of a job whose lock file is left alone. Its text is the user's reason
// for ignoring what is wrong.
type ignoredError string

func (reason ignoredError) Error() string { return string(reason) }

// checkIgnores fails if the user ignores an error that fix would mend, since that error may have to stay.
func (j *job) checkIgnores() error {
	for _, r := range j.roots {
		if j.RemoveUnused {
			r = new(*r)
			r.StateUnseen = false // so that an unused entry counts among what would be mended
		}
		switch reason, others := judge.IgnoredRefusal(j.ignores, r); {
		case reason != "" && others:
			return diag.Refused.Errorf("remove that ignore, or ignore the other errors too",
				"mending the lock would also undo an error that is ignored (%s)", reason)
		case reason != "":
			return ignoredError(reason)
		}
	}
	return nil
}

// startsNoLock reports whether there is no lock file, and the team means to have none.
func (j *job) startsNoLock() bool { return j.roots[0].PlainInit && j.roots[0].Lock.WouldBeIgnored() }

// plan works out the new content of the lock file, and keeps it in the job unless nothing has to change. It returns the
// reason if the file cannot be mended.
func (j *job) plan(ctx context.Context) (err error) {
	if j.startsNoLock() {
		j.warnings.add("wrote no lock file, since git ignores it and the pipeline runs a plain init")
		return j.checkDraft(ctx, nil)
	}
	if err := j.checkIgnores(); err != nil {
		return err
	}
	j.entries, err = j.readEntries()
	if err != nil {
		return err
	}
	for _, r := range j.roots {
		if len(r.Graph.Faults) > 0 || len(r.Conflicts()) > 0 && !j.failsAnyway(r) {
			// The configuration has to change first, so a draft would be a guess.
			return cmp.Or(j.checkDraft(ctx, newestEntries(j.entries)), errRefused)
		}
		if r.HiddenCode != nil && errors.Is(j.checkDraft(ctx, newestEntries(j.entries)), errRefused) {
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
	draft, unused, err := j.draft(ctx)
	if err != nil {
		return err
	}
	// The rules would call an entry unused that is kept on purpose.
	needed := where(draft.Entries, func(e lockfile.Entry) bool { return !slices.Contains(unused, e.Provider) })
	err = j.checkDraft(ctx, &lockfile.File{Writer: draft.Writer, Entries: needed})
	if err != nil || len(j.changes) == 0 {
		return err
	}
	if err := j.tops.CheckWritable(j.gatherer.Workspace, j.lockName()); err != nil {
		return j.writeError(err)
	}
	j.drafted = draft
	j.edit.New = syntax.InLineEndsOf(j.edit.Old, withComments(j.edit.Old, draft.Bytes()))
	return nil
}

// checkDraft runs the rules on each root with a draft as its lock file, and returns an error if any root would still
// fail. It adds to j.refused the roots that no lock file can mend.
func (j *job) checkDraft(ctx context.Context, draft *lockfile.File) (remaining error) {
	for _, r := range j.roots {
		trial := j.gatherer.Providers.LookUp(ctx, r.WithLock(draft), gather.Hashes)
		if trial.Engine.Source == facts.FromBinary {
			// The version that happens to be installed here is no reason to leave a lock file broken.
			trial.Engine.Source = facts.NotKnown
		}
		switch mendable, beyond := judge.Refusals(trial); {
		case mendable == "" && !beyond:
		case j.failsAnyway(r) && len(r.Graph.Faults) == 0:
			j.warnings.add("init still fails for an error that was there before: lockaudit --online shows it")
		case beyond:
			j.refused = append(j.refused, trial)
		case remaining == nil:
			remaining = j.remainingError(r, mendable)
		}
	}
	if len(j.refused) > 0 {
		return errRefused
	}
	return remaining
}

func (o Options) failsAnyway(r *facts.Root) bool { return o.FailsAnyway != nil && o.FailsAnyway(r) }

const unshareRemedy = "give each root a lock of its own"

// remainingError returns the error for a root that still fails with the draft, although a lock file could mend that. It
// names the likely cause: a shared lock file, or the lack of a network.
func (j *job) remainingError(r *facts.Root, message string) error {
	switch {
	case len(j.roots) > 1:
		return diag.Refused.Errorf(unshareRemedy,
			"the roots that share a lock need different ones: if it suited the others, then in %s, %s",
			r.Path(), message)
	case j.gatherer.Session.Web == nil:
		return diag.Refused.Errorf(edit.GoOnlineRemedy, "with all that can be done without the network, %s", message)
	}
	return diag.Refused.Errorf(edit.SeeCheckRemedy, "even in the best lock for it, %s", message)
}

// writeError returns the job's error for a lock file that could not be written, with a remedy. It returns nil for nil.
func (j *job) writeError(err error) error {
	if err == nil {
		return nil
	}
	cause, remedy := edit.ExplainWriteError(err)
	return diag.Refused.Errorf(remedy, "%s cannot be written: %s", j.lockLabel(err), cause)
}

// lockLabel returns what the message of an error calls the lock file. Most causes read alike in many roots, and are
// then shown once. A file that another program holds open is named, since the user has to look for it.
func (j *job) lockLabel(err error) string {
	if errors.Is(err, inuse.Err) {
		return j.shownPath()
	}
	return "the lock"
}
