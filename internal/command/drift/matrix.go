package drift

import (
	"fmt"
	"slices"
	"strings"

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
}

// table lays out the differences of one cause. Roots in which every machine has the same values share a row.
func (x matrix) table(ds []Difference) (table []screen.Row, more string) {
	header, valueRows := screen.Cells(labels(x.machines)...), x.byMachine
	if len(x.machines) > columnsShown {
		header, valueRows = screen.Cells("VALUE", "ON"), x.byValue
	}
	table = []screen.Row{append(describe(ds[0], "ROOT", "WHAT", "CALLED AT"), header...)}
	rows := screen.GroupBy(ds, x.pattern)
	shown := x.fold.limit(len(rows), rowsShown)
	for _, row := range rows[:shown] {
		d := row[0]
		for _, roots := range x.fold.rootCells(rootsOf(row)) {
			lead := describe(d, roots, shortName(d.Subject), d.Location.String())
			for _, values := range valueRows(d) {
				table = append(table, slices.Concat(lead, values))
				lead = make(screen.Row, len(lead))
			}
		}
	}
	return table, moreRows(len(rows)-shown, rootsOf(slices.Concat(rows[shown:]...)))
}

// describe returns the leading cells of a row, and leaves out those that do not apply to the kind of difference.
func describe(d Difference, root, subject, location string) screen.Row {
	switch d.Kind {
	case RootMissing:
		return screen.Cells(root)
	case ModuleVersion, ModuleContent:
		return screen.Cells(root, subject, location)
	default:
		return screen.Cells(root, subject)
	}
}

// String returns FILE:LINE, or nothing for a line outside the repository.
func (l Location) String() string {
	if l.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}

// pattern returns all that a row shows besides its roots, as a key for merging equal rows.
func (x matrix) pattern(d Difference) string {
	parts := slices.Clone(d.Odd)
	if d.Kind != RootMissing {
		parts = append(parts, d.Subject, d.Location.String())
	}
	for _, m := range x.machines {
		parts = append(parts, d.Values[m.Label])
	}
	return strings.Join(parts, "\x00")
}

func (x matrix) byMachine(d Difference) []screen.Row {
	row := make(screen.Row, len(x.machines))
	for i, m := range x.machines {
		row[i] = screen.Span{Style: screen.Dim, Text: "-"}
		if value, compared := d.Values[m.Label]; compared {
			row[i] = camp{Value: abridge(value), Odd: slices.Contains(d.Odd, m.Label)}.span()
		}
	}
	return []screen.Row{row}
}

func (x matrix) byValue(d Difference) []screen.Row {
	camps := campsOf(d, x.machines)
	shown := x.fold.limit(len(camps), valuesShown)
	var rows []screen.Row
	for _, c := range camps[:shown] {
		names := x.fold.some(c.Machines, fewNames)
		if len(d.Odd) > 0 && !c.Odd && len(c.Machines) > fewNames && !x.fold.unfolded {
			names = text.Count(len(c.Machines), "machine") // the majority's names would distract from the odd machines
		}
		rows = append(rows, screen.Row{c.span(), {Text: names}})
	}
	if rest := len(camps) - shown; rest > 0 {
		rows = append(rows, screen.Cells("...", text.Count(rest, "more value")))
	}
	return rows
}

// camp is a group of machines that have the same value.
type camp struct {
	Value    string
	Odd      bool
	Machines []string
}

func (c camp) span() screen.Span {
	if c.Odd {
		return screen.Span{Style: screen.Red, Text: c.Value + oddMark}
	}
	return screen.Span{Text: c.Value}
}

// campsOf groups the machines by their value in a difference, the largest group first.
func campsOf(d Difference, machines []*Machine) []camp {
	type stance struct {
		value string
		odd   bool
	}
	isOdd := make(map[string]bool, len(d.Odd))
	for _, label := range d.Odd {
		isOdd[label] = true
	}
	var camps []camp
	for _, names := range screen.GroupBy(labels(machines), func(label string) stance {
		return stance{d.Values[label], isOdd[label]}
	}) {
		if value, compared := d.Values[names[0]]; compared {
			camps = append(camps, camp{abridge(value), isOdd[names[0]], names})
		}
	}
	slices.SortStableFunc(camps, func(a, b camp) int { return len(b.Machines) - len(a.Machines) })
	return camps
}
