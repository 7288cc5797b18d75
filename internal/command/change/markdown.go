package change

import (
	"fmt"
	"io"
	"strings"

	"github.com/lockaudit/lockaudit/internal/dependency"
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

// maxMarkdownRows keeps the text within what a pull request can hold.
const maxMarkdownRows = 100

// section writes a title and a line for each of the first items.
func section[T any](m *markdown, head string, items []T, write func(T)) {
	if len(items) == 0 {
		return
	}
	m.line("\n" + head)
	for _, item := range items[:min(len(items), maxMarkdownRows)] {
		write(item)
	}
	if rest := len(items) - maxMarkdownRows; rest > 0 {
		m.line("\nAnd %s.", text.Count(rest, "more line"))
	}
}

// note writes a note as an item of a list.
func (m *markdown) note(n Note) {
	m.line("- %s", n.Text+n.describeRoots())
	m.steps(n.Steps)
}

// steps writes the steps of a proof as an inner list.
func (m *markdown) steps(steps []dependency.Step) {
	for _, s := range steps[:min(len(steps), maxMarkdownRows)] {
		if len(s.At) == 0 {
			m.line("  - %s", s.Text)
		} else {
			m.line("  - %s (%s)", s.Text, describePlacesOf(s))
		}
	}
}

// commitShortener returns the function that shortens the commits of the moves and the edits.
func (r *Result) commitShortener() func(string) string {
	var versions []string
	for _, m := range r.Moves {
		versions = append(append(versions, m.shownFrom...), m.shownTo...)
	}
	for _, e := range r.Edits {
		versions = append(versions, e.From, e.To)
	}
	return text.CommitShortener(text.ReviewedCommit, versions...)
}

// WriteMarkdown writes the result as the text of a pull request. What a reviewer has to weigh comes first, and the
// edits, which the request's own diff shows too, come last and folded.
func (r *Result) WriteMarkdown(w io.Writer) error {
	m, shorten := new(markdown), r.commitShortener()
	m.line("### %s\n\n%s", strings.TrimSuffix(r.Summary, "."), r.fileCount())
	section(m, "| Dependency | Version | Roots | Note |\n|---|---|---|---|", r.Moves, func(move Move) {
		roots := text.Some(move.Roots, maxNames)
		m.line("| %s | %s | %s | %s |", move.Name, shorten(move.describeVersions("→")), roots, move.remark())
	})
	section(m, "**In the way**\n", r.Diagnostics, func(d Diagnostic) {
		m.line("- %s", d.Reason)
		if len(d.Locations) > 0 {
			m.line("  - At %s", describeLines(d.Locations))
		}
		m.steps(d.Steps)
		m.line("  - Holds back %s", text.Some(d.Roots, 5))
		if len(d.Newest) > 0 {
			m.line("  - The newest that would do: %s", text.Some(d.Newest, maxNames))
		}
		m.line("  - Remedy: %s", d.Remedy)
	})
	section(m, "**Warnings**\n", r.Warnings, m.note)
	section(m, "**Passed over**\n", r.PassedOver, m.note)
	if len(r.Edits) > 0 {
		head := "<details><summary>" + text.Count(len(r.Edits), "edit") + "</summary>\n"
		section(m, head, r.groupedEdits(), func(alike []Edit) {
			m.line("- %s in %s", shorten(alike[0].describe("→")), describePlaces(alike, 10))
		})
		m.line("\n</details>")
	}
	if r.Others != "" {
		m.line("\nTo move the other roots: %s", r.Others)
	}
	if r.Nearest != "" {
		m.line("\nTo go as far as is possible: %s", r.Nearest)
	}
	_, err := io.WriteString(w, m.String())
	return err
}
