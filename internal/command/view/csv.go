package view

import (
	"encoding/csv"
	"io"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/render"
)

// WriteCSV writes one row for each use of a version by a root.
func (inv *Inventory) WriteCSV(w io.Writer) error {
	rows := [][]string{{"kind", "name", "version", "basis", "root"}}
	for _, s := range inv.sections() {
		for _, d := range s.dependencies {
			for _, v := range d.Versions {
				for _, root := range v.Roots {
					row := []string{
						string(s.kind), csvCell(d.Name), csvCell(v.Version), string(v.Basis), csvCell(root),
					}
					rows = append(rows, row)
				}
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// formula matches the start of a cell that a spreadsheet would run. In many locales a spreadsheet starts a new cell at
// a semicolon, and in some it also takes full-width signs for formulas.
var formula = lazyregexp.New(`(^|;)([\s\p{Z}"]*[-+=@－＋＝＠])`)

// csvCell puts an apostrophe before whatever a spreadsheet would run.
func csvCell(value string) string { return formula.ReplaceAllString(render.Line(value), "$1'$2") }
