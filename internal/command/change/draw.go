package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/report"
)

// The output stays short however many roots it is about. JSON has everything.
const (
	maxSteps       = 8
	maxMoves       = 100 // they are what the user has to review
	maxRows        = 15
	maxDiagnostics = 6
	maxNames       = 3
	maxLines       = 8
)

// Draw writes the result for a terminal.
func (r *Result) Draw(page *screen.Page) {
	var moves, edits []screen.Row
	for _, m := range r.Moves {
		moves = append(moves, screen.Row{
			{Style: screen.Bold, Text: m.Name}, {Text: m.describeVersions("->")}, {Text: m.describeRoots()},
			{Style: screen.Dim, Text: m.remark()},
		})
	}
	for _, alike := range r.groupedEdits() {
		places := screen.Span{Style: screen.Dim, Text: describePlaces(alike, 2)}
		edits = append(edits, screen.Row{{Text: alike[0].describe("->")}, places})
	}
	drawSection(page, "Moves", moves, maxMoves)
	drawSection(page, "Edits", edits, maxRows)
	r.drawDiagnostics(page)
	drawNotes(page, screen.Span{Style: screen.Cyan, Text: "passed over"}, r.PassedOver, maxSteps)
	drawNotes(page, screen.Span{Style: screen.Yellow, Text: "warning"}, r.Warnings, maxMoves)
	page.Break()
	page.Prose(screen.Span{Style: screen.Bold, Text: r.Summary + " " + r.fileCount()})
	if r.Others != "" {
		page.Next(r.Others, "move the other roots")
	}
	if r.Nearest != "" {
		page.Next(r.Nearest, "go as far as is possible")
	}
}

// drawSteps draws the first steps of a proof, each with its lines.
func drawSteps(page *screen.Page, steps []dependency.Step, limit int) {
	for _, s := range steps[:min(len(steps), limit)] {
		page.Wrapf("  - %s", s.Text)
		if len(s.At) > 0 {
			page.Wrap("      ", screen.Span{Style: screen.Dim, Text: "    " + describePlacesOf(s)})
		}
	}
	drawOmitted(page, "  ", len(steps), limit)
}

// describePlacesOf lists the lines that a step is about.
func describePlacesOf(s dependency.Step) string {
	if s.Line != nil {
		return "at " + s.Line.String() + ", called at " + describeLines(s.At)
	}
	return "at " + describeLines(s.At)
}

// describeLines lists the first of some locations.
func describeLines(all []report.Location) string {
	lines := make([]string, len(all))
	for i, at := range all {
		lines[i] = at.String()
	}
	return text.Some(lines, maxLines)
}

// firstRows returns as many items as a section of the output shows.
func firstRows[T any](items []T) []T { return items[:min(len(items), maxRows)] }

// drawOmitted draws the line that counts the items beyond a limit, if there are any.
func drawOmitted(page *screen.Page, indent string, count, limit int) {
	if count > limit {
		page.Linef("%sand %d more (--format json has them all)", indent, count-limit)
	}
}

// drawSection draws the first rows of a table under a title, or nothing if it has none.
func drawSection(page *screen.Page, title string, rows []screen.Row, limit int) {
	if len(rows) == 0 {
		return
	}
	page.Line(screen.Span{Style: screen.Bold, Text: title})
	page.Table(rows[:min(len(rows), limit)])
	drawOmitted(page, "  ", len(rows), limit)
	page.Break()
}

// drawNotes draws the first notes, each after a label and with at most limit steps.
func drawNotes(page *screen.Page, label screen.Span, notes []Note, limit int) {
	for _, n := range firstRows(notes) {
		page.Message(label, n.Text, screen.Span{Style: screen.Dim, Text: n.describeRoots()})
		drawSteps(page, n.Steps, limit)
	}
	drawOmitted(page, "", len(notes), maxRows)
}

