package report

import (
	"slices"
	"strconv"

	"github.com/lockaudit/lockaudit/internal/screen"
	"github.com/lockaudit/lockaudit/internal/text"
)

var verdictStyles = map[Verdict]screen.Style{Pass: screen.Green, Unknown: screen.Yellow, Unusable: screen.Red, Fail: screen.Red}

// roots lists those that need attention, the worst first.
func (t *table) roots() {
	type tally struct {
		root     string
		severity Severity
	}
	counts := map[tally]int{}
	for _, f := range t.Findings {
		for _, root := range f.Roots {
			counts[tally{root, f.Severity}]++
		}
	}
	quiet := func(r Root) bool { return counts[tally{r.Path, Error}]+counts[tally{r.Path, Warning}] == 0 }
	loud := slices.DeleteFunc(slices.Clone(t.Roots), quiet)
	slices.SortStableFunc(loud, func(a, b Root) int { return b.Verdict.Compare(a.Verdict) })
	roots := slices.Concat(loud, slices.DeleteFunc(slices.Clone(t.Roots), func(r Root) bool { return !quiet(r) || r.Verdict == Pass }))
	if len(roots) == 0 {
		return
	}
	limit := t.limit(len(roots), min(rootsInTable, len(loud)+quietRootsInTable))
	rows := []screen.Row{screen.Cells("ROOT", "VERDICT", "ERRORS", "WARNINGS", "")}
	for _, r := range roots[:limit] {
		row := screen.Cells(r.Path, string(r.Verdict), strconv.Itoa(counts[tally{r.Path, Error}]), strconv.Itoa(counts[tally{r.Path, Warning}]), notSeen(r.Gaps))
		row[1].Style = verdictStyles[r.Verdict]
		if row[4].Text != "" {
			rows[0][4].Text = "NOT SEEN"
		}
		rows = append(rows, row)
	}
	t.page.Break()
	t.page.Table(rows)
	if rest := roots[limit:]; len(rest) > 0 {
		t.page.Linef("  and %d more: %s (--show all)", len(rest), countVerdicts(rest))
	}
}

// libraries names them, since a root that was taken for one would otherwise go unchecked and unnoticed.
func (t *table) libraries() {
	var paths []string
	for _, l := range t.Libraries {
		paths = append(paths, l.Path)
	}
	if len(paths) > 0 {
		t.page.Break()
		t.page.Linef("%s, with no lock to check: %s", text.Plural(len(paths), "library"), text.Some(paths, t.limit(len(paths), rootsPerFinding)))
		t.page.Linef("  if one is a root, give it a lock file, or audit it with --root")
	}
}
