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
	diagramsShown   = 4
	rootsPerDiagram = 3
	marksShown      = 5
)

// caseGroup is cases whose constraints say the same, though in other files and perhaps with other versions in use. They
// share a diagram.
type caseGroup []*Case

// diagramKey returns a key that is equal for the cases that can share a diagram.
func (c *Case) diagramKey() string {
	var labels []string
	for _, line := range c.Constraints {
		labels = append(labels, label(line))
	}
	return fmt.Sprint(c.Subject, c.Whole, c.Published.drawnVersions(), text.Distinct(labels))
}

// label returns the constraint of a line, or its note in brackets if it has none.
func label(line report.Evidence) string { return cmp.Or(line.Constraint, "("+line.Note+")") }

// drawnVersions returns the published versions that a diagram shows, which may differ between roots with mirrors of
// their own. p may be nil.
func (p *Published) drawnVersions() (shown [3]string) {
	if p != nil {
		shown = [3]string{p.Lowest, p.Highest, p.Newest}
	}
	return shown
}

// Draw shows the constraints on a version axis, once for each group of roots that are alike.
// The groups with a version that is excluded come first, and then the largest.
func (w *Why) Draw(page *screen.Page) {
	var groups []caseGroup
	for _, cases := range text.GroupBy(w.Cases, (*Case).diagramKey) {
		groups = append(groups, cases)
	}
	slices.SortStableFunc(groups, func(a, b caseGroup) int {
		return cmp.Or(cmp.Compare(b.exclusionRank(), a.exclusionRank()), cmp.Compare(len(b.roots()), len(a.roots())))
	})
	shown := len(groups)
	if !w.showAll && shown > diagramsShown+1 {
		shown = diagramsShown
	}
	for _, group := range groups[:shown] {
		group.draw(page, w.showAll)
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

// ShowAll has [Why.Draw] show every group, with all its roots and lines.
func (w *Why) ShowAll() { w.showAll = true }

// roots returns the paths of the group's roots, sorted and each once.
func (g caseGroup) roots() (roots []string) {
	for _, c := range g {
		roots = append(roots, c.Roots...)
	}
	return text.Distinct(roots)
}

// shortRoots names the roots if that takes little room, and otherwise counts them.
func (g caseGroup) shortRoots() string {
	const width = 30
	roots := g.roots()
	if named := text.Join(roots); len(roots) == 1 || len(named) <= width {
		return named
	}
	return text.Count(len(roots), "root")
}

// exclusionRank is for sorting. It is 1 if the constraints of some root admit nothing or exclude its version,
// and otherwise 0.
func (g caseGroup) exclusionRank() int {
	if slices.ContainsFunc(g, func(c *Case) bool { return c.intersection.Empty() || c.inUse != nil && !c.Admitted }) {
		return 1
	}
	return 0
}

// draw writes the diagram of the group, under a title that names its roots.
func (g caseGroup) draw(page *screen.Page, unfolded bool) {
	roots, limit := g.roots(), rootsPerDiagram
	if unfolded || len(roots) == limit+1 {
		limit = len(roots)
	}
	page.Break()
	page.Wrap("  ", screen.Span{Style: screen.Bold, Text: g[0].title},
		screen.Span{Text: " in " + text.Some(roots, limit)})
	g.diagram(unfolded).draw(page)
	if old := g[0].Published.tooOld(); old.Version != "" {
		at := strings.TrimSuffix(old.Location.String(), ":0") // a folder has no line
		page.Wrapf("  %s is admitted, and cannot read %s: %s.", old.Version, at, old.Reason)
	}
	if g[0].ofEngine && g[0].Published != nil && strings.HasPrefix(g[0].Published.Lowest, "0.") {
		page.Linef("  What a release before 1.0 can read is not known, so min-required may be too low.")
	}
	if !g[0].Whole {
		page.Linef("  Part of the graph was not seen, so there may be more constraints.")
	}
}

// diagram is rows with these columns: a place or a label, a constraint or a version, the drawing, and a remark.
type diagram struct {
	axis        []screen.Row
	constraints []screen.Row
	outcome     []screen.Row // their intersection, the versions in use, and the published ones if those were looked up
}

// roomForRemarks is enough for most of them, so that only a few are set apart.
const roomForRemarks = 27

// draw writes the diagram. If it is far too wide, the places and their remarks go below it as numbered notes, so that
// the bars stay next to each other.
func (d diagram) draw(page *screen.Page) {
	rows := slices.Concat(d.axis, d.constraints, d.outcome)
	var unremarked []screen.Row
	for _, row := range rows {
		unremarked = append(unremarked, row[:min(len(row), 3)])
	}
	if screen.Spare(rows) >= 0 || screen.Spare(unremarked) >= roomForRemarks {
		page.Table(rows)
		return
	}
	for i, row := range d.constraints {
		rows[len(d.axis)+i] = screen.Row{{Text: fmt.Sprintf("[%d]", i+1)}, row[1], row[2]}
	}
	page.Table(rows)
	page.Break()
	for i, row := range d.constraints {
		place, remark := fmt.Sprintf("  [%d] %s", i+1, row[0].Text), row[3]
		remark.Text = strings.TrimRight("  "+remark.Text, " ")
		page.Wrap("        ", screen.Span{Text: place}, remark)
	}
}

// drawing returns a cell of the column that has the axis.
func drawing(style screen.Style, line string) screen.Span {
	return screen.Span{Style: style, Text: line, Rigid: true}
}

// diagram returns the diagram of the group.
func (g caseGroup) diagram(unfolded bool) diagram {
	first, inUse := g[0], g.byVersion()
	more := 0
	if !unfolded && len(inUse) > marksShown+1 {
		more = len(inUse) - marksShown
		inUse = inUse[:marksShown]
	}
	var marks []*constraint.Version
	for _, same := range inUse {
		marks = append(marks, same[0].inUse)
	}
	axis := newAxis(first.ranges, marks...)
	d := diagram{constraints: g.constraintRows(axis, unfolded)}
	for _, line := range axis.labels() {
		d.axis = append(d.axis, screen.Row{{}, {}, drawing(screen.Plain, line)})
	}
	left := screen.Row{
		{Text: "left"},
		{Style: screen.Bold, Text: first.Range},
		drawing(screen.Bold, axis.bar(first.intersection)),
	}
	if first.intersection.Empty() {
		left[1].Style = screen.Red
	}
	d.outcome = append(d.outcome, left)
	for _, same := range inUse {
		row := same[0].markRow(axis)
		if len(inUse) > 1 {
			row[3] = screen.Span{Style: screen.Dim, Text: "in " + same.shortRoots()}
		}
		d.outcome = append(d.outcome, row)
	}
	if more > 0 {
		d.outcome = append(d.outcome, screen.Cells("", fmt.Sprintf("and %d more", more)))
	}
	if first.Published != nil {
		d.outcome = append(d.outcome, first.Published.rows(first.ofEngine)...)
	}
	return d
}

// byVersion groups the cases by their version in use: those that are excluded first, and then from the oldest.
func (g caseGroup) byVersion() []caseGroup {
	groups := text.GroupBy(g, func(c *Case) string { return c.Version })
	version := func(same caseGroup) constraint.Version { return *cmp.Or(same[0].inUse, new(constraint.Version)) }
	slices.SortFunc(groups, func(x, y caseGroup) int {
		return cmp.Or(cmp.Compare(y.exclusionRank(), x.exclusionRank()), constraint.Compare(version(x), version(y)))
	})
	return groups
}

// drawnLine is a line of the configuration, with what it admits.
type drawnLine struct {
	report.Evidence
	admits constraint.Range
}

// constraintRows returns a row for each line of the configuration that has a requirement. Where the cases have
// different lines and the diagram is folded, lines with the same constraint share a row.
func (g caseGroup) constraintRows(axis axis, unfolded bool) (rows []screen.Row) {
	var lines []drawnLine
	seen := map[report.Location]bool{}
	for _, c := range g {
		for i, line := range c.Constraints {
			if !seen[line.Location] {
				seen[line.Location] = true
				lines = append(lines, drawnLine{line, c.ranges[i]})
			}
		}
	}
	groups := slices.Collect(slices.Chunk(lines, 1))
	if !unfolded && len(lines) > len(g[0].Constraints) {
		groups = text.GroupBy(lines, func(line drawnLine) string { return label(line.Evidence) })
	}
	for _, same := range groups {
		var remarks []string
		if via := same[0].Via; via != "" {
			remarks = append(remarks, "via "+via)
		}
		if len(same) > 1 {
			remarks = append(remarks, "and "+text.Count(len(same)-1, "more line"))
		}
		rows = append(rows, screen.Row{
			{Text: same[0].Location.String()},
			{Text: label(same[0].Evidence)},
			drawing(screen.Plain, axis.bar(same[0].admits)),
			{Style: screen.Dim, Text: strings.Join(remarks, ", ")},
		})
	}
	return rows
}

// markRow returns the row that marks the version in use on the axis, in red if the constraints exclude it.
func (c *Case) markRow(axis axis) screen.Row {
	label, absent := "locked", "no"
	if c.ofEngine {
		label, absent = "in use", "not known"
	}
	if c.inUse == nil {
		return screen.Cells(label, absent, "", "")
	}
	style := screen.Green
	if !c.Admitted {
		style = screen.Red
	}
	mark := drawing(style, axis.mark(*c.inUse, c.Admitted))
	return screen.Row{{Text: label}, {Style: style, Text: c.Version}, mark, {}}
}
