package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

var gapNouns = map[GapKind]string{
	RemoteModule:   "remote module",
	ComputedSource: "computed source",
	UnreadFile:     "file",
	LookupFailed:   "failed look-up",
	TerragruntUnit: "Terragrunt setting",
	Policy:         "policy check",
}

// countGaps counts a root's gaps by kind, as in "2 remote modules, 1 file".
func countGaps(gaps []Gap) string {
	counts := map[GapKind]int{}
	for _, gap := range gaps {
		counts[gap.Kind]++
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		switch kind {
		case EngineVersion: // the same for nearly all, so the summary says it
		case NotRun:
			parts = append(parts, "the real init")
		default:
			parts = append(parts, text.Count(counts[kind], cmp.Or(gapNouns[kind], string(kind)+" gap")))
		}
	}
	return text.Join(parts)
}

func (r Root) hasGap(kind GapKind) bool {
	return slices.ContainsFunc(r.Gaps, func(g Gap) bool { return g.Kind == kind })
}

// hasGapBeyondLimit reports whether a part of the root is larger than lockaudit takes on.
func (r Root) hasGapBeyondLimit() bool {
	return slices.ContainsFunc(r.Gaps, func(g Gap) bool { return g.BeyondLimit })
}

func (r Root) hasGaps() bool { return len(r.Gaps) > 0 }

// locatedGaps returns the root's gaps. One that has no place of its own is put at the root's lock file.
func (r Root) locatedGaps() []Gap {
	gaps := slices.Clone(r.Gaps)
	for i := range gaps {
		gaps[i].Location = cmp.Or(gaps[i].Location, r.location())
	}
	return gaps
}

// gaps returns the gaps of the run, and then those of each root.
func (r *Report) gaps() []Gap {
	gaps := slices.Clone(r.Unsearched)
	for _, root := range r.Roots {
		gaps = append(gaps, root.locatedGaps()...)
	}
	return gaps
}

// gapExample stands for some gaps that are alike.
type gapExample struct {
	Gap
	Others int
}

// kindsShownByReason have causes that the reader must tell apart, such as two hosts that are down.
var kindsShownByReason = []GapKind{LookupFailed, NotRun, UnreadFile, TerragruntUnit, Policy}

// cause returns what a gap shares with the others of its kind that have the same cause.
func (g Gap) cause() string {
	if g.Cause == "" && slices.Contains(kindsShownByReason, g.Kind) {
		return g.Reason
	}
	return g.Cause
}

// gapExamples returns one gap for each of the commonest causes of each kind.
func gapExamples(all []Gap, reasonsPerKind int) []gapExample {
	var examples []gapExample
	for _, gaps := range text.GroupBy(all, func(g Gap) GapKind { return g.Kind }) {
		groups := joinAlike(text.GroupBy(gaps, Gap.cause))
		slices.SortStableFunc(groups, func(a, b []Gap) int { return cmp.Compare(len(b), len(a)) })
		if len(groups) > reasonsPerKind+1 {
			groups = append(groups[:reasonsPerKind], slices.Concat(groups[reasonsPerKind:]...))
		}
		for _, alike := range groups {
			examples = append(examples, gapExample{alike[0], len(alike) - 1})
		}
	}
	return examples
}

// joinAlike joins the groups of gaps that start at the same line and have the same remedy, since they have one cause.
func joinAlike(groups [][]Gap) (joined [][]Gap) {
	source := func(gaps []Gap) Gap {
		if first := gaps[0]; first.Kind == TerragruntUnit {
			return Gap{Location: first.Location, Remedy: first.Remedy}
		}
		return gaps[0]
	}
	for _, alike := range text.GroupBy(groups, source) {
		joined = append(joined, slices.Concat(alike...))
	}
	return joined
}

// where names the gap's place, and counts the others.
func (e gapExample) where() string {
	if e.Others == 0 {
		return e.Location.String()
	}
	return fmt.Sprintf("%s, and %d more like it (--show gaps)", e.Location, e.Others)
}

// details returns the indented lines below a gap's reason.
func (e gapExample) details() []string {
	return append([]string{"  " + e.where()}, e.remedyLines()...)
}

// remedyLines returns the indented line of a gap's remedy, if it has one.
func (g Gap) remedyLines() []string {
	if g.Remedy == "" {
		return nil
	}
	return []string{"  remedy: " + g.Remedy}
}

var notChecked = screen.Span{Style: screen.Yellow, Text: "not checked"}

func (t table) drawGapExamples() {
	for _, example := range gapExamples(t.report.gaps(), t.limits.reasons) {
		if t.opts.errorsOnly() && !(Options{}).incomplete(example.Gap) {
			continue
		}
		t.page.Break()
		t.page.Line(notChecked, screen.Span{Text: ": " + example.Reason})
		t.page.Wrapf("  %s", example.where())
		t.drawRemedy(example.Gap)
	}
}

// drawAllGaps lists every gap, and gives each remedy once below the gaps that it closes.
func (t table) drawAllGaps() {
	for _, gaps := range text.GroupBy(t.report.gaps(), func(g Gap) string { return g.Remedy }) {
		var rows []screen.Row
		for _, gap := range slices.Compact(gaps) {
			rows = append(rows, screen.Cells(gap.Location.String(), gap.Reason))
		}
		t.page.Break()
		t.page.Line(notChecked, screen.Span{Text: ":"})
		t.page.Table(rows)
		t.drawRemedy(gaps[0])
	}
}

func (t table) drawRemedy(gap Gap) {
	for _, line := range gap.remedyLines() {
		t.page.Linef("%s", line)
	}
}