// drawDiagnostics draws the first diagnostics, each with its line, its roots and its remedy.
func (r *Result) drawDiagnostics(page *screen.Page) {
	for _, d := range r.Diagnostics[:min(len(r.Diagnostics), maxDiagnostics)] {
		page.Line(screen.Span{Style: screen.Red, Text: "in the way"},
			screen.Span{Style: screen.Bold, Text: ": " + d.Reason})
		if len(d.Locations) > 0 {
			page.Wrapf("  at %s", describeLines(d.Locations))
		}
		drawSteps(page, d.Steps, maxSteps)
		page.Wrapf("  holds back %s: %s", text.Count(len(d.Roots), "root"), text.Some(d.Roots, 5))
		if len(d.Newest) > 0 {
			page.Wrapf("  the newest that would do: %s", text.Some(d.Newest, maxNames))
		}
		for line := range strings.Lines(d.Remedy) {
			page.Linef("  remedy: %s", strings.TrimSpace(line))
		}
		page.Break()
	}
	drawOmitted(page, "", len(r.Diagnostics), maxDiagnostics)
}

// fileCount returns the sentence that says how many files have changed, or would.
func (r *Result) fileCount() string {
	switch {
	case r.Status != Changed:
		return "No file was changed."
	case r.DryRun:
		return text.Count(len(r.Files), "file") + " would change."
	}
	return text.Count(len(r.Files), "file") + " changed."
}

// describeVersions returns the old and the new versions with an arrow between them.
func (m Move) describeVersions(arrow string) string {
	switch from, to := text.Some(m.shownFrom, maxNames), text.Join(m.shownTo); {
	case m.To == "":
		return from + " removed"
	case from == "":
		return "none " + arrow + " " + to
	default:
		return from + " " + arrow + " " + to
	}
}

// describeRoots returns the name of the move's only root, or else the number of its roots.
func (m Move) describeRoots() string {
	if len(m.Roots) == 1 {
		return m.Roots[0]
	}
	return text.Count(len(m.Roots), "root")
}

// remark returns the note beside a move: the major versions that it crosses, and its reason.
func (m Move) remark() string {
	var parts []string
	if m.Downgrade {
		parts = append(parts, "a downgrade")
	}
	if len(m.Majors) > 0 {
		numbers := strings.Fields(strings.Trim(fmt.Sprint(m.Majors), "[]"))
		crossed := text.Join(numbers)
		if len(numbers) > maxNames {
			crossed = numbers[0] + " to " + numbers[len(numbers)-1]
		}
		verb := "crosses"
		if m.Downgrade {
			verb = "leaves"
		}
		parts = append(parts, verb+" major "+text.Plural(len(numbers), "version")+" "+crossed)
	} else if m.leavesMajor {
		parts = append(parts, "in 0.x, this counts as a major")
	}
	if m.Reason != "" {
		parts = append(parts, m.Reason)
	}
	return strings.Join(parts, "; ")
}

// groupedEdits groups the edits that replace the same text in the same way, the most frequent first.
func (r *Result) groupedEdits() [][]Edit {
	groups := text.GroupBy(r.Edits, func(e Edit) [2]string { return [2]string{e.From, e.To} })
	slices.SortStableFunc(groups, func(a, b []Edit) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

// describe returns the old and the new text in quotes, with an arrow between them.
func (e Edit) describe(arrow string) string {
	if e.From == "" {
		return `added "` + e.To + `"`
	}
	return `"` + e.From + `" ` + arrow + ` "` + e.To + `"`
}

// describePlaces lists the first lines at which some edits were made, and the roots for which a constraint was widened.
func describePlaces(edits []Edit, limit int) string {
	var places, widenedFor []string
	for _, e := range edits {
		places = append(places, fmt.Sprintf("%s:%d", e.File, e.Line))
		widenedFor = append(widenedFor, e.WidenedFor...)
	}
	if len(widenedFor) == 0 {
		return text.Some(places, limit)
	}
	return text.Some(places, limit) + ", widened for " + text.Some(text.Distinct(widenedFor), maxNames)
}

// describeRoots returns the note's roots in brackets, or "" if it is only about the current folder.
func (n Note) describeRoots() string {
	if len(n.Roots) == 0 || slices.Equal(n.Roots, []string{"."}) {
		return ""
	}
	return " (" + text.Some(n.Roots, maxNames) + ")"
}
