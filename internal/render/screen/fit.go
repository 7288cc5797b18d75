package screen

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/render"
)

// column is the escaped cells of a table's column, one for each row.
type column []Span

func (c column) width() (widest int) {
	for _, cell := range c {
		widest = max(widest, widthOf(cell.Text))
	}
	return widest
}

// tableWidth returns the width of a table in which nothing is wrapped.
func tableWidth(columns []column) int {
	total := len(indent) - len(gap)
	for _, c := range columns {
		total += len(gap) + c.width()
	}
	return total
}

const (
	narrowest = 32 // no cell is wrapped to less
	shortCell = 24 // a cell of less is a heading, a version or a number, which means little outside its column
)

// leastWidth returns the width of the narrowest column in which a cell still reads well, with its words whole.
func leastWidth(cell string) int {
	least := narrowest
	for word := range words(cell) {
		least = max(least, widthOf(render.Line(word)))
	}
	return min(least, widthOf(cell))
}

// What a reader pays for a cell that does not fit its column.
const (
	lineCost   = 100     // for each further line
	edgeCost   = 250     // for a cell of the first or the last column that is set apart
	middleCost = 600     // for any other, which then is read out of its order
	shortCost  = 100_000 // for a short one
	rigidCost  = 10_000_000
)

// costs returns what a column costs at each width, up to its own or a limit.
func (c column) costs(limit, apartCost int) []int {
	costs := make([]int, min(c.width(), limit)+1)
	for _, cell := range c {
		full, least := widthOf(cell.Text), leastWidth(cell.Text)
		for width := range min(full, len(costs)) {
			switch {
			case cell.Rigid:
				costs[width] += rigidCost
			case width >= least:
				costs[width] += lineCost * full / width
			case full < shortCell:
				costs[width] += shortCost
			default:
				costs[width] += apartCost + lineCost*(full/limit)
			}
		}
	}
	return costs
}

// plan is the widths of a table's first columns, and what they cost.
type plan struct {
	widths []int
	cost   int
}

// fit returns the widths of the columns that cost the least within the width of a page. A column of width 0 has all its
// cells set apart.
func fit(columns []column, page int) (widths []int) {
	if tableWidth(columns) <= page {
		for _, c := range columns {
			widths = append(widths, c.width())
		}
		return widths
	}
	room := page - len(indent)
	best := make([]plan, room+1) // within each amount of room
	for i, c := range columns {
		apartCost, before := middleCost, len(gap)
		if i == 0 || i == len(columns)-1 {
			apartCost = edgeCost
		}
		if i == 0 {
			before = 0
		}
		best = extend(best, c.costs(room, apartCost), before)
	}
	return best[room].widths
}

// extend returns the best plans with one more column, given its costs and the room that it needs before it.
func extend(best []plan, costs []int, before int) []plan {
	next := make([]plan, len(best))
	for room := range best {
		width, rest := 0, best[room]
		for w := 1; w < len(costs) && before+w <= room; w++ {
			if other := best[room-before-w]; other.cost+costs[w] < rest.cost+costs[width] {
				width, rest = w, other
			}
		}
		next[room] = plan{append(slices.Clip(rest.widths), width), rest.cost + costs[width]}
	}
	return next
}
