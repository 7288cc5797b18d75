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

// findingPrinter adds findings to a page.
type findingPrinter struct {
	page         *screen.Page
	opts         TableOptions
	relatedLines int // how many a finding shows before the rest are folded

	terse  bool // a finding names each folder once, and leaves out the engine's commands where lockaudit has one
	hinted bool // a finding has said how to see those commands
}

func (p *findingPrinter) printHeading(f Finding, message string) {
	label := screen.Span{Style: severityStyles[f.Severity], Text: f.label()}
	p.page.Break()
	p.page.Line(label, screen.Span{Style: screen.Bold, Text: ": " + message})
}

// label returns the severity and the rule, as in error[lock-missing].
func (f Finding) label() string {
	if f.Ignored != "" {
		return fmt.Sprintf("suppressed %s[%s]", f.Severity, f.Rule)
	}
	return fmt.Sprintf("%s[%s]", f.Severity, f.Rule)
}

func (p *findingPrinter) print(f Finding) {
	p.printHeading(f, f.Message)
	p.printDetails(f)
}

// details returns what the table prints below a finding's heading, folded and escaped.
func (f Finding) details() string {
	p := findingPrinter{page: &screen.Page{Verbatim: true}, relatedLines: allLimits[0].lines}
	p.printDetails(f)
	return strings.TrimSuffix(p.page.String(), "\n")
}

func (p *findingPrinter) printDetails(f Finding) {
	named := p.printEvidence(f)
	p.printFolders("root", f.Roots, named)
	p.printFolders("library", f.Libraries, named)
	if f.Ignored != "" {
		p.page.Wrapf("  reason: %s", f.Ignored)
	} else {
		p.printRemedy(f)
	}
}

// printRemedy adds the first few steps of the remedy, and counts the rest.
func (p *findingPrinter) printRemedy(f Finding) {
	steps, hint := f.steps(), ""
	if p.terse && slices.ContainsFunc(steps, Step.isAlternative) {
		steps = slices.DeleteFunc(slices.Clone(steps), Step.isAlternative)
		if !p.hinted {
			hint = "  # --show " + f.Rule + " has the engine's own commands"
			p.hinted = true
		}
	}
	limit := p.opts.limit(len(steps), stepsPerFinding)
	label := "remedy:"
	for _, step := range steps[:limit] {
		line := []screen.Span{{Text: fmt.Sprintf("  %7s %s", label, step)}}
		label = ""
		if step.Command != "" {
			line = append(line, screen.Span{Style: screen.Dim, Text: hint})
			hint = ""
		}
		p.page.Line(line...)
	}
	if limit < len(steps) {
		p.page.Linef("  %7s and %d more (--show %s)", label, len(steps)-limit, f.Rule)
	}
}

func (s Step) isAlternative() bool { return s.Alternative }

// steps returns the remedy as data. A stored report of the first release has it only as text.
func (f Finding) steps() []Step {
	if len(f.Steps) > 0 || f.Remedy == "" {
		return f.Steps
	}
	var steps []Step
	for line := range strings.SplitSeq(f.Remedy, "\n") {
		steps = append(steps, Step{Text: line})
	}
	return steps
}

// printEvidence adds the lines that have a part in a finding. If the printer is terse, it returns the folders that
// those lines have named.
func (p *findingPrinter) printEvidence(f Finding) (named []string) {
	limit := p.opts.limit(len(f.Related), p.relatedLines)
	var rows []screen.Row
	for _, e := range f.lines(limit) {
		row, folder := e.row(), path.Dir(e.Location.File)
		if len(named) > 0 && named[len(named)-1] == folder && len(folder) > len("...") {
			row[0].Text = "..." + strings.TrimPrefix(row[0].Text, folder)
		}
		rows = append(rows, row)
		if p.terse {
			named = append(named, folder)
		}
	}
	p.page.Table(rows)
	if limit < len(f.Related) {
		p.page.Linef("  and %d more (--show %s)", len(f.Related)-limit, f.Rule)
	}
	return named
}

// lines returns the finding's own place, its conflict, and the given number of its related lines.
func (f Finding) lines(related int) []Evidence {
	lines := slices.Concat(f.Conflict, f.Related[:related])
	if f.Location.File != "" && !slices.ContainsFunc(lines, func(e Evidence) bool { return e.Location == f.Location }) {
		lines = slices.Insert(lines, 0, Evidence{Location: f.Location})
	}
	return lines
}

// row returns the place, the constraint, the note and the chain of calls. With no constraint,
// the note takes that column.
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

// printFolders lists roots or libraries, unless the lines above have named them all.
func (p *findingPrinter) printFolders(noun string, paths, named []string) {
	if slices.ContainsFunc(paths, func(folder string) bool { return !slices.Contains(named, folder) }) {
		p.page.Wrapf("  %s: %s", text.Plural(len(paths), noun), p.opts.listFolders(paths))
	}
}

// folders returns the roots and the libraries that a finding affects.
func (f Finding) folders() []string { return slices.Concat(f.Roots, f.Libraries) }
