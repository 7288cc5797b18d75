package drift

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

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
	Verdict      screen.Span
	Tally        string
	Warnings     []string
	Machines     []*Machine
	MachineTable []screen.Row
	Wide         bool // there are too many machines to write their names horizontally
	Rows         []gridRow
	Sections     []section
	MoreSections string
	Gaps         []string
}

type gridRow struct {
	Root
	Cells       []State
	Differences []detail
	Notes       []string
}

type detail struct {
	Difference
	Camps           []camp
	Advice, Command string
}

// WriteHTML writes one page with a grid of roots by machines. Each row can be opened to show that root's details.
func (r *Report) WriteHTML(w io.Writer) error {
	body, err := template.New("drift").Funcs(template.FuncMap{
		"inert": render.Line, "join": text.Join[string], "short": shortName,
		"tone": func(s screen.Span) string { return tones[s.Style] },
	}).Parse(pageBody)
	if err != nil {
		return err
	}
	g := grid{
		Verdict:  r.verdict(),
		Tally:    r.tally(),
		Warnings: r.Warnings,
		Machines: r.Machines,
		Rows:     r.gridRows(),
		Gaps:     r.folding().gaps(r.NotSeen),
	}
	g.Wide = len(r.Machines) > columnsShown
	g.MachineTable, _ = r.folding().machineTable(r.Machines, len(r.Machines))
	g.Sections, g.MoreSections = r.sections()
	return render.HTML(w, render.WebPage{Title: "Drift: lockaudit", Style: pageStyle, Script: pageScript, Body: body},
		g)
}

var tones = map[screen.Style]string{screen.Red: "bad", screen.Yellow: "doubt", screen.Green: "good", screen.Dim: "dim"}

// gridRows puts the roots with drift first, and among those the ones with the most differences.
func (r *Report) gridRows() []gridRow {
	rows := make([]gridRow, len(r.Roots))
	byPath := make(map[string]*gridRow, len(rows))
	for i, root := range r.Roots {
		rows[i] = gridRow{Root: root, Cells: root.states}
		byPath[root.Path] = &rows[i]
	}
	for _, d := range r.Differences {
		row := byPath[d.Root]
		camps := campsOf(d, r.Machines)
		// The other camps are named in full, so the largest camp's list can be cut short.
		if most := &camps[0]; !most.Odd {
			most.Machines = []string{text.Some(most.Machines, columnsShown)}
		}
		row.Differences = append(row.Differences, detail{d, camps, d.advice, d.command})
	}
	for _, m := range r.MissingHashes {
		row := byPath[m.Root]
		row.Notes = append(row.Notes, "The lock on "+text.Join(m.Locks)+" has no h1 of "+shortName(m.Subject)+" "+
			m.Version+" for "+m.Platform+".")
	}
	for _, alike := range screen.GroupBy(r.NotSeen, func(n NotSeen) string { return n.Reason }) {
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
