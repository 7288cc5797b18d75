package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/screen"
	"github.com/lockaudit/lockaudit/internal/text"
)

// TableOptions chooses how much a person sees. Whatever is folded away is counted.
type TableOptions struct {
	Color bool
	From  Severity // the least that is shown; empty for warnings

	// Each of these shows a part in full, and leaves out the others.
	Rules []string
	Gaps  bool
	All   bool
}

// How much is shown before the rest is folded, so that a large repository fits a screen or two.
const (
	findingsUnfolded  = 10 // up to this many in all, nothing is folded
	errorsPerRule     = 4
	advicePerRule     = 2
	linesPerList      = 4
	rootsPerFinding   = 5
	rootsInTable      = 15
	quietRootsInTable = 5 // with nothing but gaps, which say much the same in each
)

// WriteTable writes the findings, a table of the roots that need attention, and a summary.
func (r *Report) WriteTable(w io.Writer, opts TableOptions) error {
	t := &table{Report: r, TableOptions: opts, page: &screen.Page{Color: opts.Color}}
	t.From = cmp.Or(t.From, Warning)
	t.findings()
	if t.All || !t.inFull() {
		t.roots()
		t.libraries()
	}
	if t.All || t.Gaps {
		t.allGaps()
	} else if !t.inFull() {
		t.someGaps()
	}
	t.summary()
	return t.page.Flush(w)
}

type table struct {
	*Report
	TableOptions
	page *screen.Page
}

func (t *table) inFull() bool { return t.All || t.Gaps || len(t.Rules) > 0 }

// limit returns how many of count things to show. To fold away one would save nothing.
func (t *table) limit(count, usual int) int {
	if t.inFull() || count <= usual+1 {
		return count
	}
	return usual
}

func (t *table) shows(f Finding) bool {
	if t.inFull() {
		return t.All || slices.Contains(t.Rules, f.Rule)
	}
	return f.Severity.Compare(t.From) >= 0
}

func (t *table) findings() {
	shown := slices.DeleteFunc(slices.Clone(t.Findings), func(f Finding) bool { return !t.shows(f) })
	for _, group := range byRule(shown) {
		limit := len(group)
		switch {
		case len(shown) <= findingsUnfolded:
		case group[0].Severity == Error:
			limit = t.limit(limit, errorsPerRule)
		default:
			limit = t.limit(limit, advicePerRule)
		}
		for _, f := range group[:limit] {
			t.finding(f)
		}
		if rest := group[limit:]; len(rest) > 0 {
			t.heading(rest[0], fmt.Sprintf("%d more like this (--show %s)", len(rest), rest[0].Rule))
		}
	}
}

// byRule splits findings into runs of one rule and severity.
func byRule(findings []Finding) [][]Finding {
	var groups [][]Finding
	start := 0
	for i, f := range findings {
		if i+1 == len(findings) || findings[i+1].Rule != f.Rule || findings[i+1].Severity != f.Severity {
			groups, start = append(groups, findings[start:i+1]), i+1
		}
	}
	return groups
}

var severityStyles = map[Severity]screen.Style{Error: screen.Red, Warning: screen.Yellow, Note: screen.Cyan}

func (t *table) heading(f Finding, message string) {
	t.page.Break()
	t.page.Line(
		screen.Span{Style: severityStyles[f.Severity], Text: fmt.Sprintf("%s[%s]", f.Severity, f.Rule)},
		screen.Span{Style: screen.Bold, Text: ": " + message},
	)
}

func (t *table) finding(f Finding) {
	t.heading(f, f.Message)
	t.evidence(f)
	t.affected("root", f.Roots)
	t.affected("library", f.Libraries)
	lines := strings.Split(f.Remedy, "\n")
	limit := t.limit(len(lines), linesPerList-1)
	label := "remedy:"
	for _, line := range lines[:limit] {
		t.page.Linef("  %7s %s", label, line)
		label = ""
	}
	if limit < len(lines) {
		t.page.Linef("  %7s and %d more (--show %s)", label, len(lines)-limit, f.Rule)
	}
}

func (t *table) evidence(f Finding) {
	limit := t.limit(len(f.Related), linesPerList)
	lines := slices.Concat(f.Conflict, f.Related[:limit])
	if !slices.ContainsFunc(lines, func(e Evidence) bool { return e.Location == f.Location }) {
		lines = slices.Insert(lines, 0, Evidence{Location: f.Location})
	}
	var rows []screen.Row
	for _, e := range lines {
		rows = append(rows, e.row())
	}
	t.page.Table(rows)
	if limit < len(f.Related) {
		t.page.Linef("  and %d more", len(f.Related)-limit)
	}
}

func (e Evidence) row() screen.Row {
	row := screen.Row{{Text: e.Location.String()}, {Style: screen.Bold, Text: e.Constraint}, {Text: e.Note}, {Style: screen.Dim}}
	if e.Constraint == "" {
		row[1], row[2] = row[2], row[1]
	}
	if e.Via != "" {
		row[3].Text = "via " + e.Via
	}
	return row
}

func (t *table) affected(noun string, paths []string) {
	if len(paths) > 0 {
		t.page.Linef("  %s: %s", text.Plural(len(paths), noun), text.Some(paths, t.limit(len(paths), rootsPerFinding)))
	}
}
