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

// agreement says how a prediction compares with what the real engine did.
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

// refused reports whether the real engine failed in init, or in the command after it.
func (r Root) refused() bool { return r.Observed == Fail || r.Observed == Unusable }

// observation returns the real engine's verdict, with a mark if it was not the predicted one.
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

// refusedRoots are roots that an engine refused in the same words.
type refusedRoots []Root

// groupRefused groups the roots that the engine refused. Those that were not predicted come first, since no finding
// explains them, and then the larger groups.
func groupRefused(roots []Root) []refusedRoots {
	type words struct {
		engine, said string
		expected     bool
	}
	refused := slices.DeleteFunc(slices.Clone(roots), func(root Root) bool { return !root.refused() })
	var expected, unexpected []refusedRoots
	groups := text.GroupBy(refused, func(root Root) words {
		return words{root.Engine, root.Refusal, root.agreement() == agrees}
	})
	slices.SortStableFunc(groups, func(a, b []Root) int { return cmp.Compare(len(b), len(a)) })
	for _, group := range groups {
		if group[0].agreement() == agrees {
			expected = append(expected, group)
		} else {
			unexpected = append(unexpected, group)
		}
	}
	return append(unexpected, expected...)
}

// refusals returns the groups of refused roots to show, and a line that counts the rest if there are any.
func (v view) refusals() (shown []refusedRoots, rest string) {
	all := groupRefused(v.report.Roots)
	limit := v.opts.limit(len(all), v.limits.reasons)
	if limit < len(all) {
		rest = text.Count(len(slices.Concat(all[limit:]...)), "more root") + ", in other words (--show all)"
	}
	return all[:limit], rest
}

func (r refusedRoots) paths() []string {
	paths := make([]string, len(r))
	for i, root := range r {
		paths[i] = root.Path
	}
	return paths
}

const quoteMargin = "  | "

// quoteRefusal returns the engine's words with a margin, so that none can pass for ours.
func (o TableOptions) quoteRefusal(r Root) []string {
	var lines []string
	for line := range strings.Lines(r.Refusal) {
		line = strings.TrimRight(line, " \r\n")
		if line != "" {
			lines = append(lines, quoteMargin+line)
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

func (t table) drawRefusals() {
	heading := func(label, words string) {
		t.page.Break()
		t.page.Wrap("  ", screen.Span{Style: screen.Red, Text: label + ":"},
			screen.Span{Style: screen.Bold, Text: " " + words})
	}
	shown, rest := t.refusals()
	for _, group := range shown {
		heading(group[0].refusedBy(), t.opts.listFolders(group.paths()))
		for _, line := range t.opts.quoteRefusal(group[0]) {
			t.page.Wrap(quoteMargin, screen.Span{Text: line})
		}
	}
	if rest != "" {
		heading("refused", rest)
	}
}
