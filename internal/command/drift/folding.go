package drift

import (
	"cmp"
	"fmt"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// These limits say how many items of a list are shown. The rest are only counted.
const (
	sectionsShown = 12
	rowsShown     = 5
	commandsShown = 2
	machinesShown = 8
)

// folding keeps a large report readable: it shows the start of each long list, and counts the rest.
type folding struct {
	unfolded bool // the user has asked for everything
}

func (r *Report) folding() folding { return folding{r.Unfolded} }

// limit returns how many items to show of a list: all that it has if unfolded, and otherwise at most shown.
func (f folding) limit(have, shown int) int {
	if f.unfolded {
		return have
	}
	return min(have, shown)
}

// some joins the items that are shown, and counts the rest.
func (f folding) some(items []string, shown int) string {
	return text.Some(items, f.limit(len(items), shown))
}

// commands returns the commands to show, and a sentence that counts any that are left out.
func (f folding) commands(all []string) (shown []string, more string) {
	shown = all[:f.limit(len(all), commandsShown)]
	if rest := len(all) - len(shown); rest > 0 {
		more = "and likewise in " + text.Count(rest, "more root") + " (--show all)"
	}
	return shown, more
}

// rootCells returns the cells that name some roots with the same values: one cell for all if folded, and otherwise
// one for each.
func (f folding) rootCells(roots []string) []string {
	switch {
	case f.unfolded:
		return roots
	case len(roots) == 2: // "and 1 more" would be no shorter than the second name
		return []string{text.Join(roots)}
	}
	return []string{text.Some(roots, 1)}
}

// machineTable lists the machines, and returns a sentence that counts any that are left out.
func (f folding) machineTable(machines []*Machine, limit int) (table []screen.Row, more string) {
	table = []screen.Row{screen.Cells("MACHINE", "PLATFORM", "COMMIT", "TAKEN")}
	shown := f.limit(len(machines), limit)
	for _, m := range machines[:shown] {
		at := cmp.Or(abridge(m.Commit), "not known")
		if m.Dirty {
			at += ", dirty"
		}
		table = append(table, screen.Cells(m.Label, m.Platform, at, m.Time.UTC().Format("2006-01-02 15:04 MST")))
	}
	if rest := len(machines) - shown; rest > 0 {
		more = "and " + text.Count(rest, "more machine") + " (--show all)"
	}
	return table, more
}

// gaps returns a sentence for each reason why something was not seen. Unfolded, each machine gets its own sentences.
func (f folding) gaps(unseen []NotSeen) []string {
	var sentences []string
	for _, alike := range text.GroupBy(unseen, func(n NotSeen) string { return n.Reason }) {
		var machines, roots []string
		for _, n := range alike {
			machines, roots = append(machines, n.Machine), append(roots, n.Roots...)
			if f.unfolded {
				sentences = append(sentences, fmt.Sprintf("on %s, %s: %s", n.Machine, n.Reason, text.Join(n.Roots)))
			}
		}
		if !f.unfolded {
			sentences = append(sentences, fmt.Sprintf("on %s, %s: %s",
				text.Some(machines, fewNames), alike[0].Reason, text.Some(text.Distinct(roots), fewNames)))
		}
	}
	return sentences
}

// moreRows returns the sentence that counts the rows left out of a table and their roots, or "" if there are none.
func moreRows(rows int, roots []string) string {
	if rows == 0 {
		return ""
	}
	return fmt.Sprintf("and %s, in %s (--show all)", text.Count(rows, "more row"), text.Count(len(roots), "root"))
}
