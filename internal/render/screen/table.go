package screen

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twcache"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
)

const (
	indent = "  "  // of a table
	gap    = "   " // between two columns
)

// Table adds rows as indented columns, with their commits shortened and without any column that is empty.
//
// A table that is too wide gets narrower columns. A cell then wraps within its column, or, if that would break a path
// or leave only scraps, is set apart on a line of its own.
func (p *Page) Table(rows []Row) {
	columns := p.columnsOf(rows)
	widths := fit(columns, p.width())
	laid := make([]laidRow, len(rows))
	var grid [][]string
	for r := range rows {
		laid[r] = p.layOut(columns, widths, r)
		if laid[r].height > 0 {
			grid = append(grid, laid[r].cells)
		}
	}
	lines, err := align(grid)
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return
	}
	for _, row := range laid {
		p.setApart(row.above)
		for _, line := range lines[:row.height] {
			p.out.WriteString(strings.TrimRight(line, " ") + "\n")
		}
		p.setApart(row.below)
		lines = lines[row.height:]
	}
}

// Spare returns how many columns a table leaves free with each row on one line. It is negative if there are too few.
// With it, a command can choose another arrangement for a table that would read badly if wrapped.
func Spare(rows []Row) int { return Width - tableWidth(new(Page).columnsOf(rows)) }

// columnsOf returns the columns that have some text, with their cells as they are shown.
func (p *Page) columnsOf(rows []Row) (columns []column) {
	var texts []string
	for r, row := range rows {
		for i, cell := range row {
			if i == len(columns) {
				columns = append(columns, make(column, len(rows)))
			}
			cell.Text = render.Line(cell.Text)
			columns[i][r] = cell
			if !p.Verbatim {
				texts = append(texts, cell.Text)
			}
		}
	}
	shorten := text.CommitShortener(text.ShortCommit, texts...)
	for _, c := range columns {
		for r := range c {
			c[r].Text = strings.TrimRight(shorten(c[r].Text), " ")
		}
	}
	return slices.DeleteFunc(columns, func(c column) bool { return c.width() == 0 })
}

// laidRow is a row whose cells have their places.
type laidRow struct {
	cells        []string // those in the columns, painted and with their line breaks
	height       int      // the lines of the tallest of them
	above, below []Span   // those that are set apart, with their indentation
}

// layOut fits one row into the widths of the columns.
func (p *Page) layOut(columns []column, widths []int, r int) (row laidRow) {
	for i, c := range columns {
		var lines []string
		switch cell := c[r]; {
		case cell.Text == "":
		case widthOf(cell.Text) <= widths[i]:
			lines = []string{p.paint(cell.Style, cell.Text)}
		case leastWidth(cell.Text) <= widths[i]:
			lines = p.wrapCell(cell, widths[i])
		case i == 0:
			row.above = append(row.above, Span{Style: cell.Style, Text: indent + cell.Text})
		case row.height == 0:
			row.above = append(row.above, Span{Style: cell.Style, Text: indent + gap + cell.Text})
		default:
			row.below = append(row.below, Span{Style: cell.Style, Text: indent + gap + cell.Text})
		}
		if widths[i] > 0 || i == 0 { // even an empty first column indents the rest of its row
			row.cells = append(row.cells, strings.Join(lines, "\n"))
			row.height = max(row.height, len(lines))
		}
	}
	return row
}

// wrapCell returns the painted lines of a cell.
func (p *Page) wrapCell(cell Span, width int) (lines []string) {
	f := newFlow(width, "")
	f.add(cell, splitters)
	for _, line := range f.lines {
		lines = append(lines, p.paint(cell.Style, line[len(line)-1].Text))
	}
	return lines
}

// setApart gives each cell the whole width of the page.
func (p *Page) setApart(cells []Span) {
	for _, cell := range cells {
		p.Wrap(indent+gap, cell)
	}
}

// align returns the indented lines of a grid, with its cells below each other.
func align(grid [][]string) ([]string, error) {
	switch {
	case len(grid) == 0:
		return nil, nil
	case len(grid) == 1 && len(grid[0]) == 1 && !strings.Contains(grid[0][0], "\n"):
		return []string{indent + grid[0][0]}, nil // most findings have one place, with nothing to align
	}
	w := writers.Get().(*writer)
	defer writers.Put(w)
	w.table.Reset()
	w.out.Reset()
	err := cmp.Or(w.table.Bulk(grid), w.table.Render())
	return strings.Split(w.out.String(), "\n"), err
}

// writer is a tablewriter with what it has drawn.
type writer struct {
	table *tablewriter.Table
	out   strings.Builder
}

// writers are reused, since making one costs more than drawing a finding.
var writers = sync.Pool{New: func() any {
	w := new(writer)
	w.table = tablewriter.NewTable(&w.out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Symbols:  tw.NewSymbols(tw.StyleNone),
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Left: indent, Right: gap[len(indent):], Overwrite: true}),
		tablewriter.WithRowAlignment(tw.AlignLeft),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		// Each Reset makes this cache anew, and cells that are strings do not use it.
		tablewriter.WithStringerCacheCustom(twcache.NewLRU[reflect.Type, reflect.Value](1)),
	)
	w.table.Logger().Suspend() // a logger that is only disabled still formats a dozen messages for each cell
	return w
}}
