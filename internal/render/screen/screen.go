// Package screen lays out text for a person at a terminal. It escapes all text with [render.Line], so none can act as
// a command, and keeps tables within [Width] columns. It also has the progress bar.
package screen

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render"
)

// Style is a colour or a weight of text, as the parameters of an ANSI escape sequence.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "1;31"
	Green  Style = "1;32"
	Yellow Style = "1;33"
	Cyan   Style = "1;36"
)

// Span is a piece of a line.
type Span struct {
	Style Style
	Text  string
	Rigid bool // as a cell it is part of a drawing, so the other columns give way to it
}

// Row is one line of a table.
type Row []Span

// Cells returns a row with no style.
func Cells(cells ...string) Row {
	row := make(Row, len(cells))
	for i, cell := range cells {
		row[i].Text = cell
	}
	return row
}

// Page collects output in memory, so that a caller has only the error of [Page.Flush] to check.
type Page struct {
	Color bool
	// Verbatim is for text that goes into another format. Nothing is then wrapped or shortened.
	Verbatim bool

	out strings.Builder
	err error
}

// Line adds a line of spans, however long it is.
func (p *Page) Line(spans ...Span) {
	for _, span := range spans {
		p.out.WriteString(p.render(span))
	}
	p.out.WriteByte('\n')
}

// Linef adds a plain line.
func (p *Page) Linef(format string, args ...any) { p.Line(Span{Text: fmt.Sprintf(format, args...)}) }

// Next adds the line that names the command to run next. Its purpose, if it has one, follows as a comment of the shell.
func (p *Page) Next(command, purpose string) {
	if purpose != "" {
		purpose = "  # " + purpose
	}
	p.Line(Span{Text: "next: "}, Span{Style: Bold, Text: command}, Span{Style: Dim, Text: purpose})
}

// Patch adds a unified diff. Its tabs and line ends stay as they are, so that the diff can still be applied.
func (p *Page) Patch(diff string) {
	styles := map[byte]Style{'+': Green, '-': Red, '@': Cyan}
	for line := range strings.Lines(diff) {
		content := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		cells := strings.Split(content, "\t")
		for i, cell := range cells {
			cells[i] = p.paint(styles[line[0]], render.Bytes(cell))
		}
		p.out.WriteString(strings.Join(cells, "\t") + line[len(content):])
	}
}

// Break adds an empty line, unless the page is empty or already ends with an empty line.
func (p *Page) Break() {
	if p.out.Len() > 0 && !strings.HasSuffix(p.out.String(), "\n\n") {
		p.Line()
	}
}

// render escapes a span, and gives it its style.
func (p *Page) render(span Span) string { return p.paint(span.Style, render.Line(span.Text)) }

// paint wraps text that is escaped already in a style, if the page has colour.
func (p *Page) paint(style Style, escaped string) string {
	if !p.Color || style == Plain || escaped == "" {
		return escaped
	}
	return "\x1b[" + string(style) + "m" + escaped + "\x1b[0m"
}

// String returns what has been added so far.
func (p *Page) String() string { return p.out.String() }

// Flush writes the page.
func (p *Page) Flush(w io.Writer) error {
	_, err := io.WriteString(w, p.out.String())
	return cmp.Or(p.err, err)
}
