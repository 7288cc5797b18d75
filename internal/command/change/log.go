package change

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/report"
)

// Log collects what there is to report of a draft, root by root. A [Result] has each item once, with all its roots. Any
// diagnostic in the log stops the draft from being written.
type Log struct {
	Summaries        Summaries
	CommandForOthers string // the command that does the job for the roots which have no diagnostic
	unvalidated      []Note // the warnings of that validation
	validated        bool   // the real engine has validated the draft
	NearestCommand   string // the command that takes the other roots as far as they can go

	moves                []Move
	diagnostics          []Diagnostic
	passedOver, warnings []Note
	lasting              []Note                // the warnings that may explain why the draft is stopped
	widened              map[widening][]string // the roots that each was for
	openEnds             []OpenEnd
}

// Summaries has the sentence that sums up a run, for each way in which it can end.
type Summaries struct {
	Changed   string // files were written
	DryRun    string // files would be written
	Unchanged string // nothing has to move
	Stopped   string // the log has a diagnostic
}

// widening identifies a widened constraint by its file and its new text.
type widening struct{ file, text string }

// Moved notes that a dependency goes from one version to another. from is empty if it had none.
func (l *Log) Moved(u dependency.Use, from, to, reason string) {
	l.MovedAs(u, from, to, u.Shown(to), reason)
}

// MovedAs is [Log.Moved] for a call that is edited. shown is the new version as a person is to see it.
func (l *Log) MovedAs(u dependency.Use, from, to, shown, reason string) {
	m := newMove(u, from, to, shown)
	m.Reason = reason
	old, had := source.VersionOf(from)
	if now, has := source.VersionOf(to); had && has {
		m.Majors, m.Downgrade = majorsBetween(old, now), now.LessThan(old)
		m.leavesMajor = !constraint.SameMajor(old, now)
	}
	l.moves = append(l.moves, m)
}

func newMove(u dependency.Use, from, to, shown string) Move {
	m := Move{Kind: u.Kind, Name: u.Name, Address: u.Address, To: to, Roots: []string{u.Root.Path()}}
	m.shownTo = []string{shown}
	if from != "" {
		m.From, m.shownFrom = []string{from}, []string{u.Shown(from)}
	}
	return m
}

// AskedFor returns the moves so far that follow from no other.
func (l *Log) AskedFor() []Move {
	return slices.DeleteFunc(slices.Clone(l.moves), func(m Move) bool { return m.Reason != "" })
}

// Pinned notes that a floating call is rewritten to name the version or the commit that it selects.
func (l *Log) Pinned(u dependency.Use, from, to string) {
	l.moves = append(l.moves, newMove(u, from, to, text.Tagged(to, u.Call.Tag())))
}

// majorsBetween returns the major versions above the lower of two versions, up to the higher: those whose breaking
// changes a move crosses. If there are very many, it returns only the last.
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

// Widened notes that a constraint in a file was widened to a text, and not moved, for some roots
// that stay on their version.
func (l *Log) Widened(file, text string, forRoots []*facts.Root) {
	if l.widened == nil {
		l.widened = map[widening][]string{}
	}
	l.widened[widening{file, text}] = Paths(forRoots)
}

// PassOver notes why a newer release was not taken.
func (l *Log) PassOver(r *facts.Root, text string) {
	l.AddPassedOver(Note{Text: text, Roots: []string{r.Path()}})
}

// AddPassedOver is [Log.PassOver] for a note that is made already.
func (l *Log) AddPassedOver(n Note) { l.passedOver = append(l.passedOver, n) }

// HoldBack notes that some roots were left out of the draft, for the diagnostics in the log of an earlier one.
func (l *Log) HoldBack(earlier *Log) {
	for _, d := range mergeDiagnostics(earlier.diagnostics) {
		steps := []dependency.Step{{Text: d.Reason, At: d.Locations}}
		l.AddPassedOver(Note{Text: "these roots are held back", Roots: d.Roots, Steps: steps, Cause: d.Reason})
	}
}

// AddOpenEnd notes a module that may be from before the major that a provider moves to.
func (l *Log) AddOpenEnd(e OpenEnd) { l.openEnds = append(l.openEnds, e) }

