package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/screen"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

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
		if t.From != Note && !t.inFull() {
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
		if versions := text.Distinct(engines[engine]); len(versions) <= 2 {
			parts = append(parts, engine.Title()+" "+strings.Join(versions, " and "))
		} else {
			parts = append(parts, fmt.Sprintf("%d versions of %s", len(versions), engine.Title()))
		}
	}
	return text.Join(append(parts, text.Distinct(platforms)...))
}
