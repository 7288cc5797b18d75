package change

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/report"
)

// Changed is the status of a run that writes its files. In a run with any other, no file changes.
const Changed edit.Status = "changed"

// Result is what a run of upgrade or pin has done. Its exported fields are its JSON.
type Result struct {
	DryRun      bool         `json:"dry_run"`
	Status      edit.Status  `json:"status"`
	Summary     string       `json:"summary"`
	Moves       []Move       `json:"moves"`
	Edits       []Edit       `json:"edits"`
	Files       []string     `json:"files"` // all that change, lock files too, in the order in which they are written
	PassedOver  []Note       `json:"passed_over"`
	Warnings    []Note       `json:"warnings"`
	Diagnostics []Diagnostic `json:"obstacles"`
	Others      string       `json:"others,omitempty"`  // the command that moves the roots which have no diagnostic
	Nearest     string       `json:"nearest,omitempty"` // the command that takes the rest as far as they can go
	Diff        string       `json:"diff,omitempty"`    // only in a dry run
}

// Move is a dependency that goes to one version in some roots.
type Move struct {
	Kind      dependency.Kind `json:"kind"`
	Name      string          `json:"name"`
	Address   string          `json:"address"`
	From      []string        `json:"from"`   // empty where it had no version
	To        string          `json:"to"`     // empty for a provider that is no longer needed
	Majors    []uint64        `json:"majors"` // those that are crossed
	Downgrade bool            `json:"downgrade"`
	Reason    string          `json:"reason,omitempty"`
	Roots     []string        `json:"roots"`

	leavesMajor bool // also within 0.x, where there is no number for Majors
	// From and To as a person sees them, with each commit and its tag. One release may be reached by both.
	shownFrom, shownTo []string
}

// Edit is one string that was replaced or added.
type Edit struct {
	File       string   `json:"file"`
	Line       int      `json:"line"`
	From       string   `json:"from"`
	To         string   `json:"to"`
	WidenedFor []string `json:"widened_for,omitempty"` // the roots that stay on their version
}

// Note is a sentence about some roots.
type Note struct {
	Text  string            `json:"text"`
	Roots []string          `json:"roots"`
	Steps []dependency.Step `json:"because,omitempty"`

	Cause string `json:"-"` // tells apart the notes that have the same text
}

// Diagnostic is a reason why some roots cannot move, as the output has it.
type Diagnostic struct {
	Status    edit.Status       `json:"status"`
	Reason    string            `json:"reason"`
	Remedy    string            `json:"remedy"`
	Location  *report.Location  `json:"location,omitempty"` // the first, if the roots have it in several places
	Locations []report.Location `json:"locations"`
	Roots     []string          `json:"roots"`

	Steps  []dependency.Step `json:"because,omitempty"`         // the proof, where the reason alone is not one
	Newest []string          `json:"newest_possible,omitempty"` // the newest release that each root could take
	Cause  string            `json:"-"`                         // tells apart the diagnostics that have the same reason
}

// Has reports whether the run has a status. A run with both a refusal and a failed look-up counts as refused.
func (r *Result) Has(status edit.Status) bool { return r.Status == status }

// result returns the draft's log and edits in the form that is shown, with each item once. If the draft is stopped, the
// result has its diagnostics, and no moves or edits. Of the warnings, it has those that may explain the stop.
func (d *Draft) result() *Result {
	log := d.Log
	result := &Result{Status: edit.Unchanged, Summary: log.Summaries.Unchanged, PassedOver: mergeNotes(log.passedOver)}
	if log.Stopped() {
		result.Summary = log.Summaries.Stopped
		result.Others, result.Nearest = log.CommandForOthers, log.NearestCommand
		result.Diagnostics = mergeDiagnostics(log.diagnostics)
		result.Warnings = mergeNotes(slices.Concat(log.unvalidated, log.lasting))
		result.Status = edit.Unanswered
		if slices.ContainsFunc(result.Diagnostics, func(d Diagnostic) bool { return d.Status == edit.Refused }) {
			result.Status = edit.Refused
		}
		return result
	}
	ws := d.Gatherer.Workspace
	for _, name := range d.writeOrder() {
		result.Files = append(result.Files, ws.Show(name))
	}
	for _, c := range d.Files.Changes {
		widenedFor := log.widened[widening{c.File, c.New}]
		result.Edits = append(result.Edits, Edit{ws.Show(c.File), c.Line, c.Old, c.New, widenedFor})
	}
	var comments []Note
	for _, c := range d.Files.StaleComments {
		const warning = "the comment at %s:%d still names %s: correct it by hand"
		comments = append(comments, Note{Text: fmt.Sprintf(warning, ws.Show(c.At.Filename), c.At.Line, c.Tag)})
	}
	result.Moves = mergeMoves(log.moves)
	result.Warnings = mergeNotes(slices.Concat(log.warnings, comments, warningsOf(log.openEnds, !log.validated)))
	if len(result.Files) > 0 {
		result.Status = Changed
		if len(result.Moves)+len(result.Edits) > 0 { // or else a lock file was only brought up to date
			result.Summary = log.Summaries.Changed
		}
	}
	return result
}
