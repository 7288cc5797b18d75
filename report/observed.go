package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
)

// agreement is how a prediction stands to what the real engine did.
type agreement string

const (
	agrees       agreement = "agree"
	differs      agreement = "differ"
	notPredicted agreement = "not predicted"
	notObserved  agreement = "not observed"
)

func (r Root) agreement() agreement {
	switch {
	case r.Observed == "" || r.Observed == Unknown:
		return notObserved
	case r.Verdict == Unknown:
		return notPredicted
	case r.Verdict == r.Observed:
		return agrees
	}
	return differs
}

// observed reports whether the real engine was to be run.
func (r *Report) observed() bool {
	return slices.ContainsFunc(r.Roots, func(root Root) bool { return root.Observed != "" })
}

func (r Root) refused() bool { return r.Observed == Fail || r.Observed == Unusable }

func (r Root) observation() string {
	if r.agreement() == differs {
		return string(r.Observed) + " (differs)"
	}
	return string(r.Observed)
}

// location is where to show what concerns a root as a whole.
func (r Root) location() Location {
	return Location{File: path.Join(r.Path, lockfile.Name), Line: 1, Column: 1}
}

func countAgreements(roots []Root) string {
	var parts []string
	for _, a := range []agreement{agrees, differs, notPredicted, notObserved} {
		if n := count(roots, func(r Root) bool { return r.agreement() == a }); n > 0 || a == agrees || a == differs {
			parts = append(parts, fmt.Sprintf("%d %s", n, a))
		}
	}
	return text.Join(parts)
}

// refusal is roots that an engine refused in the same words.
type refusal []Root

// allRefusals puts first those that were not predicted, since no finding explains them.
func (r *Report) allRefusals() []refusal {
	type words struct {
		engine, said string
		expected     bool
	}
	refused := slices.DeleteFunc(slices.Clone(r.Roots), func(root Root) bool { return !root.refused() })
	var expected, unexpected []refusal
	groups := screen.GroupBy(refused, func(root Root) words {
		return words{root.Engine, root.Refusal, root.agreement() == agrees}
	})
	slices.SortStableFunc(groups, func(a, b []Root) int { return cmp.Compare(len(b), len(a)) })
	for _, roots := range groups {
		if roots[0].agreement() == agrees {
			expected = append(expected, roots)
		} else {
			unexpected = append(unexpected, roots)
		}
	}
	return append(unexpected, expected...)
}

// someRefusals returns those to show, and a line that counts the rest if there are any.
func (t *table) someRefusals() (shown []refusal, rest string) {
	all := t.allRefusals()
	limit := t.limit(len(all), t.room.reasons)
	if limit < len(all) {
		rest = text.Count(len(slices.Concat(all[limit:]...)), "more root") + ", in other words (--show all)"
	}
	return all[:limit], rest
}

func (o TableOptions) refusedRoots(r refusal) string {
	paths := make([]string, len(r))
	for i, root := range r {
		paths[i] = root.Path
	}
	return o.some(paths)
}

// quote returns the engine's words with a margin, so that none can pass for ours.
func (o TableOptions) quote(r Root) []string {
	var lines []string
	for line := range strings.Lines(r.Refusal) {
		line = strings.TrimRight(line, " \r\n")
		if line != "" {
			lines = append(lines, "  | "+line)
		}
	}
	if limit := o.limit(len(lines), linesPerRefusal); limit < len(lines) {
		return append(lines[:limit], fmt.Sprintf("  and %d more lines (--show all)", len(lines)-limit))
	}
	return lines
}

func (r Root) refusedBy() string {
	if r.Observed == Unusable {
		return "unusable after " + lockfile.Engine(r.Engine).Title() + "'s init"
	}
	return "refused by " + lockfile.Engine(r.Engine).Title()
}

func (t *table) refusals() {
	shown, rest := t.someRefusals()
	for _, r := range shown {
		t.page.Break()
		t.page.Line(screen.Span{Style: screen.Red, Text: r[0].refusedBy()},
			screen.Span{Style: screen.Bold, Text: ": " + t.refusedRoots(r)})
		for _, line := range t.quote(r[0]) {
			t.page.Linef("%s", line)
		}
	}
	if rest != "" {
		t.page.Break()
		t.page.Line(screen.Span{Style: screen.Red, Text: "refused"}, screen.Span{Style: screen.Bold, Text: ": " + rest})
	}
}
