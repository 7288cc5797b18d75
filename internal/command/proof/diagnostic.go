package proof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Diagnostic says what a patch would break in one root, and so is a reason not to write the patch.
type Diagnostic struct {
	// Kind is [diag.Refused], or [diag.Unanswered] if a look-up has failed, so that the patch may be sound after all.
	Kind          diag.Kind
	Message, Hint string

	Root *facts.Root      // as it is before the patch
	At   *report.Location // nil if no line is to blame
	Call *modules.Call    // the call of Root that would not select what the plan says, or nil

	Mendable   bool // Root would gain an error that another lock file would mend
	Unmendable bool // Root would gain an error that no lock file would mend
	IsGap      bool // Root would gain no error, but a part of it could not be read
}

// refusal returns a diagnostic about a root, of the kind [diag.Refused].
func refusal(r *facts.Root, remedy, format string, args ...any) Diagnostic {
	return Diagnostic{Kind: diag.Refused, Root: r, Message: fmt.Sprintf(format, args...), Hint: remedy}
}

// Err returns the kind, the message and the hint as an error.
func (d Diagnostic) Err() *diag.Diagnostic {
	return &diag.Diagnostic{Kind: d.Kind, Message: d.Message, Hint: d.Hint}
}

// primaryDiagnostics returns those of a folder's diagnostics that do not merely follow from others. It takes the
// selections that differ from the plan, and the errors that the folder gains. A call that selects the wrong release
// explains any new error, and a new error explains any other wrong selection.
func primaryDiagnostics(selections, regressions []Diagnostic) []Diagnostic {
	calls := slices.DeleteFunc(slices.Clone(selections), func(d Diagnostic) bool { return d.Call == nil })
	switch {
	case len(calls) > 0:
		return calls
	case len(regressions) > 0:
		return regressions
	}
	return selections
}

// GapDiagnostics returns a diagnostic for each part of a root that could not be read. An unknown version of
// the engine does not count.
func GapDiagnostics(r *facts.Root) (found []Diagnostic) {
	for _, gap := range r.Gaps() {
		switch gap.Kind {
		case report.LookupFailed:
			found = append(found, Diagnostic{Kind: diag.Unanswered, Root: r, Message: gap.Reason, Hint: gap.Remedy})
		case report.EngineVersion:
		default:
			d := refusal(r, gap.Remedy, "a part that may stand in the way was not seen: %s", gap.Reason)
			d.At, d.IsGap = &gap.Location, true
			found = append(found, d)
		}
	}
	return found
}

// DescribeConflict returns the constraints that a finding blames and their lines, as text to append to its message. It
// returns "" if there are none.
func DescribeConflict(members []report.Evidence) string {
	var lines []string
	for _, m := range members {
		if m.Constraint != "" {
			lines = append(lines, `"`+m.Constraint+`" at `+m.Location.String())
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return ": " + strings.Join(lines, " and ")
}
