package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// An account stays short however many roots it is about. JSON has everything.
const (
	mostRows  = 15
	mostNames = 3
)

// Draw writes the account for a terminal.
func (r *Result) Draw(page *screen.Page) {
	var moves, edits []screen.Row
	for _, m := range r.Moves {
		moves = append(moves, screen.Row{
			{Style: screen.Bold, Text: m.Name}, {Text: m.versions("->")}, {Text: m.where()},
			{Style: screen.Dim, Text: m.remark()},
		})
	}
	for _, alike := range r.alikeEdits() {
		edits = append(edits, screen.Row{{Text: alike[0].quote("->")}, {Style: screen.Dim, Text: placesOf(alike)}})
	}
	drawSection(page, "Moves", moves)
	drawSection(page, "Edits", edits)
	r.drawObstacles(page)
	for _, n := range first(r.PassedOver) {
		page.Line(screen.Span{Style: screen.Cyan, Text: "passed over"}, screen.Span{Text: ": " + n.Text})
	}
	for _, n := range first(r.Warnings) {
		page.Line(screen.Span{Style: screen.Yellow, Text: "warning"}, screen.Span{Text: ": " + n.Text},
			screen.Span{Style: screen.Dim, Text: n.where()})
	}
	page.Break()
	page.Line(screen.Span{Style: screen.Bold, Text: r.Summary + " " + r.outcome()})
	if r.Others != "" {
		page.Next(r.Others, "move the other roots")
	}
}

func first[T any](items []T) []T { return items[:min(len(items), mostRows)] }

func more[T any](items []T) string {
	if len(items) <= mostRows {
		return ""
	}
	return fmt.Sprintf("and %d more (--format json has them all)", len(items)-mostRows)
}

func drawSection(page *screen.Page, title string, rows []screen.Row) {
	if len(rows) == 0 {
		return
	}
	page.Line(screen.Span{Style: screen.Bold, Text: title})
	page.Table(first(rows))
	if more(rows) != "" {
		page.Linef("  %s", more(rows))
	}
	page.Break()
}

func (r *Result) drawObstacles(page *screen.Page) {
	for _, o := range first(r.Obstacles) {
		page.Line(screen.Span{Style: screen.Red, Text: "in the way"},
			screen.Span{Style: screen.Bold, Text: ": " + o.Reason})
		if o.Location != nil {
			page.Linef("  at %s", o.Location)
		}
		page.Linef("  holds back %s: %s", text.Count(len(o.Roots), "root"), text.Some(o.Roots, 5))
		for line := range strings.Lines(o.Remedy) {
			page.Linef("  remedy: %s", strings.TrimSpace(line))
		}
		page.Break()
	}
	if rest := more(r.Obstacles); rest != "" {
		page.Linef("%s", rest)
	}
}

func (r *Result) outcome() string {
	switch {
	case r.Status != Changed:
		return "No file was changed."
	case r.DryRun:
		return text.Count(len(r.Files), "file") + " would change."
	}
	return text.Count(len(r.Files), "file") + " changed."
}

func (m Move) versions(arrow string) string {
	switch from := text.Some(m.From, mostNames); {
	case m.To == "":
		return from + " removed"
	case from == "":
		return "none " + arrow + " " + shorten(m.To)
	default:
		return from + " " + arrow + " " + shorten(m.To)
	}
}

// shorten cuts the ID of a commit to what people quote.
func shorten(text string) string {
	const whole, quoted = 40, 12
	if id := text[strings.IndexByte(text, '=')+1:]; len(id) >= whole && strings.Trim(id, "0123456789abcdef") == "" {
		return text[:len(text)-len(id)+quoted]
	}
	return text
}

func (m Move) where() string {
	if len(m.Roots) == 1 {
		return m.Roots[0]
	}
	return text.Count(len(m.Roots), "root")
}

func (m Move) remark() string {
	var parts []string
	if len(m.Majors) > 0 {
		numbers := strings.Fields(strings.Trim(fmt.Sprint(m.Majors), "[]"))
		parts = append(parts, "crosses major "+text.Plural(len(numbers), "version")+" "+text.Join(numbers))
	}
	if m.Reason != "" {
		parts = append(parts, m.Reason)
	}
	return strings.Join(parts, "; ")
}

// alikeEdits groups the edits that replace the same text in the same way, the most frequent first.
func (r *Result) alikeEdits() [][]Edit {
	groups := screen.GroupBy(r.Edits, func(e Edit) [2]string { return [2]string{e.From, e.To} })
	slices.SortStableFunc(groups, func(a, b []Edit) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

func (e Edit) quote(arrow string) string {
	if e.From == "" {
		return `added "` + shorten(e.To) + `"`
	}
	return `"` + shorten(e.From) + `" ` + arrow + ` "` + shorten(e.To) + `"`
}

func placesOf(edits []Edit) string {
	var places, widenedFor []string
	for _, e := range edits {
		places, widenedFor = append(places, fmt.Sprintf("%s:%d", e.File, e.Line)), append(widenedFor, e.WidenedFor...)
	}
	if len(widenedFor) == 0 {
		return text.Some(places, 2)
	}
	return text.Some(places, 2) + ", widened for " + text.Some(text.Distinct(widenedFor), mostNames)
}

func (n Note) where() string {
	if len(n.Roots) == 0 || slices.Equal(n.Roots, []string{"."}) {
		return ""
	}
	return " (" + text.Some(n.Roots, mostNames) + ")"
}
