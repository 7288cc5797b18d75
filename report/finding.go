package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

var severityStyles = map[Severity]screen.Style{Error: screen.Red, Warning: screen.Yellow, Note: screen.Cyan}

func (t *table) heading(f Finding, message string) {
	t.page.Break()
	t.page.Line(screen.Span{Style: severityStyles[f.Severity], Text: f.label()}, screen.Span{Style: screen.Bold, Text: ": " + message})
}

func (f Finding) label() string {
	if f.Ignored != "" {
		return fmt.Sprintf("suppressed %s[%s]", f.Severity, f.Rule)
	}
	return fmt.Sprintf("%s[%s]", f.Severity, f.Rule)
}

func (t *table) finding(f Finding) {
	t.heading(f, f.Message)
	t.details(f)
}

// details returns what the table prints below a finding's heading, folded and inert.
func (f Finding) details() string {
	t := new(Report).table(TableOptions{})
	t.details(f)
	return strings.TrimSuffix(t.page.String(), "\n")
}

func (t *table) details(f Finding) {
	t.evidence(f)
	t.affected("root", f.Roots)
	t.affected("library", f.Libraries)
	if f.Ignored != "" {
		t.page.Linef("  reason: %s", f.Ignored)
	} else {
		t.remedy(f)
	}
}

func (t *table) remedy(f Finding) {
	lines := f.steps()
	limit := t.limit(len(lines), linesPerList-1)
	label := "remedy:"
	for _, line := range lines[:limit] {
		t.page.Linef("  %7s %s", label, line.String())
		label = ""
	}
	if limit < len(lines) {
		t.page.Linef("  %7s and %d more (--show %s)", label, len(lines)-limit, f.Rule)
	}
}

// steps returns the remedy as data. A report from an earlier release has it only as text, and a program may have rewritten that text.
func (f Finding) steps() []Step {
	lines := strings.Split(f.Remedy, "\n")
	if f.Remedy == "" || slices.EqualFunc(f.Steps, lines, func(s Step, line string) bool { return s.String() == line }) {
		return f.Steps
	}
	steps := make([]Step, len(lines))
	for i, line := range lines {
		steps[i].Text = line
	}
	return steps
}

func (t *table) evidence(f Finding) {
	limit := t.limit(len(f.Related), linesPerList)
	var rows []screen.Row
	for _, e := range f.lines(limit) {
		rows = append(rows, e.row())
	}
	t.page.Table(rows)
	if limit < len(f.Related) {
		t.page.Linef("  and %d more", len(f.Related)-limit)
	}
}

// lines returns the finding's own place, its conflict, and so many related lines.
func (f Finding) lines(related int) []Evidence {
	lines := slices.Concat(f.Conflict, f.Related[:related])
	if f.Location.File != "" && !slices.ContainsFunc(lines, func(e Evidence) bool { return e.Location == f.Location }) {
		lines = slices.Insert(lines, 0, Evidence{Location: f.Location})
	}
	return lines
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
