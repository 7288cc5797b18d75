package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// TableOptions chooses how much a person sees. Whatever is folded away is counted.
type TableOptions struct {
	Color bool
	From  Severity // the least that is shown; empty for warnings

	// Each of these shows a part in full, and leaves out the others.
	Rules      []string
	Gaps       bool
	Suppressed bool
	All        bool
}

// WriteTable writes the findings, a table of the roots that need attention, a summary, and the command to run next.
// It folds as much as it must to fit a screen.
func (r *Report) WriteTable(w io.Writer, opts TableOptions) error {
	return r.fit(opts, (*table).draw).Flush(w)
}

// WriteFindings writes the first part of [Report.WriteTable] alone.
func (r *Report) WriteFindings(w io.Writer, opts TableOptions) error {
	return r.fit(opts, (*table).findings).Flush(w)
}

// fit draws with the widest room that fits its screen.
func (r *Report) fit(opts TableOptions, draw func(*table)) (page *screen.Page) {
	for _, room := range rooms {
		t := r.table(opts)
		t.room, t.terse, page = room, !t.inFull(), t.page
		draw(t)
		if t.inFull() || strings.Count(page.String(), "\n") <= room.screen {
			break
		}
	}
	return page
}

// table is a report as far as it is shown. The other formats fold and word things through it.
type table struct {
	*Report
	TableOptions
	page *screen.Page
	room room

	terse  bool // a finding says each folder once, and leaves out the engine's commands where lockaudit has one
	hinted bool // a finding has said where those commands are
}

func (r *Report) table(opts TableOptions) *table {
	opts.From = cmp.Or(opts.From, Warning)
	return &table{Report: r, TableOptions: opts, page: &screen.Page{Color: opts.Color}, room: rooms[0]}
}

func (t *table) draw() {
	t.findings()
	if t.All || t.TableOptions.Suppressed {
		for _, f := range t.Report.Suppressed {
			t.finding(f)
		}
	}
	if t.All || !t.inFull() {
		t.refusals()
		t.changes()
		t.roots()
		t.libraries()
	}
	if t.All || t.Gaps {
		t.allGaps()
	} else if !t.inFull() {
		t.someGaps()
	}
	t.page.Break()
	t.page.Line(screen.Span{Style: screen.Bold, Text: t.summary()})
	if next := t.Next; next != nil && (next.Severity == Error || !t.errorsOnly()) {
		t.page.Next(next.Command, next.Purpose)
	}
}

func (o TableOptions) inFull() bool {
	return o.All || o.Gaps || o.Suppressed || len(o.Rules) > 0
}

// errorsOnly reports whether the reader wants to hear of no root that is free of errors.
func (o TableOptions) errorsOnly() bool { return o.From == Error && !o.inFull() }

func (o TableOptions) shows(f Finding) bool {
	if o.inFull() {
		return o.All || slices.Contains(o.Rules, f.Rule)
	}
	return f.Severity.Compare(o.From) >= 0
}

func (t *table) shown() []Finding {
	return slices.DeleteFunc(slices.Clone(t.Findings), func(f Finding) bool { return !t.shows(f) })
}

func (t *table) findings() {
	for _, group := range t.folds() {
		for _, f := range group.open {
			t.finding(f)
		}
		if len(group.folded) > 0 {
			t.heading(group.folded[0], group.rest())
		}
	}
}
