package fix

import (
	"errors"
	"slices"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// Result is what became of each lock file.
type Result struct {
	DryRun   bool             `json:"dry_run"`
	Offline  bool             `json:"offline"`
	Locks    []Lock           `json:"locks"`
	Findings []report.Finding `json:"findings"` // the errors that no lock file can mend

	libraries int
	// A module differs from the module lock, so an offline audit sees other requirements than fix did.
	modulesDiffer bool
}

// Lock is what became of one lock file. Several roots share a file if they have symbolic links to it.
type Lock struct {
	Path     string      `json:"path"`
	Roots    []string    `json:"roots"`
	Status   edit.Status `json:"status"`
	Whole    bool        `json:"whole"` // every module of its roots was seen
	Changes  []string    `json:"changes"`
	Warnings []string    `json:"warnings,omitempty"` // what the user should know before committing
	Diff     string      `json:"diff,omitempty"`     // only in a dry run
	Reason   string      `json:"reason,omitempty"`
	Remedy   string      `json:"remedy,omitempty"`
}

// Has reports whether any lock file has the given status.
func (r *Result) Has(status edit.Status) bool {
	return slices.ContainsFunc(r.Locks, func(l Lock) bool { return l.Status == status })
}

// result returns the result of every job. In a dry run, it includes the patches.
func (p *Plan) result(dryRun bool) *Result {
	run := p.run
	result := &Result{
		DryRun: dryRun, Offline: p.offline, modulesDiffer: slices.ContainsFunc(run.Roots, rules.ModulesChanged),
	}
	for _, r := range run.Roots {
		if r.Library {
			result.libraries++
		}
	}
	for _, j := range p.jobs {
		result.Locks = append(result.Locks, j.result(dryRun))
	}
	result.Findings = judge.Unmendable(run, p.refused)
	return result
}

// result returns what became of the job's lock file. In a dry run, it includes the patch.
func (j *job) result(dryRun bool) Lock {
	l := Lock{Path: j.shownPath(), Roots: j.paths(), Status: edit.Unchanged, Whole: true}
	for _, r := range j.roots {
		l.Whole = l.Whole && r.Whole()
	}
	switch {
	case errors.As(j.err, new(ignoredError)):
		l.Status, l.Reason = edit.Ignored, j.err.Error()
	case errors.Is(j.err, errRefused):
		l.Status, l.Reason = edit.Refused, j.err.Error()
	case j.err != nil:
		cause := diag.Of(j.err)
		l.Status = edit.StatusOf(cause)
		l.Reason, l.Remedy = cause.Message, cause.Hint
	case j.edit.New != nil:
		l.Status = edit.Mended
		l.Changes, l.Warnings = j.changes, j.warnings
		if dryRun {
			l.Diff = edit.Diff(l.Path, j.edit)
		}
	default:
		l.Warnings = j.warnings
	}
	return l
}
