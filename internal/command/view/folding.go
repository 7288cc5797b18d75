package view

import (
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

const rootsShown = 2

// folding keeps a table short: it shows the start of each long list, and counts the rest.
type folding struct {
	showAll bool
}

// ShowAll makes the table show every row and every root.
func (f *folding) ShowAll() { f.showAll = true }

// limit returns how many items to show of a list: all that it has if unfolded, and otherwise at most shown.
func (f *folding) limit(have, shown int) int {
	if f.showAll {
		return have
	}
	return min(have, shown)
}

// some names the first few roots and counts the rest, or names them all if unfolded.
func (f *folding) some(roots []string) string {
	return text.Some(roots, f.limit(len(roots), rootsShown))
}

// drawIncomplete names the roots that were not seen in full, if there are any.
func (f *folding) drawIncomplete(page *screen.Page, roots []string) {
	if len(roots) > 0 {
		page.Wrapf("not seen in full, so there may be more (lockaudit --show gaps says why): %s", f.some(roots))
	}
}
