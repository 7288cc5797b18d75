package drift

import "github.com/lockaudit/lockaudit/internal/render/screen"

// Draw writes the report for a terminal.
func (r *Report) Draw(page *screen.Page) {
	for _, warning := range r.Warnings {
		page.Line(screen.Span{Style: screen.Yellow, Text: "warning"}, screen.Span{Text: ": " + warning})
	}
	page.Break()
	machines, more := r.folding().machineTable(r.Machines, machinesShown)
	page.Table(machines)
	lineIfAny(page, "  ", more)

	sections, more := r.sections(true)
	for _, s := range sections {
		page.Break()
		s.draw(page)
	}
	page.Break()
	if more != "" {
		page.Wrapf("%s", more)
	}
	page.Break()
	for _, gap := range r.folding().gaps(r.NotSeen) {
		page.Wrapf("not seen: %s", gap)
	}
	page.Break()
	page.Prose(r.headline(), screen.Span{Text: " " + r.totals() + r.legend()})
}

func (s section) draw(page *screen.Page) {
	style := screen.Red
	if s.Warning {
		style = screen.Yellow
	}
	page.Line(screen.Span{Style: style, Text: s.Heading}, screen.Span{Style: screen.Bold, Text: ": " + s.Cause})
	page.Table(s.Table)
	lineIfAny(page, "  ", s.More)
	page.Linef("  remedy: %s", s.Advice)
	const underAdvice = "          "
	for _, command := range s.Commands {
		page.Linef("%s%s", underAdvice, command)
	}
	lineIfAny(page, underAdvice, s.MoreCommands)
}

// lineIfAny writes an indented line, or nothing if line is empty.
func lineIfAny(page *screen.Page, indent, line string) {
	if line != "" {
		page.Linef("%s%s", indent, line)
	}
}
