package fix

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// lineGroup is one line of output, with all the roots that the line applies to.
type lineGroup struct {
	line, remedy string
	roots        []string
}

// groupLines returns each distinct line that the lock files give, with all the roots that it applies to. The line with
// the most roots comes first.
func (r *Result) groupLines(lines func(Lock) []string) []*lineGroup {
	var groups []*lineGroup
	byLine := map[string]*lineGroup{}
	for _, l := range r.Locks {
		for _, line := range lines(l) {
			if byLine[line] == nil {
				byLine[line] = &lineGroup{line: line, remedy: l.Remedy}
				groups = append(groups, byLine[line])
			}
			byLine[line].roots = append(byLine[line].roots, l.Roots...)
		}
	}
	slices.SortStableFunc(groups, func(a, b *lineGroup) int { return cmp.Compare(len(b.roots), len(a.roots)) })
	return groups
}

// DrawChanges lists each change once, with the roots that it was made in. In a dry run, the patch comes first.
func (r *Result) DrawChanges(page *screen.Page) {
	for _, l := range r.Locks {
		page.Patch(l.Diff)
	}
	page.Break()
	changes := r.groupLines(func(l Lock) []string {
		if l.Status == edit.Ignored {
			return []string{"left a lock whose errors are ignored: " + l.Reason}
		}
		return l.Changes
	})
	edit.DrawChanges(page, changes, func(change *lineGroup) {
		page.Wrap("  ", screen.Span{Text: change.line}, r.rootsSuffix(change))
	})
	page.Break()
}

// rootsSuffix returns the roots to name after a line. It is empty if the current folder is the only root.
func (r *Result) rootsSuffix(t *lineGroup) screen.Span {
	if len(r.Locks) == 1 && slices.Equal(t.roots, []string{"."}) {
		return screen.Span{}
	}
	return edit.InRoots(t.roots)
}

// Draw says why any lock file was not mended, and ends with a summary.
func (r *Result) Draw(page *screen.Page) {
	if len(r.Findings) > 0 {
		page.Line()
	}
	reasons := r.groupLines(func(l Lock) []string {
		if l.Remedy == "" {
			return nil // the findings or the list of changes give the reason
		}
		return []string{l.Reason}
	})
	for _, left := range reasons {
		page.Line(screen.Span{Style: screen.Red, Text: "not mended"},
			screen.Span{Style: screen.Bold, Text: ": " + left.line})
		page.Wrapf("  %s: %s", text.Plural(len(left.roots), "root"), text.Some(left.roots, 5))
		page.Linef("  remedy: %s", left.remedy)
		page.Break()
	}
	warnings := r.groupLines(func(l Lock) []string { return l.Warnings })
	edit.DrawChanges(page, warnings, func(warning *lineGroup) {
		page.Message(screen.Span{Style: screen.Yellow, Text: "warning"}, warning.line, r.rootsSuffix(warning))
	})
	page.Break()
	if r.modulesDiffer {
		page.Line(screen.Span{Style: screen.Yellow, Text: "warning"}, screen.Span{
			Text: ": a module differs from the module lock, and the locks were judged by the module as it is now",
		})
		page.Linef("  remedy: review the change, then run lockaudit lock-modules --upgrade")
		page.Linef(`          or, if CI runs install-modules, undo this, set modules = "locked", and run fix again`)
		page.Break()
	}
	page.Prose(screen.Span{Style: screen.Bold, Text: r.summary()})
}

// summary returns the last line of the output, which counts the roots by what became of their lock files.
func (r *Result) summary() string {
	if len(r.Locks) == 0 {
		return fmt.Sprintf("No root to mend: only %s, where no lock is needed (--root takes a folder as a root).",
			text.Count(r.libraries, "library"))
	}
	roots := map[edit.Status]int{}
	total, partly := 0, 0
	for _, l := range r.Locks {
		roots[l.Status] += len(l.Roots)
		total += len(l.Roots)
		if !l.Whole && l.Reason == "" {
			partly += len(l.Roots)
		}
	}
	mended, network := "mended", "Used the network (--offline does not)."
	if r.DryRun {
		mended = "to mend (dry run)"
	}
	if r.Offline {
		network = "Did not use the network."
	}
	summary := fmt.Sprintf("%s: %d %s, %d unchanged",
		text.Count(total, "root"), roots[edit.Mended], mended, roots[edit.Unchanged])
	if roots[edit.Ignored] > 0 {
		summary += fmt.Sprintf(", %d ignored", roots[edit.Ignored])
	}
	if left := roots[edit.Refused] + roots[edit.Unanswered]; left > 0 {
		summary += fmt.Sprintf(", %d not mended", left)
	}
	if partly > 0 {
		summary += fmt.Sprintf(". %s only partly seen, so more may be wrong (lockaudit --show gaps)",
			text.Count(partly, "root"))
	}
	return summary + ". " + network
}
