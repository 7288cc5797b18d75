package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/report"
)

// How much is drawn before the rest is counted.
const (
	mostPictures    = 4
	rootsPerPicture = 3
	mostVersions    = 5
)

// alike is cases whose constraints say the same, though in other files and perhaps with other versions in use. They
// share a picture.
type alike []*Case

func (c *Case) likeness() string {
	var said []string
	for _, line := range c.Constraints {
		said = append(said, label(line))
	}
	return fmt.Sprint(c.Subject, c.Whole, c.Published.offered(), text.Distinct(said))
}

func label(line report.Evidence) string { return cmp.Or(line.Constraint, "("+line.Note+")") }

// offered returns what a picture shows of the published versions, which may differ between roots with mirrors of their
// own.
func (p *Published) offered() (shown [3]string) {
	if p != nil {
		shown = [3]string{p.Lowest, p.Highest, p.Newest}
	}
	return shown
}

// Draw shows the constraints on a version axis, once for each group of roots that are alike.
// The groups with a version that is excluded come first, and then the largest.
func (w *Why) Draw(page *screen.Page) {
	var groups []alike
	for _, cases := range screen.GroupBy(w.Cases, (*Case).likeness) {
		groups = append(groups, cases)
	}
	slices.SortStableFunc(groups, func(a, b alike) int {
		return cmp.Or(cmp.Compare(b.trouble(), a.trouble()), cmp.Compare(len(b.roots()), len(a.roots())))
	})
	shown := len(groups)
	if !w.unfolded && shown > mostPictures+1 {
		shown = mostPictures
	}
	for _, group := range groups[:shown] {
		group.draw(page, w.unfolded)
	}
	if rest := slices.Concat(groups[shown:]...); len(rest) > 0 {
		page.Break()
		page.Linef("and %s, with %d other sets of constraints (--show all, or name a root)",
			text.Count(len(rest.roots()), "more root"), len(groups)-shown)
	}
	page.Break()
	page.Line(screen.Span{
		Style: screen.Dim,
		Text:  "[ ] included   ( ) excluded   x excluded by !=   | one version   The axis is in order, not to scale.",
	})
}

// Unfold has [Why.Draw] show every group, with all its roots and lines.
func (w *Why) Unfold() { w.unfolded = true }

func (a alike) roots() (roots []string) {
	for _, c := range a {
		roots = append(roots, c.Roots...)
	}
	return text.Distinct(roots)
}

// briefly names the roots if that takes little room, and otherwise counts them.
func (a alike) briefly() string {
	const width = 30
	roots := a.roots()
	if named := text.Join(roots); len(roots) == 1 || len(named) <= width {
		return named
	}
	return text.Count(len(roots), "root")
}

// trouble is 1 if some root cannot use its version, and otherwise 0.
func (a alike) trouble() int {
	if slices.ContainsFunc(a, func(c *Case) bool { return c.left.Empty() || c.marked != nil && !c.Admitted }) {
		return 1
	}
	return 0
}

func (a alike) draw(page *screen.Page, unfolded bool) {
	roots, limit := a.roots(), rootsPerPicture
	if unfolded || len(roots) == limit+1 {
		limit = len(roots)
	}
	page.Break()
	page.Line(screen.Span{Style: screen.Bold, Text: a[0].title}, screen.Span{Text: " in " + text.Some(roots, limit)})
	page.Table(a.rows(unfolded))
	if !a[0].Whole {
		page.Linef("  Part of the graph was not seen, so there may be more constraints.")
	}
}

func (a alike) rows(unfolded bool) []screen.Row {
	first, inUse := a[0], a.byVersion()
	more := 0
	if !unfolded && len(inUse) > mostVersions+1 {
		inUse, more = inUse[:mostVersions], len(inUse)-mostVersions
	}
	var marks []*constraint.Version
	for _, same := range inUse {
		marks = append(marks, same[0].marked)
	}
	axis := newAxis(first.ranges, marks...)
	var rows []screen.Row
	if len(axis.ticks) > 0 {
		rows = append(rows, screen.Cells("", "", axis.labels(), ""))
	}
	left := screen.Row{
		{Text: "left"}, {Style: screen.Bold, Text: first.Range}, {Style: screen.Bold, Text: axis.bar(first.left)},
	}
	if first.left.Empty() {
		left[1].Style = screen.Red
	}
	rows = append(append(rows, a.constraintRows(axis, unfolded)...), left)
	for _, same := range inUse {
		row := same[0].markRow(axis)
		if len(inUse) > 1 {
			row[3] = screen.Span{Style: screen.Dim, Text: "in " + same.briefly()}
		}
		rows = append(rows, row)
	}
	if more > 0 {
		rows = append(rows, screen.Cells("", fmt.Sprintf("and %d more", more)))
	}
	if first.Published != nil {
		rows = append(rows, first.Published.rows(first.ofEngine)...)
	}
	return rows
}

// byVersion groups the cases by their version in use: those that are excluded first, and then from the oldest.
func (a alike) byVersion() []alike {
	groups := screen.GroupBy(a, func(c *Case) string { return c.Version })
	version := func(same alike) constraint.Version { return *cmp.Or(same[0].marked, new(constraint.Version)) }
	slices.SortFunc(groups, func(x, y alike) int {
		return cmp.Or(cmp.Compare(y.trouble(), x.trouble()), constraint.Compare(version(x), version(y)))
	})
	return groups
}

// drawnLine is a line of the configuration, with what it admits.
type drawnLine struct {
	report.Evidence
	admits constraint.Range
}

// constraintRows has a row for each line of a lone case. For several cases, it has one for each thing that their lines
// say.
func (a alike) constraintRows(axis axis, unfolded bool) (rows []screen.Row) {
	var lines []drawnLine
	seen := map[report.Location]bool{}
	for _, c := range a {
		for i, line := range c.Constraints {
			if !seen[line.Location] {
				seen[line.Location], lines = true, append(lines, drawnLine{line, c.ranges[i]})
			}
		}
	}
	groups := slices.Collect(slices.Chunk(lines, 1))
	if !unfolded && len(lines) > len(a[0].Constraints) {
		groups = screen.GroupBy(lines, func(line drawnLine) string { return label(line.Evidence) })
	}
	for _, same := range groups {
		var remarks []string
		if via := same[0].Via; via != "" {
			remarks = append(remarks, "via "+via)
		}
		if len(same) > 1 {
			remarks = append(remarks, "and "+text.Count(len(same)-1, "more line"))
		}
		row := screen.Cells(same[0].Location.String(), label(same[0].Evidence), axis.bar(same[0].admits))
		rows = append(rows, append(row, screen.Span{Style: screen.Dim, Text: strings.Join(remarks, ", ")}))
	}
	return rows
}

func (c *Case) markRow(axis axis) screen.Row {
	label, absent := "locked", "no"
	if c.ofEngine {
		label, absent = "in use", "not known"
	}
	switch {
	case c.marked == nil:
		return screen.Cells(label, absent, "", "")
	case !c.Admitted:
		return screen.Row{
			{Text: label}, {Style: screen.Red, Text: c.Version},
			{Style: screen.Red, Text: axis.mark(*c.marked) + " excluded"}, {},
		}
	}
	return screen.Row{
		{Text: label}, {Style: screen.Green, Text: c.Version}, {Style: screen.Green, Text: axis.mark(*c.marked)}, {},
	}
}
