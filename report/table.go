package report

import (
	"io"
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
	return drawToFit(newView(r, opts), table.drawAll).Flush(w)
}

// WriteFindings writes the first part of [Report.WriteTable] alone.
func (r *Report) WriteFindings(w io.Writer, opts TableOptions) error {
	return drawToFit(newView(r, opts), table.drawFindings).Flush(w)
}

// drawToFit draws a view under ever tighter limits, and returns the first page that is short enough.
func drawToFit(v view, draw func(table)) (page *screen.Page) {
	for _, limits := range allLimits {
		v.limits = limits
		page = &screen.Page{Color: v.opts.Color}
		draw(table{v, page})
		if v.opts.inFull() || strings.Count(page.String(), "\n") <= limits.screen {
			break
		}
	}
	return page
}

// table draws a view on a page.
type table struct {
	view
	page *screen.Page
}

func (t table) drawAll() {
	t.drawFindings()
	t.drawSuppressed()
	if t.opts.All || !t.opts.inFull() {
		t.drawRefusals()
		t.drawChanges()
		t.drawRoots()
		t.drawLibraries()
	}
	if t.opts.All || t.opts.Gaps {
		t.drawAllGaps()
	} else if !t.opts.inFull() {
		t.drawGapExamples()
	}
	t.page.Break()
	t.page.Prose(screen.Span{Style: screen.Bold, Text: t.summary()})
	if next := t.report.Next; next != nil && (next.Severity == Error || !t.opts.errorsOnly()) {
		t.page.Next(next.Command, next.Purpose)
	}
}

func (t table) drawFindings() {
	p := t.findingPrinter()
	for _, group := range t.folds() {
		for _, f := range group.open {
			p.print(f)
		}
		if len(group.folded) > 0 {
			p.printHeading(group.folded[0], group.rest())
		}
	}
}

func (t table) drawSuppressed() {
	p := t.findingPrinter()
	for _, f := range t.suppressed() {
		p.print(f)
	}
}

func (t table) findingPrinter() *findingPrinter {
	return &findingPrinter{page: t.page, opts: t.opts, relatedLines: t.limits.lines, terse: !t.opts.inFull()}
}
