package view

import (
	"bytes"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

const (
	margin    = 2  // the columns before the first tick, where a range with no lower bound starts
	axisWidth = 68 // at most, which leaves room for a label and a constraint before it
	leastStep = 2

	excludedMark = "^ excluded"
)

// axis is a line of versions to draw ranges on. Its ticks are the versions that matter, evenly spaced and not to scale.
type axis struct {
	ticks []constraint.Version
	step  int
}

// newAxis returns an axis with a tick for each bound of the ranges and each marked version, and room for their labels
// if that fits. With more ticks than can be told apart it has none, and then draws nothing.
func newAxis(ranges []constraint.Range, marked ...*constraint.Version) axis {
	a := axis{ticks: constraint.AxisTicks(ranges, marked...)}
	longest := 0
	for _, tick := range a.ticks {
		longest = max(longest, len(tick.String()))
	}
	room := axisWidth - margin - max(longest, len(excludedMark))
	a.step = min(longest+2, room/max(len(a.ticks)-1, 1))
	if a.step < leastStep {
		return axis{}
	}
	return a
}

// column returns the column of a version, which must be one of the ticks.
func (a axis) column(v constraint.Version) int { return margin + a.step*slices.Index(a.ticks, v) }

// labels returns the lines that name each tick at its column. A label that would touch another goes on a further line.
func (a axis) labels() (lines []string) {
	for _, tick := range a.ticks {
		at := a.column(tick)
		i := slices.IndexFunc(lines, func(line string) bool { return len(line) < at })
		if i < 0 {
			i, lines = len(lines), append(lines, "")
		}
		lines[i] += strings.Repeat(" ", at-len(lines[i])) + tick.String()
	}
	return lines
}

// mark returns a line that points at a version.
func (a axis) mark(v constraint.Version, admitted bool) string {
	mark := excludedMark
	if admitted {
		mark = "^"
	}
	if len(a.ticks) == 0 {
		return strings.TrimLeft(mark, "^ ")
	}
	return strings.Repeat(" ", a.column(v)) + mark
}

// bar draws a range whose bounds are among the ticks.
func (a axis) bar(r constraint.Range) string {
	if len(a.ticks) == 0 {
		return ""
	}
	cells := bytes.Repeat([]byte{' '}, margin+a.step*(len(a.ticks)-1)+max(a.step-2, leastStep))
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
