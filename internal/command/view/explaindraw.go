package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// Draw writes the explanation for a person.
func (e *Explanation) Draw(page *screen.Page) {
	page.Wrap("  ", screen.Span{Style: screen.Bold, Text: fmt.Sprintf("%q", e.Constraint)})
	e.drawTable(page)
	page.Break()
	if slices.ContainsFunc(e.meanings, func(m *Meaning) bool { return m.Range != e.meanings[0].Range }) {
		page.Linef("The dialects differ: providers are read by one library, modules and required_version by another.")
	}
	e.drawRemarks(page)
	if e.Published != nil {
		e.Published.draw(page)
	}
}

// drawTable gives each tried version a column. If they are too many for that, each gets a row in a second table.
func (e *Explanation) drawTable(page *screen.Page) {
	ranges := []screen.Row{screen.Cells("AS", "ADMITS")}
	wide := []screen.Row{slices.Concat(ranges[0], screen.Cells(e.tried...))}
	for _, m := range e.meanings {
		ranges = append(ranges, m.row())
		wide = append(wide, slices.Concat(m.row(), m.answers(e.tried)))
	}
	if len(e.tried) == 0 || screen.Spare(wide) >= 0 {
		page.Table(wide)
		return
	}
	tall := []screen.Row{screen.Cells("VERSION")}
	for _, version := range e.tried {
		tall = append(tall, screen.Cells(version))
	}
	for _, m := range e.meanings {
		for i, answer := range m.answers(e.tried) {
			tall[i+1] = append(tall[i+1], answer)
		}
		if m.Valid {
			tall[0] = append(tall[0], screen.Span{Text: strings.ToUpper(string(m.place))})
		}
	}
	page.Table(ranges)
	page.Break()
	page.Table(tall)
}

// row returns the place and its range.
func (m *Meaning) row() screen.Row {
	row := screen.Cells(string(m.place), m.Range)
	if m.admitsNothing() {
		row[1].Style = screen.Red
	}
	if !m.Valid {
		row[1].Text = "(invalid)"
	}
	return row
}

// answers returns yes or no for each version, or nothing if the constraint is invalid.
func (m *Meaning) answers(tried []string) (row screen.Row) {
	if !m.Valid {
		return nil
	}
	for _, version := range tried {
		if slices.Contains(m.Admits, version) {
			row = append(row, screen.Span{Style: screen.Green, Text: "yes"})
		} else {
			row = append(row, screen.Span{Style: screen.Dim, Text: "no"})
		}
	}
	return row
}

// drawRemarks gives each error or trap once. It names the places only if the remark does not apply to all of them.
func (e *Explanation) drawRemarks(page *screen.Page) {
	type remark struct {
		label, message, instead string
	}
	var order []remark
	places := map[remark][]Place{}
	add := func(r remark, place Place) {
		if places[r] == nil {
			order = append(order, r)
		}
		places[r] = slices.Compact(append(places[r], place))
	}
	for _, m := range e.meanings {
		if !m.Valid {
			add(remark{"invalid", m.Error, m.Instead}, m.place)
		}
		for _, trap := range m.Traps {
			add(remark{"trap", trap.Message, trap.Instead}, m.place)
		}
	}
	for _, r := range order {
		label := r.label
		if len(places[r]) < len(e.meanings) {
			label += " (" + text.Join(places[r]) + ")"
		}
		page.Line(screen.Span{Style: screen.Yellow, Text: label}, screen.Span{Text: ": " + r.message})
		if r.instead != "" {
			page.Linef("  perhaps: %q", r.instead)
		}
	}
}
