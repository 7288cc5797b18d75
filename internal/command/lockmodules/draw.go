package lockmodules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

const mostReasons = 10

// Draw lists the changes, and what could not be recorded.
func (result *Result) Draw(page *screen.Page) {
	for _, l := range result.Locks {
		edit.DrawChanges(page, l.Changes, func(change string) { page.Linef("%s", change) })
	}
	said := map[string]bool{}
	for _, s := range result.Skipped {
		if !said[s.Reason] && len(said) < mostReasons {
			page.Break()
			page.Line(screen.Span{Style: screen.Yellow, Text: "not recorded"}, screen.Span{Text: ": " + s.Reason})
			page.Linef("  %s", s.Location)
			page.Linef("  remedy: %s", s.Remedy)
			said[s.Reason] = true
		}
	}
	if rest := len(result.Skipped) - len(said); rest > 0 {
		page.Break()
		page.Linef("and in %s (--format json has them all)", text.Count(rest, "more place"))
	}
	page.Break()
	for _, l := range result.Locks {
		page.Line(screen.Span{Style: screen.Bold, Text: l.summary()})
	}
}

func (l Lock) summary() string {
	switch calls := text.Count(l.Calls, "remote call"); {
	case l.Written:
		return fmt.Sprintf("Wrote %s, with %s.", l.Path, calls)
	case l.Calls > 0:
		return fmt.Sprintf("%s is unchanged, with %s.", l.Path, calls)
	}
	return fmt.Sprintf("No remote call was recorded, so %s was not written.", l.Path)
}