// AddWarning is [Log.Warn] for a note that is made already.
func (l *Log) AddWarning(n Note) { l.warnings = append(l.warnings, n) }

// Warn notes something that the user should know before committing.
func (l *Log) Warn(r *facts.Root, text string) {
	l.AddWarning(Note{Text: text, Roots: []string{r.Path()}})
}

// WarnEvenIfStopped is [Log.Warn] for something that may also explain a diagnostic.
func (l *Log) WarnEvenIfStopped(r *facts.Root, text string) {
	l.Warn(r, text)
	l.lasting = append(l.lasting, l.warnings[len(l.warnings)-1])
}

// Refuse stops the draft for a reason that the next run would meet in a root again. at is the line to blame, or zero.
func (l *Log) Refuse(r *facts.Root, at diag.Span, reason, remedy string) {
	var location *report.Location
	if at.IsValid() {
		location = new(r.Locate(at))
	}
	l.addDiagnostic(r.Path(), edit.Refused, reason, location, remedy)
}

// Obstructed is [Log.Refuse] for an obstacle.
func (l *Log) Obstructed(o *dependency.Obstacle) {
	l.addDiagnostic(o.Root.Path(), edit.Refused, o.Reason, o.At, o.Remedy)
}

// AddError stops the draft for a look-up that has failed for a root.
func (l *Log) AddError(r *facts.Root, err error) {
	cause := diag.Of(err)
	l.addDiagnostic(r.Path(), edit.StatusOf(cause), cause.Message, nil, cause.Hint)
}

// AddGaps stops the draft for each part of a root that could not be read.
func (l *Log) AddGaps(r *facts.Root) { l.addProofDiagnostics(proof.GapDiagnostics(r)) }

// addProofDiagnostics stops the draft for each diagnostic of package proof.
func (l *Log) addProofDiagnostics(found []proof.Diagnostic) {
	for _, d := range found {
		l.addDiagnostic(d.Root.Path(), edit.StatusOf(d.Err()), d.Message, d.At, d.Hint)
	}
}

// addDiagnostic stops the draft for one root, given by its path. at is the line to blame, or nil.
func (l *Log) addDiagnostic(root string, status edit.Status, reason string, at *report.Location, remedy string) {
	d := Diagnostic{Status: status, Reason: reason, Remedy: remedy, Roots: []string{root}}
	if at != nil {
		d.Locations = []report.Location{*at}
	}
	l.Add(d)
}

// Add stops the draft for a diagnostic.
func (l *Log) Add(d Diagnostic) { l.diagnostics = append(l.diagnostics, d) }

// Stopped reports whether the log has a diagnostic, so that the draft must not be written.
func (l *Log) Stopped() bool { return len(l.diagnostics) > 0 }

// BlockedRoots returns the paths of the roots that have a diagnostic. sure is false if a look-up has failed, since
// another run may then block other roots.
func (l *Log) BlockedRoots() (paths map[string]bool, sure bool) {
	paths, sure = map[string]bool{}, true
	for _, d := range l.diagnostics {
		for _, root := range d.Roots {
			paths[root] = true
		}
		sure = sure && d.Status == edit.Refused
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

// addFixResult copies the warnings of fix into the log, and stops the draft for each lock file that fix cannot mend.
func (l *Log) addFixResult(result *fix.Result) {
	for _, f := range result.Findings {
		reason := "no lock file would do, since " + f.Message + proof.DescribeConflict(f.Conflict)
		for _, root := range f.Roots {
			l.addDiagnostic(root, edit.Refused, reason, &f.Location, f.Remedy)
		}
	}
	for _, lock := range result.Locks {
		for _, root := range lock.Roots {
			for _, warning := range lock.Warnings {
				l.AddWarning(Note{Text: warning, Roots: []string{root}})
			}
			switch {
			case lock.Status == edit.Ignored:
				reason := "the lock file has an error that is ignored (" + lock.Reason + "), so it is left as it is"
				l.addDiagnostic(root, edit.Refused, reason, nil, "remove that ignore, or leave the root out")
			case lock.Remedy != "":
				l.addDiagnostic(root, lock.Status, lock.Reason, nil, lock.Remedy)
			}
		}
	}
}
