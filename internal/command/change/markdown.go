package change

import (
	"fmt"
	"io"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
)

// markdown builds a page of Markdown in which the user's text cannot become markup.
type markdown struct{ strings.Builder }

// line writes a line. The format is markup, and the texts are escaped.
func (m *markdown) line(format string, texts ...string) {
	args := make([]any, len(texts))
	for i, s := range texts {
		args[i] = render.Markdown(s)
	}
	m.WriteString(fmt.Sprintf(format, args...) + "\n")
}

// section writes a title and a line for each of the first items.
func section[T any](m *markdown, head string, items []T, write func(T)) {
	if len(items) == 0 {
		return
	}
	m.line("\n" + head)
	for _, item := range firstRows(items) {
		write(item)
	}
	if rest := omittedRows(items); rest != "" {
		m.line("\n%s", rest)
	}
}

// WriteMarkdown writes the result as the text of a pull request.
func (r *Result) WriteMarkdown(w io.Writer) error {
	m := new(markdown)
	m.line("### %s\n\n%s", strings.TrimSuffix(r.Summary, "."), r.fileCount())
	section(m, "| Dependency | Version | Roots | Note |\n|---|---|---|---|", r.Moves, func(move Move) {
		m.line("| %s | %s | %s | %s |", move.Name, move.describeVersions("→"), move.describeRoots(), move.remark())
	})
	section(m, "**In the way**\n", r.Diagnostics, func(d Diagnostic) {
		m.line("- %s", d.Reason)
		if d.Location != nil {
			m.line("  - At %s", d.Location.String())
		}
		m.line("  - Holds back %s\n  - Remedy: %s", text.Some(d.Roots, 5), d.Remedy)
	})
	section(m, "**Edits**\n", r.groupedEdits(), func(alike []Edit) {
		m.line("- %s in %s", alike[0].describe("→"), describePlaces(alike))
	})
	section(m, "**Passed over**\n", r.PassedOver, func(n Note) { m.line("- %s", n.Text) })
	section(m, "**Warnings**\n", r.Warnings, func(n Note) { m.line("- %s", n.Text+n.describeRoots()) })
	if r.Others != "" {
		m.line("\nTo move the other roots: %s", r.Others)
	}
	_, err := io.WriteString(w, m.String())
	return err
}
