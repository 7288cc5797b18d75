package view

import (
	"bytes"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

const margin = 2 // the columns before the first tick, where a range with no lower bound starts

// axis is a line of versions to draw ranges on. Its ticks are the versions that matter, evenly spaced and not to scale.
type axis struct {
	ticks []constraint.Version
	step  int
}

// newAxis returns an axis with a tick for each bound of the ranges and each marked version, and room for their labels.
func newAxis(ranges []constraint.Range, marked ...*constraint.Version) axis {
	a := axis{ticks: constraint.AxisTicks(ranges, marked...)}
	for _, tick := range a.ticks {
		a.step = max(a.step, len(tick.String())+2)
	}
	return a
}

// column returns the column of a version, which must be one of the ticks.
func (a axis) column(v constraint.Version) int { return margin + a.step*slices.Index(a.ticks, v) }

// labels returns the line that names each tick at its column.
func (a axis) labels() string {
	var line strings.Builder
	for _, tick := range a.ticks {
		line.WriteString(strings.Repeat(" ", a.column(tick)-line.Len()) + tick.String())
	}
	return line.String()
}

// mark returns a line with a ^ in the column of a version.
func (a axis) mark(v constraint.Version) string { return strings.Repeat(" ", a.column(v)) + "^" }

// bar draws a range whose bounds are among the ticks.
func (a axis) bar(r constraint.Range) string {
	if len(a.ticks) == 0 {
		return ""
	}
	cells := bytes.Repeat([]byte{' '}, margin+a.step*len(a.ticks)-2)
	if r.HasRelease() {
		a.drawInterval(cells, r)
	}
	for _, v := range r.Named() {
		cells[a.column(v)] = '|'
	}
	return string(bytes.TrimRight(cells, " "))
}

// drawInterval draws a range from its lower to its upper bound into cells, with an x at each tick that it excludes.
func (a axis) drawInterval(cells []byte, r constraint.Range) {
	from, opening := a.end(r.Floor(), 0, "<[(")
	to, closing := a.end(r.Ceiling(), len(cells)-1, ">])")
	for i := from; i <= to; i++ {
		cells[i] = '='
	}
	cells[from], cells[to] = opening, closing
	if from == to {
		cells[from] = '|'
	}
	for _, hole := range r.Excluded() {
		if slices.Contains(a.ticks, hole) {
			cells[a.column(hole)] = 'x'
		}
	}
}

// end returns the column and the sign for one end of a bar.
// signs holds three characters: for no bound, for an included bound and for an excluded bound.
func (a axis) end(bound *constraint.Bound, edge int, signs string) (int, byte) {
	switch {
	case bound == nil:
		return edge, signs[0]
	case bound.Included:
		return a.column(bound.At), signs[1]
	}
	return a.column(bound.At), signs[2]
}
