package change

import (
	"fmt"
	"io"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
)

// markdown is a page in which only the formats are markup. Everything that is put into them stays text.
type markdown struct{ strings.Builder }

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

// WriteMarkdown writes the account as the text of a pull request.
func (r *Result) WriteMarkdown(w io.Writer) error {
	m := new(markdown)
	m.line("### %s\n\n%s", strings.TrimSuffix(r.Summary, "."), r.fileCount())
	section(m, "| Dependency | Version | Roots | Note |\n|---|---|---|---|", r.Moves, func(move Move) {
		m.line("| %s | %s | %s | %s |", move.Name, move.describeVersions("→"), move.describeRoots(), move.remark())
	})
	section(m, "**In the way**\n", r.Diagnostics, func(o Diagnostic) {
		m.line("- %s", o.Reason)
		if o.Location != nil {
			m.line("  - At %s", o.Location.String())
		}
		m.line("  - Holds back %s\n  - Remedy: %s", text.Some(o.Roots, 5), o.Remedy)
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
