package view

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// Draw prints each graph as a tree. A module that was shown already is marked, and not repeated.
func (t *Tree) Draw(page *screen.Page) {
	shorten := text.CommitShortener(text.ShortCommit, t.sources()...)
	for _, g := range t.Graphs {
		page.Break()
		title := screen.Row{{Style: screen.Bold, Text: g.Path}}
		if g.Library {
			title = append(title, screen.Span{Style: screen.Dim, Text: "  (library)"})
		}
		page.Wrap("  ", title...)
		if g.unread != "" {
			page.Linef("  not checked: %s", g.unread)
			continue
		}
		d := treeDrawing{Graph: g, page: page, shorten: shorten, shown: map[int]bool{0: true}}
		d.drawModule(0, "")
		for len(d.deferred) > 0 {
			next := d.deferred[0]
			d.deferred = d.deferred[1:]
			page.Break()
			page.Wrap("  ", screen.Span{Style: screen.Bold, Text: g.Modules[next].Path},
				screen.Span{Style: screen.Dim, Text: "  (continued)"})
			d.drawModule(next, "")
		}
	}
}

// sources returns the source of every call that is on a commit.
func (t *Tree) sources() (sources []string) {
	for _, g := range t.Graphs {
		for _, m := range g.Modules {
			for _, call := range m.Calls {
				if call.Pin == source.Commit {
					sources = append(sources, call.Source)
				}
			}
		}
	}
	return sources
}

// deepestIndent is where a tree breaks off, to go on from the left again.
const deepestIndent = screen.Width / 2

// treeDrawing is the state of drawing one graph. It names modules by their indexes.
type treeDrawing struct {
	Graph
	page     *screen.Page
	shorten  func(source string) string
	shown    map[int]bool
	deferred []int // those that lie too deep to be drawn in their place
}

// stem returns what stands before the lines between a module's call and its own calls.
func (m Module) stem() string {
	if len(m.Calls) == 0 {
		return "  "
	}
	return "│ "
}

// drawModule draws the requirements and calls of a module, and below each call the module that it calls.
func (d *treeDrawing) drawModule(index int, indent string) {
	m := d.Modules[index]
	stem := indent + m.stem()
	if len(m.needs) > 0 {
		line := screen.Row{{Text: stem}, {Style: screen.Dim, Text: "needs"}}
		for need := range strings.SplitAfterSeq(" "+strings.Join(m.needs, "; "), ";") {
			line = append(line, screen.Span{Style: screen.Dim, Text: need})
		}
		d.page.Wrap(stem+"      ", line...)
	}
	if m.HasErrors {
		const warning = "has errors, which lockaudit check explains"
		d.page.Line(screen.Span{Text: stem}, screen.Span{Style: screen.Red, Text: warning})
	}
	for i, call := range m.Calls {
		if i < len(m.Calls)-1 {
			d.drawCall(call, indent+"├── ", indent+"│   ")
		} else {
			d.drawCall(call, indent+"└── ", indent+"    ")
		}
	}
}

// drawCall draws a call after its branch, and then the module that it calls, unless that is drawn elsewhere.
func (d *treeDrawing) drawCall(call Call, branch, below string) {
	repeated := call.Module != nil && d.shown[*call.Module]
	isNew := call.Module != nil && !repeated
	margin := below + "  "
	if isNew {
		margin = below + d.Modules[*call.Module].stem()
	}
	call.Source = d.shorten(call.Source)
	d.page.Wrap(margin, append(screen.Cells(branch+call.Name), call.details(repeated)...)...)
	if !isNew {
		return
	}
	d.shown[*call.Module] = true
	if utf8.RuneCountInString(below) < deepestIndent {
		d.drawModule(*call.Module, below)
		return
	}
	d.deferred = append(d.deferred, *call.Module)
	d.page.Line(screen.Span{Text: below}, screen.Span{Style: screen.Dim, Text: "continued below"})
}

// details returns what follows a call's name in the tree: its source and version, and remarks in brackets. repeated
// says that the module which it calls was drawn further up.
func (c Call) details(repeated bool) screen.Row {
	var remarks []string
	style := screen.Dim
	if c.Tag != "" {
		remarks = append(remarks, "commit of "+c.Tag)
	} else if c.Pin != "" {
		remarks = append(remarks, string(c.Pin))
	}
	switch {
	case repeated:
		remarks = append(remarks, "shown above")
	case c.Module == nil:
		remarks = append(remarks, "not seen")
	case c.notInstalled:
		remarks = append(remarks, "takes "+c.Installed)
	case c.Installed != "":
		remarks = append(remarks, c.Installed+" installed")
	}
	if c.Pin.Floats() {
		style = screen.Yellow
	}
	row := screen.Cells(strings.TrimRight("  "+cmp.Or(c.Source, "?")+" "+c.Version, " "))
	if len(remarks) > 0 {
		row = append(row, screen.Span{Style: style, Text: "  (" + text.Join(remarks) + ")"})
	}
	return row
}
