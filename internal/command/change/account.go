package change

import (
	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/report"
)

// Log collects what there is to say of a draft, root by root. A [Result] has each thing once, with all its roots.
type Log struct {
	Done, Planned    string // the summary if files change, and the same for a dry run
	Idle, Failed     string // the summary if no file has to change, and if the draft is stopped
	CommandForOthers string // the command that does the job for the roots which nothing holds back

	// Reasons says why a provider has to move, if it is not what the user has asked for.
	Reasons map[dependency.Dependency]string

	moves                []Move
	diagnostics          []Diagnostic
	passedOver, warnings []Note
	widened              map[widening][]string // the roots that each was for
}

type widening struct{ file, text string }

// Moved notes that a dependency goes from one version to another. from is empty if it had none.
func (a *Log) Moved(u dependency.Use, from, to, reason string) {
	m := Move{Kind: u.Kind, Name: u.Name, Address: u.Address, To: to, Reason: reason, Roots: []string{u.Root.Path()}}
	if from != "" {
		m.From = []string{from}
	}
	old, had := source.VersionOf(from)
	if now, has := source.VersionOf(to); had && has {
		m.Majors = majorsBetween(old, now)
	}
	a.moves = append(a.moves, m)
}

// Pinned notes that a call which has floated is given what it selects.
func (a *Log) Pinned(u dependency.Use, from, to string) {
	a.moves = append(a.moves, Move{
		Kind: u.Kind, Name: u.Name, Address: u.Address, From: []string{from}, To: to, Roots: []string{u.Root.Path()},
	})
}

// majorsBetween returns the major versions whose changes a move takes in, or on the way down gives up.
func majorsBetween(a, b constraint.Version) (majors []uint64) {
	const most = 20 // a version that is a date would have millions
	low, high := min(a.Major, b.Major), max(a.Major, b.Major)
	if high-low > most {
		return []uint64{high}
	}
	for major := low + 1; major <= high; major++ {
		majors = append(majors, major)
	}
	return majors
}

// Widened notes that a constraint in a file was given a text that keeps admitting what some roots use.
func (a *Log) Widened(file, text string, forRoots []*facts.Root) {
	if a.widened == nil {
		a.widened = map[widening][]string{}
	}
	a.widened[widening{file, text}] = Paths(forRoots)
}

// PassOver notes why a newer release was not taken.
func (a *Log) PassOver(r *facts.Root, text string) {
	a.passedOver = append(a.passedOver, Note{text, []string{r.Path()}})
}

// Warn notes something that the user should know before committing.
func (a *Log) Warn(r *facts.Root, text string) {
	a.warnings = append(a.warnings, Note{text, []string{r.Path()}})
}

// Refuse gives up the draft for something that holds a root back. at is the line to blame, or zero.
func (a *Log) Refuse(r *facts.Root, at diag.Span, reason, remedy string) {
	var location *report.Location
	if at.IsValid() {
		location = new(r.Locate(at))
	}
	a.addDiagnostic(r.Path(), edit.Refused, reason, location, remedy)
}

// AddError gives up the draft for a look-up that has failed for a root.
func (a *Log) AddError(r *facts.Root, err error) {
	failure, status := diag.Of(err), edit.Unanswered
	if failure.Definite() {
		status = edit.Refused
	}
	a.addDiagnostic(r.Path(), status, failure.Message, nil, failure.Hint)
}

// AddGaps gives up the draft for each part of a root that could not be read.
func (a *Log) AddGaps(r *facts.Root) { a.addProofDiagnostics(proof.GapDiagnostics(r)) }

// addProofDiagnostics gives up the draft for each objection.
func (a *Log) addProofDiagnostics(objections []proof.Objection) {
	for _, o := range objections {
		status := edit.Refused
		if o.Unanswered {
			status = edit.Unanswered
		}
		a.addDiagnostic(o.Root.Path(), status, o.Reason, o.At, o.Remedy)
	}
}

func (a *Log) addDiagnostic(root string, status edit.Status, reason string, at *report.Location, remedy string) {
	a.diagnostics = append(a.diagnostics,
		Diagnostic{Status: status, Reason: reason, Remedy: remedy, Location: at, Roots: []string{root}})
}

// stopped reports whether the draft has been given up.
func (a *Log) stopped() bool { return len(a.diagnostics) > 0 }

// BlockedRoots returns the paths of the roots that have an obstacle. It reports false if a look-up has failed, which leaves
// that open.
func (a *Log) BlockedRoots() (paths map[string]bool, sure bool) {
	paths, sure = map[string]bool{}, true
	for _, o := range a.diagnostics {
		paths[o.Roots[0]], sure = true, sure && o.Status == edit.Refused
	}
	return paths, sure
}

// Paths returns the folders of some roots as they are shown.
func Paths(roots []*facts.Root) []string {
	paths := make([]string, len(roots))
	for i, r := range roots {
		paths[i] = r.Path()
	}
	return paths
}
