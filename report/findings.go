package report

import (
	"io"

	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// WriteFindings writes the first part of [Report.WriteTable] alone.
func (r *Report) WriteFindings(w io.Writer, opts TableOptions) error {
	t := &table{Report: r, TableOptions: opts, page: &screen.Page{Color: opts.Color}}
	t.findings()
	return t.page.Flush(w)
}
