package report

import (
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/screen"
	"github.com/lockaudit/lockaudit/internal/text"
)

var gapNouns = map[GapKind]string{
	RemoteModule: "remote module", ComputedSource: "computed source", UnreadFile: "file",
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
