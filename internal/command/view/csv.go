package view

import (
	"encoding/csv"
	"io"
	"regexp"

	"github.com/lockaudit/lockaudit/internal/render"
)

// WriteCSV writes one row for each use of a version by a root.
func (inv *Inventory) WriteCSV(w io.Writer) error {
	rows := [][]string{{"kind", "name", "version", "basis", "root"}}
	for _, k := range inv.kinds() {
		for _, d := range k.dependencies {
			for _, v := range d.Versions {
				for _, root := range v.Roots {
					rows = append(rows, []string{k.name, cell(d.Name), cell(v.Version), string(v.Basis), cell(root)})
				}
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// formula matches the start of a cell that a spreadsheet would run.
// In many locales a spreadsheet starts a new cell at a semicolon, and in some it also takes full-width signs for
// formulas.
var formula = regexp.MustCompile(`(^|;)([\s\p{Z}"]*[-+=@－＋＝＠])`)

// cell puts an apostrophe before whatever a spreadsheet would run.
func cell(value string) string { return formula.ReplaceAllString(render.Line(value), "$1'$2") }
