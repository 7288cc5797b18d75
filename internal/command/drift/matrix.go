package drift

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

const (
	// With more machines than this, the table has a row for each value and not a column for each machine.
	columnsShown = 5
	valuesShown  = 4
	oddMark      = " *"
)

// matrix lays out what each machine has, for the differences that have one cause.
type matrix struct {
	machines []*Machine
	fold     folding
	onScreen bool
}

// table lays out the differences of one cause. Roots in which every machine has the same values share a row.
func (x matrix) table(ds []Difference) (table []screen.Row, more string) {
	if len(x.machines) <= columnsShown {
		table, more = x.tableWith(ds, screen.Cells(labels(x.machines)...), x.byMachine)
		if !x.onScreen || !x.isCrowded(table) {
			return table, more
		}
	}
	return x.tableWith(ds, screen.Cells("VALUE", "ON"), x.byValue)
}

// isCrowded reports whether a table is too wide for the screen, with more than half of that taken by its machines.
func (x matrix) isCrowded(table []screen.Row) bool {
	var values []screen.Row
	for _, row := range table {
		values = append(values, row[len(row)-len(x.machines):])
	}
	return screen.Spare(table) < 0 && screen.Spare(values) < screen.Width/2
}

// tableWith is [matrix.table] for one arrangement of the values.
func (x matrix) tableWith(
	ds []Difference, header screen.Row, valueRows func(Difference) []screen.Row,
) (table []screen.Row, more string) {
	table = []screen.Row{append(leadingCells(ds[0], "ROOT", "WHAT", "CALLED AT"), header...)}
	rows := text.GroupBy(ds, x.rowKey)
	shown := x.fold.limit(len(rows), rowsShown)
	for _, row := range rows[:shown] {
		d := row[0]
		for _, roots := range x.fold.rootCells(rootsOf(row)) {
			lead := leadingCells(d, roots, source.TrimPublicHost(d.Subject), d.Location.String())
			for _, values := range valueRows(d) {
				table = append(table, slices.Concat(lead, values))
				lead = make(screen.Row, len(lead))
			}
		}
	}
	return table, moreRows(len(rows)-shown, rootsOf(slices.Concat(rows[shown:]...)))
}

// leadingCells returns the leading cells of a row, and leaves out those that do not apply to the kind of difference.
func leadingCells(d Difference, root, subject, location string) screen.Row {
	switch d.Kind {
	case RootMissing:
		return screen.Cells(root)
	case ModuleVersion, ModuleContent:
		return screen.Cells(root, subject, location)
	default:
		return screen.Cells(root, subject)
	}
}

// rowKey returns all that a row shows besides its roots, as a key for merging equal rows.
func (x matrix) rowKey(d Difference) string {
	parts := slices.Clone(d.Odd)
	if d.Kind != RootMissing {
		parts = append(parts, d.Subject, d.Location.String())
	}
	for _, m := range x.machines {
		parts = append(parts, d.Values[m.Label])
	}
	return strings.Join(parts, "\x00")
}

// byMachine returns a single row, with each machine's value in that machine's column.
func (x matrix) byMachine(d Difference) []screen.Row {
	row := make(screen.Row, len(x.machines))
	for i, m := range x.machines {
		row[i] = screen.Span{Style: screen.Dim, Text: "-"}
		if value, compared := d.Values[m.Label]; compared {
			row[i] = valueGroup{Value: abridge(value), Odd: slices.Contains(d.Odd, m.Label)}.span()
		}
	}
	return []screen.Row{row}
}

// byValue returns a row for each value, with the machines that have it. It serves where there are too many machines for
// a column each.
func (x matrix) byValue(d Difference) []screen.Row {
	groups := groupByValue(d, x.machines)
	shown := x.fold.limit(len(groups), valuesShown)
	var rows []screen.Row
	for _, g := range groups[:shown] {
		names := x.fold.some(g.Machines, fewNames)
		if len(d.Odd) > 0 && !g.Odd && len(g.Machines) > fewNames && !x.fold.unfolded {
			names = text.Count(len(g.Machines), "machine") // the majority's names would distract from the odd machines
		}
		rows = append(rows, screen.Row{g.span(), {Text: names}})
	}
	if rest := len(groups) - shown; rest > 0 {
		rows = append(rows, screen.Cells("...", text.Count(rest, "more value")))
	}
	return rows
}

// valueGroup is a group of machines that have the same value.
type valueGroup struct {
	Value    string
	Odd      bool
	Machines []string
}

// span returns the group's value as a cell, which is red and marked if its machines are the odd ones.
func (g valueGroup) span() screen.Span {
	if g.Odd {
		return screen.Span{Style: screen.Red, Text: g.Value + oddMark}
	}
	return screen.Span{Text: g.Value}
}

// groupByValue groups the machines by their value in a difference, the largest group first.
func groupByValue(d Difference, machines []*Machine) []valueGroup {
	type key struct {
		value string
		odd   bool
	}
	isOdd := make(map[string]bool, len(d.Odd))
	for _, label := range d.Odd {
		isOdd[label] = true
	}
	keyOf := func(label string) key { return key{d.Values[label], isOdd[label]} }
	var groups []valueGroup
	for _, names := range text.GroupBy(labels(machines), keyOf) {
		if value, compared := d.Values[names[0]]; compared {
			groups = append(groups, valueGroup{abridge(value), isOdd[names[0]], names})
		}
	}
	slices.SortStableFunc(groups, func(a, b valueGroup) int { return len(b.Machines) - len(a.Machines) })
	return groups
}
