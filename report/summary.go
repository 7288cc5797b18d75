package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/screen"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/lockfile"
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
	roots := slices.DeleteFunc(slices.Clone(t.Roots), func(r Root) bool {
		return r.Verdict == Pass && counts[tally{r.Path, Error}]+counts[tally{r.Path, Warning}] == 0
	})
	if len(roots) == 0 {
		return
	}
	slices.SortStableFunc(roots, func(a, b Root) int { return b.Verdict.Compare(a.Verdict) })
	limit := t.limit(len(roots), rootsInTable)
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

// gaps gives one example of each kind, with its remedy.
func (t *table) gaps() {
	byKind := map[GapKind][]Gap{}
	for _, r := range t.Roots {
		for _, gap := range r.Gaps {
			byKind[gap.Kind] = append(byKind[gap.Kind], gap)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		gaps := byKind[kind]
		if !t.All {
			gaps = gaps[:1]
		}
		for _, gap := range gaps {
			t.page.Break()
			t.page.Line(screen.Span{Style: screen.Yellow, Text: "not checked"}, screen.Span{Text: ": " + gap.Reason})
			if rest := len(byKind[kind]) - len(gaps); rest > 0 {
				t.page.Linef("  %s, and %d more like it (--show all)", gap.Location, rest)
			} else {
				t.page.Linef("  %s", gap.Location)
			}
			t.page.Linef("  remedy: %s", gap.Remedy)
		}
	}
}

func (t *table) summary() {
	sentences := []string{"No roots, so no lock file was checked"}
	if len(t.Roots) > 0 {
		sentences[0] = text.Count(len(t.Roots), "root") + ": " + countVerdicts(t.Roots)
	}
	if len(t.Libraries) > 0 {
		sentences = append(sentences, text.Count(len(t.Libraries), "library"))
	}
	sentences = append(sentences, t.countFindings())
	if len(t.Roots) > 0 {
		sentences = append(sentences, t.setting())
	}
	t.page.Break()
	t.page.Line(screen.Span{Style: screen.Bold, Text: strings.Join(sentences, ". ") + "."})
}

func countVerdicts(roots []Root) string {
	counts := map[Verdict]int{}
	for _, r := range roots {
		counts[r.Verdict]++
	}
	var parts []string
	for _, v := range []Verdict{Pass, Fail, Unusable, Unknown} {
		if counts[v] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[v], v))
		}
	}
	return text.Join(parts)
}

func (t *table) countFindings() string {
	counts := map[Severity]int{}
	for _, f := range t.Findings {
		counts[f.Severity]++
	}
	line := text.Count(counts[Error], "error") + ", " + text.Count(counts[Warning], "warning")
	if counts[Note] > 0 {
		line += ", " + text.Count(counts[Note], "note")
		if !t.Notes && !t.All && len(t.Rules) == 0 {
			line += " (--show note)"
		}
	}
	return line
}

// setting names the engines and platforms that the verdicts hold for.
func (t *table) setting() string {
	engines := map[lockfile.Engine][]string{}
	var platforms []string
	for _, r := range t.Roots {
		engine := lockfile.Engine(r.Engine)
		engines[engine] = append(engines[engine], cmp.Or(r.EngineVersion, "of unknown version"))
		platforms = append(platforms, r.Platforms...)
	}
	var parts []string
	for _, engine := range slices.Sorted(maps.Keys(engines)) {
		if versions := distinct(engines[engine]); len(versions) <= 2 {
			parts = append(parts, engine.Title()+" "+strings.Join(versions, " and "))
		} else {
			parts = append(parts, fmt.Sprintf("%d versions of %s", len(versions), engine.Title()))
		}
	}
	return text.Join(append(parts, distinct(platforms)...))
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
