package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/report"
)

// Changed is the status of a run that writes its files. In a run with any other, no file changes.
const Changed edit.Status = "changed"

// Result is the account of a run of upgrade or pin. Its exported fields are its JSON.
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
	Others      string       `json:"others,omitempty"` // the command that moves the roots which have no obstacle
	Diff        string       `json:"diff,omitempty"`   // only in a dry run
}

// Move is a dependency that goes to one version in some roots.
type Move struct {
	Kind    dependency.Kind `json:"kind"`
	Name    string          `json:"name"`
	Address string          `json:"address"`
	From    []string        `json:"from"`   // empty where it had no version
	To      string          `json:"to"`     // empty for a provider that is no longer needed
	Majors  []uint64        `json:"majors"` // those that are crossed
	Reason  string          `json:"reason,omitempty"`
	Roots   []string        `json:"roots"`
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
	Text  string   `json:"text"`
	Roots []string `json:"roots"`
}

// Diagnostic is something that holds some roots back.
type Diagnostic struct {
	Status   edit.Status      `json:"status"`
	Reason   string           `json:"reason"`
	Remedy   string           `json:"remedy"`
	Location *report.Location `json:"location,omitempty"` // the first, if the roots have it in several places
	Roots    []string         `json:"roots"`
}

// Has reports whether the run has a status. Of a refusal and a failed look-up, it has the refusal.
func (r *Result) Has(status edit.Status) bool { return r.Status == status }

func (d *Draft) result() *Result {
	a := d.Log
	result := &Result{
		Status: edit.Unchanged, Summary: a.Idle, PassedOver: mergeNotes(a.passedOver), Warnings: mergeNotes(a.warnings),
	}
	if a.stopped() {
		result.Status, result.Summary, result.Others, result.Warnings = edit.Unanswered, a.Failed, a.CommandForOthers, nil
		result.Diagnostics = mergeDiagnostics(a.diagnostics)
		if slices.ContainsFunc(result.Diagnostics, func(o Diagnostic) bool { return o.Status == edit.Refused }) {
			result.Status = edit.Refused
		}
		return result
	}
	ws := d.Gatherer.Workspace
	for _, name := range d.writeOrder() {
		result.Status, result.Summary, result.Files = Changed, a.Done, append(result.Files, ws.Show(name))
	}
	for _, c := range d.Files.Changes {
		result.Edits = append(result.Edits,
			Edit{ws.Show(c.File), c.Line, c.Old, c.New, a.widened[widening{c.File, c.New}]})
	}
	result.Moves = mergeMoves(a.moves)
	if len(result.Moves)+len(result.Edits) == 0 {
		result.Summary = a.Idle // a lock file may have been brought up to date all the same
	}
	return result
}

// merge keeps the first item of each key, and has join add the others to it.
func merge[T any](items []T, key func(T) string, join func(first *T, other T)) (merged []T) {
	for _, group := range screen.GroupBy(items, key) {
		first := group[0]
		for _, other := range group[1:] {
			join(&first, other)
		}
		merged = append(merged, first)
	}
	return merged
}

func mergeNotes(notes []Note) []Note {
	notes = merge(notes, func(n Note) string { return n.Text }, func(first *Note, other Note) {
		first.Roots = append(first.Roots, other.Roots...)
	})
	for i := range notes {
		notes[i].Roots = text.Distinct(notes[i].Roots)
	}
	return notes
}

func mergeDiagnostics(obstacles []Diagnostic) []Diagnostic {
	obstacles = merge(obstacles, func(o Diagnostic) string { return o.Reason }, func(first *Diagnostic, other Diagnostic) {
		first.Roots = append(first.Roots, other.Roots...)
	})
	for i := range obstacles {
		obstacles[i].Roots = text.Distinct(obstacles[i].Roots)
	}
	slices.SortStableFunc(obstacles, func(a, b Diagnostic) int { return cmp.Compare(len(b.Roots), len(a.Roots)) })
	return obstacles
}

// mergeMoves puts what the user has asked for before what has followed from that.
func mergeMoves(moves []Move) []Move {
	key := func(m Move) string { return fmt.Sprintf("%s %s %q %q", m.Kind, m.Name, m.To, m.Reason) }
	moves = merge(moves, key, func(first *Move, other Move) {
		first.From = append(first.From, other.From...)
		first.Majors = append(first.Majors, other.Majors...)
		first.Roots = append(first.Roots, other.Roots...)
	})
	for i, m := range moves {
		moves[i].From, moves[i].Roots, moves[i].Majors = text.Distinct(m.From), text.Distinct(m.Roots),
			slices.Compact(slices.Sorted(slices.Values(m.Majors)))
		slices.SortStableFunc(moves[i].From, func(a, b string) int {
			left, _ := source.VersionOf(a)
			right, _ := source.VersionOf(b)
			return constraint.Compare(left, right)
		})
	}
	slices.SortStableFunc(moves, func(a, b Move) int {
		return cmp.Compare(min(len(a.Reason), 1), min(len(b.Reason), 1))
	})
	return moves
}
