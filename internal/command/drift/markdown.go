package drift

import (
	"io"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// WriteMarkdown writes the report for a pull request, a ticket or a job's summary.
func (r *Report) WriteMarkdown(w io.Writer) error {
	var doc markdown
	doc.block("## ", r.headline().Text)
	doc.block("", r.totals()+r.legend())
	for _, warning := range r.Warnings {
		doc.block("> **Warning:** ", warning)
	}
	machines, more := r.folding().machineTable(r.Machines, machinesShown)
	doc.table(machines)
	doc.block("", more)

	sections, more := r.sections(false)
	for _, s := range sections {
		doc.block("### ", s.Heading)
		doc.block("**Cause:** ", s.Cause)
		doc.table(s.Table)
		doc.block("", s.More)
		doc.block("**Remedy:** ", s.Advice)
		doc.code(s.Commands)
		doc.block("", s.MoreCommands)
	}
	doc.block("", more)
	for _, gap := range r.folding().gaps(r.NotSeen) {
		doc.block("**Not seen:** ", gap)
	}
	_, err := io.WriteString(w, strings.TrimSuffix(doc.String(), "\n"))
	return err
}

// markdown collects blocks, each with an empty line after it.
type markdown struct{ strings.Builder }

// block adds a block of escaped words after some markup. It adds nothing if words is empty.
func (m *markdown) block(markup, words string) {
	if words != "" {
		m.WriteString(markup + render.Markdown(words) + "\n\n")
	}
}

// table adds a table whose first row is the header. What is red in a terminal is bold here.
func (m *markdown) table(rows []screen.Row) {
	for i, row := range rows {
		for _, cell := range row {
			words := render.Markdown(cell.Text)
			if cell.Style == screen.Red {
				words = "**" + words + "**"
			}
			m.WriteString("| " + words + " ")
		}
		m.WriteString("|\n")
		if i == 0 {
			m.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	m.WriteString("\n")
}

// code adds an indented code block, since a fenced block could be closed by its own content.
func (m *markdown) code(lines []string) {
	for _, line := range lines {
		m.WriteString("    " + render.Line(line) + "\n")
	}
	if len(lines) > 0 {
		m.WriteString("\n")
	}
}
