package report

import (
	"maps"
	"slices"
	"strconv"

	"github.com/lockaudit/lockaudit/internal/screen"
	"github.com/lockaudit/lockaudit/internal/text"
)

var verdictStyles = map[Verdict]screen.Style{Pass: screen.Green, Unknown: screen.Yellow, Unusable: screen.Red, Fail: screen.Red}

var gapNouns = map[GapKind]string{
	RemoteModule: "remote module", ComputedSource: "computed source", UnreadFile: "file",
	TerragruntUnit: "Terragrunt unit", EngineVersion: "engine version",
}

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

func notSeen(gaps []Gap) string {
	counts := map[GapKind]int{}
	for _, gap := range gaps {
		counts[gap.Kind]++
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		switch kind {
		case EngineVersion: // the same for nearly all, so the summary says it
		case TerragruntUnit:
			parts = append(parts, "all but the lock (Terragrunt)")
		default:
			parts = append(parts, text.Count(counts[kind], gapNouns[kind]))
		}
	}
	return text.Join(parts)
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

// groupGaps returns the gaps of all roots by a key, in the order in which the keys first appear.
func (t *table) groupGaps(key func(Gap) string) [][]Gap {
	var groups [][]Gap
	index := map[string]int{}
	for _, r := range t.Roots {
		for _, gap := range r.Gaps {
			if _, ok := index[key(gap)]; !ok {
				index[key(gap)], groups = len(groups), append(groups, nil)
			}
			groups[index[key(gap)]] = append(groups[index[key(gap)]], gap)
		}
	}
	return groups
}

var notChecked = screen.Span{Style: screen.Yellow, Text: "not checked"}

// someGaps gives one example of each kind, with its remedy.
func (t *table) someGaps() {
	for _, gaps := range t.groupGaps(func(g Gap) string { return string(g.Kind) }) {
		t.page.Break()
		t.page.Line(notChecked, screen.Span{Text: ": " + gaps[0].Reason})
		if len(gaps) > 1 {
			t.page.Linef("  %s, and %d more like it (--show gaps)", gaps[0].Location, len(gaps)-1)
		} else {
			t.page.Linef("  %s", gaps[0].Location)
		}
		t.page.Linef("  remedy: %s", gaps[0].Remedy)
	}
}

// allGaps gives each remedy once, with the gaps that it closes.
func (t *table) allGaps() {
	for _, gaps := range t.groupGaps(func(g Gap) string { return g.Remedy }) {
		var rows []screen.Row
		for _, gap := range slices.Compact(gaps) {
			rows = append(rows, screen.Cells(gap.Location.String(), gap.Reason))
		}
		t.page.Break()
		t.page.Line(notChecked, screen.Span{Text: ":"})
		t.page.Table(rows)
		t.page.Linef("  remedy: %s", gaps[0].Remedy)
	}
}
