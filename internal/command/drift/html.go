package drift

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

var (
	//go:embed page.html
	pageBody string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// grid is the data for the page's template.
type grid struct {
	Headline     screen.Span
	Totals       string
	Warnings     []string
	Machines     []*Machine
	MachineTable []screen.Row
	Wide         bool // there are too many machines to write their names horizontally
	Rows         []gridRow
	Sections     []section
	MoreSections string
	Gaps         []string
}

// gridRow is one root in the grid, with its state on each machine and what opening the row shows.
type gridRow struct {
	Root
	Cells       []State
	Differences []detail
	Notes       []string
}

// detail is one difference, as an opened row shows it.
type detail struct {
	Difference
	Groups          []valueGroup
	Advice, Command string
}

// WriteHTML writes one page with a grid of roots by machines. Each row can be opened to show that root's details.
func (r *Report) WriteHTML(w io.Writer) error {
	body, err := template.New("drift").Funcs(template.FuncMap{
		"inert": render.Line,
		"join":  text.Join[string],
		"short": source.TrimPublicHost,
		"class": func(s screen.Span) string { return cssClasses[s.Style] },
	}).Parse(pageBody)
	if err != nil {
		return err
	}
	g := grid{
		Headline: r.headline(),
		Totals:   r.totals(),
		Warnings: r.Warnings,
		Machines: r.Machines,
		Wide:     len(r.Machines) > columnsShown,
		Rows:     r.gridRows(),
		Gaps:     r.folding().gaps(r.NotSeen),
	}
	g.MachineTable, _ = r.folding().machineTable(r.Machines, len(r.Machines))
	g.Sections, g.MoreSections = r.sections(false)
	page := render.WebPage{Title: "Drift: lockaudit", Style: pageStyle, Script: pageScript, Body: body}
	return render.HTML(w, page, g)
}

// cssClasses holds the class in page.css for each style of the terminal.
var cssClasses = map[screen.Style]string{
	screen.Red:    "bad",
	screen.Yellow: "doubt",
	screen.Green:  "good",
	screen.Dim:    "dim",
}

// gridRows returns a row for each root, and first those with the most differences.
func (r *Report) gridRows() []gridRow {
	rows := make([]gridRow, len(r.Roots))
	byPath := make(map[string]*gridRow, len(rows))
	for i, root := range r.Roots {
		rows[i] = gridRow{Root: root, Cells: root.states}
		byPath[root.Path] = &rows[i]
	}
	for _, d := range r.Differences {
		row := byPath[d.Root]
		groups := groupByValue(d, r.Machines)
		// The other groups are named in full, so the largest group's list can be cut short.
		if most := &groups[0]; !most.Odd {
			most.Machines = []string{text.Some(most.Machines, columnsShown)}
		}
		row.Differences = append(row.Differences, detail{d, groups, d.advice, d.command})
	}
	for _, m := range r.MissingHashes {
		note := fmt.Sprintf("The lock on %s has no h1 of %s %s for %s.",
			text.Join(m.Locks), source.TrimPublicHost(m.Subject), m.Version, m.Platform)
		byPath[m.Root].Notes = append(byPath[m.Root].Notes, note)
	}
	for _, alike := range text.GroupBy(r.NotSeen, func(n NotSeen) string { return n.Reason }) {
		machines := map[string][]string{}
		for _, n := range alike {
			for _, path := range n.Roots {
				machines[path] = append(machines[path], n.Machine)
			}
		}
		for path, names := range machines {
			byPath[path].Notes = append(byPath[path].Notes, "Not seen on "+text.Join(names)+": "+alike[0].Reason+".")
		}
	}
	slices.SortStableFunc(rows, func(a, b gridRow) int { return len(b.Differences) - len(a.Differences) })
	return rows
}
