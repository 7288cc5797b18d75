package install

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/report"
)

// Status says what has become of a package or a root, or what a diagnostic means for one.
type Status string

// The statuses that both commands have.
const (
	Refused    = Status(edit.Refused)    // the locks, the policy or the engine are against it
	Unanswered = Status(edit.Unanswered) // a look-up has failed
	Unwritten  = Status("unwritten")     // its folder takes no files
	Warning    = Status("warning")       // of a diagnostic that stops nothing
)

// Diagnostic is something that was not installed, or that the user should know, with all the roots that it concerns.
type Diagnostic struct {
	Status   Status          `json:"status"`
	Reason   string          `json:"reason"`
	Remedy   string          `json:"remedy"`
	Roots    []string        `json:"roots"`
	Location report.Location `json:"location,omitzero"` // in the first root
}

// Log is a list of diagnostics. Each starts with one root, and [Log.Merged] joins those of one cause.
type Log []Diagnostic

// Add logs a diagnostic for one root.
func (l *Log) Add(status Status, r *facts.Root, at report.Location, reason, remedy string) {
	*l = append(*l, Diagnostic{status, reason, remedy, []string{r.Path()}, at})
}

// AddError logs the error of a look-up or a write.
func (l *Log) AddError(r *facts.Root, at report.Location, err error) {
	cause := diag.Of(err)
	if cause.Kind == diag.Unwritable {
		l.Add(Unwritten, r, report.Location{}, cause.Message, cause.Hint)
	} else {
		l.Add(Status(edit.StatusOf(cause)), r, at, cause.Message, cause.Hint)
	}
}

// AddViolation logs a violation of the policy, which may be nil, and reports whether it stops the installation.
// As in an audit, a rule that the config file lowers to a warning stops nothing but a fetch from a forbidden source.
func (l *Log) AddViolation(g *gather.Gatherer, r *facts.Root, at report.Location, v *policy.Violation) (stops bool) {
	if v == nil || v.Kind.IsGap() && !v.Unanswered {
		return false
	}
	status := Refused
	switch severity := cmp.Or(g.Config.Severities[v.Kind.Rule()], report.Error); {
	case severity != report.Error && v.Kind != policy.NotAllowed:
		status = Warning
	case v.Unanswered:
		status = Unanswered
	}
	l.Add(status, r, at, v.Kind.Rule()+": "+v.String(), v.Remedy())
	return status != Warning
}

// AddUnsearched logs each reason why there may be more roots than the chosen ones.
func (l *Log) AddUnsearched(g *gather.Gatherer, chosen []facts.Setup) {
	for _, gap := range g.Scope.Unsearched(chosen) {
		*l = append(*l, Diagnostic{Status: Warning, Reason: "not seen: " + gap.Reason, Remedy: gap.Remedy})
	}
}

// Failures are the statuses of what was not installed, the worst first.
var Failures = []Status{Unwritten, Refused, Unanswered}

// Worst returns the first of [Failures] that some diagnostic has, or "".
func (l Log) Worst() Status {
	for _, status := range Failures {
		if slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Status == status }) {
			return status
		}
	}
	return ""
}

// Merged returns one diagnostic for each cause, with the warnings last.
func (l Log) Merged() Log {
	type cause struct {
		status         Status
		reason, remedy string
	}
	merged := Log{}
	for _, alike := range text.GroupBy(l, func(d Diagnostic) cause { return cause{d.Status, d.Reason, d.Remedy} }) {
		first := alike[0]
		first.Roots = nil
		for _, d := range alike {
			first.Roots = append(first.Roots, d.Roots...)
		}
		first.Roots = append([]string{}, text.Distinct(first.Roots)...)
		merged = append(merged, first)
	}
	order := append(slices.Clip(Failures), Warning)
	slices.SortStableFunc(merged, func(a, b Diagnostic) int {
		return slices.Index(order, a.Status) - slices.Index(order, b.Status)
	})
	return merged
}

// maxDiagnostics is how many are shown. The rest are only counted.
const maxDiagnostics = 20

// Draw lists the diagnostics, each with its roots and its remedy.
func (l Log) Draw(page *screen.Page) {
	for _, d := range l[:min(len(l), maxDiagnostics)] {
		label := screen.Span{Style: screen.Red, Text: "error"}
		if d.Status == Warning {
			label = screen.Span{Style: screen.Yellow, Text: "warning"}
		}
		page.Break()
		page.Line(label, screen.Span{Style: screen.Bold, Text: ": " + d.Reason})
		if d.Location.File != "" {
			page.Wrapf("  %s", d.Location)
		}
		if len(d.Roots) > 0 {
			page.Wrapf("  %s: %s", text.Plural(len(d.Roots), "root"), text.Some(d.Roots, 5))
		}
		page.Linef("  remedy: %s", d.Remedy)
	}
	page.Break()
	if rest := len(l) - maxDiagnostics; rest > 0 {
		page.Linef("and %d more (--format json has them all)", rest)
		page.Break()
	}
}
