package screen_test

import (
	"testing"

	"github.com/lockaudit/lockaudit/internal/render/screen"
)

func TestPage(t *testing.T) {
	for name, c := range map[string]struct {
		color bool
		draw  func(*screen.Page)
		want  string
	}{
		"a control character": {false, func(p *screen.Page) { p.Linef("a%sb", "\x1b") }, `a\x1bb` + "\n"},
		"a style": {
			true, func(p *screen.Page) { p.Line(screen.Span{Style: screen.Bold, Text: "a"}) }, "\x1b[1ma\x1b[0m\n",
		},
		"the next command": {
			false, func(p *screen.Page) { p.Next("ls", "looks") }, "next: ls  # looks\n",
		},
		"a patch keeps its tabs and line ends": {false, func(p *screen.Page) { p.Patch("+\ta\r\n") }, "+\ta\r\n"},
		"one break, and none at the top": {false, func(p *screen.Page) {
			p.Break()
			p.Linef("a")
			p.Break()
			p.Break()
		}, "a\n\n"},
		"a table without its empty column": {false, func(p *screen.Page) {
			p.Table([]screen.Row{screen.Cells("a", "", "b"), screen.Cells("ccc", "", "")})
		}, "  a     b\n  ccc\n"},
		"a table by the width on the screen": {true, func(p *screen.Page) {
			p.Table([]screen.Row{screen.Cells("日本", "a"), {{Style: screen.Bold, Text: "\t"}, {Text: "b"}}})
		}, "  日本   a\n  \x1b[1m\\t\x1b[0m     b\n"},
	} {
		page := &screen.Page{Color: c.color}
		c.draw(page)
		if got := page.String(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
