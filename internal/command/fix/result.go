package fix

import (
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/lockaudit/lockaudit/internal/command/rewrite"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// Result is what became of each lock file.
type Result struct {
	DryRun   bool             `json:"dry_run"`
	Offline  bool             `json:"offline"`
	Locks    []Lock           `json:"locks"`
	Findings []report.Finding `json:"findings"` // the errors that no lock file can mend

	libraries     int
	modulesDiffer bool // a module differs from the module lock, so an offline audit sees other requirements than fix did
}

// Lock is what became of one lock file. Several roots share a file if they have symbolic links to it.
type Lock struct {
	Path    string         `json:"path"`
	Roots   []string       `json:"roots"`
	Status  rewrite.Status `json:"status"`
	Whole   bool           `json:"whole"` // every module of its roots was seen
	Changes []string       `json:"changes"`
	Diff    string         `json:"diff,omitempty"` // only in a dry run
	Reason  string         `json:"reason,omitempty"`
	Remedy  string         `json:"remedy,omitempty"`
}

// Has reports whether any lock file has the given status.
func (r *Result) Has(status rewrite.Status) bool {
	return slices.ContainsFunc(r.Locks, func(l Lock) bool { return l.Status == status })
}

func resultOf(run *facts.Run, jobs []*job, dryRun, offline bool) *Result {
	result := &Result{DryRun: dryRun, Offline: offline, modulesDiffer: slices.ContainsFunc(run.Roots, rules.ModulesChanged)}
	for _, r := range run.Roots {
		if r.Library {
			result.libraries++
		}
	}
	var refused []*facts.Root
	for _, j := range jobs {
		result.Locks, refused = append(result.Locks, j.result()), append(refused, j.refused...)
	}
	result.Findings = judge.BeyondFix(run, refused)
	return result
}

func (j *job) result() Lock {
	l := Lock{Path: j.shown(), Status: rewrite.Unchanged, Whole: true}
	for _, r := range j.roots {
		l.Roots, l.Whole = append(l.Roots, r.Path()), l.Whole && r.Whole()
	}
	switch {
	case errors.As(j.obstacle, new(ignored)):
		l.Status, l.Reason = rewrite.Ignored, j.obstacle.Error()
	case errors.Is(j.obstacle, errRefused):
		l.Status, l.Reason = rewrite.Refused, j.obstacle.Error()
	case j.obstacle != nil:
		failure := web.Explain(j.obstacle)
		if l.Status, l.Reason, l.Remedy = rewrite.Unanswered, failure.Reason, failure.Remedy; failure.Definite {
			l.Status = rewrite.Refused
		}
	case j.mended != nil:
		if l.Status, l.Changes = rewrite.Mended, j.changes; j.DryRun {
			l.Diff = j.diff()
		}
	}
	return l
}

func (j *job) diff() string {
	name := j.shown()
	if strings.Contains(name, " ") {
		name += "\t" // without the tab, patch would end the name at the space
	}
	from := "a/" + name
	if j.old == nil {
		from = "/dev/null"
	}
	mark := j.old[:len(j.old)-len(syntax.TrimBOM(j.old))] // the patch applies only if it takes the byte order mark away too
	return udiff.Unified(from, "b/"+name, string(mark)+string(syntax.Decode(j.old)), string(j.mended))
}
