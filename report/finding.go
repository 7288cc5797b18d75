package report

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

var severityStyles = map[Severity]screen.Style{Error: screen.Red, Warning: screen.Yellow, Note: screen.Cyan}

func (t *table) heading(f Finding, message string) {
	t.page.Break()
	t.page.Line(screen.Span{Style: severityStyles[f.Severity], Text: f.label()},
		screen.Span{Style: screen.Bold, Text: ": " + message})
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
	named := t.evidence(f)
	t.affected("root", f.Roots, named)
	t.affected("library", f.Libraries, named)
	if f.Ignored != "" {
		t.page.Linef("  reason: %s", f.Ignored)
	} else {
		t.remedy(f)
	}
}

func (t *table) remedy(f Finding) {
	steps, hint := f.steps(), ""
	if t.terse && slices.ContainsFunc(steps, Step.isAlternative) {
		steps = slices.DeleteFunc(slices.Clone(steps), Step.isAlternative)
		if !t.hinted {
			hint, t.hinted = "  # --show "+f.Rule+" has the engine's own commands", true
		}
	}
	limit := t.limit(len(steps), stepsPerFinding)
	label := "remedy:"
	for _, step := range steps[:limit] {
		line := []screen.Span{{Text: fmt.Sprintf("  %7s %s", label, step)}}
		label = ""
		if step.Command != "" {
			line, hint = append(line, screen.Span{Style: screen.Dim, Text: hint}), ""
		}
		t.page.Line(line...)
	}
	if limit < len(steps) {
		t.page.Linef("  %7s and %d more (--show %s)", label, len(steps)-limit, f.Rule)
	}
}

func (s Step) isAlternative() bool { return s.Alternative }

// steps returns the remedy as data. A report from an earlier release has it only as text, and a program may have
// rewritten that text.
func (f Finding) steps() []Step {
	lines := strings.Split(f.Remedy, "\n")
	if f.Remedy == "" || slices.EqualFunc(f.Steps, lines, func(s Step, line string) bool {
		return s.String() == line
	}) {
		return f.Steps
	}
	steps := make([]Step, len(lines))
	for i, line := range lines {
		steps[i].Text = line
	}
	return steps
}

// evidence adds the lines that have a part in a finding. In a terse table, it returns the folders that they have named.
func (t *table) evidence(f Finding) (named []string) {
	limit := t.limit(len(f.Related), t.room.lines)
	var rows []screen.Row
	for _, e := range f.lines(limit) {
		row, folder := e.row(), path.Dir(e.Location.File)
		if len(named) > 0 && named[len(named)-1] == folder && len(folder) > len("...") {
			row[0].Text = "..." + strings.TrimPrefix(row[0].Text, folder)
		}
		rows = append(rows, row)
		if t.terse {
			named = append(named, folder)
		}
	}
	t.page.Table(rows)
	if limit < len(f.Related) {
		t.page.Linef("  and %d more (--show %s)", len(f.Related)-limit, f.Rule)
	}
	return named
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
	row := screen.Row{
		{Text: e.Location.String()}, {Style: screen.Bold, Text: e.Constraint}, {Text: e.Note}, {Style: screen.Dim},
	}
	if e.Constraint == "" {
		row[1], row[2] = row[2], row[1]
	}
	if e.Via != "" {
		row[3].Text = "via " + e.Via
	}
	return row
}

// affected lists roots or libraries, unless the lines above have named them all.
func (t *table) affected(noun string, paths, named []string) {
	if slices.ContainsFunc(paths, func(folder string) bool { return !slices.Contains(named, folder) }) {
		t.page.Linef("  %s: %s", text.Plural(len(paths), noun), t.some(paths))
	}
}

// some lists as many of some folders as fit a line, and counts the rest.
func (o TableOptions) some(paths []string) string {
	const width = 100
	limit := o.limit(len(paths), rootsPerFinding)
	for !o.inFull() && limit > 1 && len(text.Join(paths[:limit])) > width {
		limit--
	}
	return text.Some(paths, limit)
}
