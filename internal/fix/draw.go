package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/screen"
	"github.com/lockaudit/lockaudit/internal/text"
)

const (
	rootsPerLine = 3
	mostChanges  = 40
)

// tally is the roots that one line is true of.
type tally struct {
	line, remedy string
	roots        []string
}

func (r *Result) tally(lines func(Lock) []string) []*tally {
	var tallies []*tally
	byLine := map[string]*tally{}
	for _, l := range r.Locks {
		for _, line := range lines(l) {
			if byLine[line] == nil {
				byLine[line] = &tally{line: line, remedy: l.Remedy}
				tallies = append(tallies, byLine[line])
			}
			byLine[line].roots = append(byLine[line].roots, l.Roots...)
		}
	}
	slices.SortStableFunc(tallies, func(a, b *tally) int { return cmp.Compare(len(b.roots), len(a.roots)) })
	return tallies
}

// DrawChanges says each change once, with the roots that it was made in. A dry run starts with a patch.
func (r *Result) DrawChanges(page *screen.Page) {
	for _, l := range r.Locks {
		page.Patch(l.Diff)
	}
	changes := r.tally(func(l Lock) []string { return l.Changes })
	page.Break()
	for _, change := range changes[:min(len(changes), mostChanges)] {
		page.Line(screen.Span{Text: change.line}, screen.Span{Style: screen.Dim, Text: " in " + text.Some(change.roots, rootsPerLine)})
	}
	if rest := len(changes) - mostChanges; rest > 0 {
		page.Linef("and %s (--format json has them all)", text.Count(rest, "more change"))
	}
	page.Break()
}

// Draw says why locks were left, and sums up.
func (r *Result) Draw(page *screen.Page) {
	if len(r.Findings) > 0 {
		page.Line()
	}
	for _, left := range r.tally(func(l Lock) []string {
		return slices.DeleteFunc([]string{l.Reason}, func(string) bool { return l.Remedy == "" })
	}) {
		page.Line(screen.Span{Style: screen.Red, Text: "not mended"}, screen.Span{Style: screen.Bold, Text: ": " + left.line})
		page.Linef("  %s: %s", text.Plural(len(left.roots), "root"), text.Some(left.roots, 5))
		page.Linef("  remedy: %s", left.remedy)
		page.Break()
	}
	page.Line(screen.Span{Style: screen.Bold, Text: r.summary()})
}

func (r *Result) summary() string {
	roots, partly := map[Status]int{}, 0
	for _, l := range r.Locks {
		roots[l.Status] += len(l.Roots)
		if !l.Whole && l.Reason == "" {
			partly += len(l.Roots)
		}
	}
	left := roots[Refused] + roots[Unanswered]
	mended, network := "mended", "Registries were asked over the network (--offline does not)."
	if r.DryRun {
		mended = "to be mended (a dry run)"
	}
	if r.Offline {
		network = "The network was not used."
	}
	sentences := []string{fmt.Sprintf("%s: %d %s, %d with no need, %d not mended.",
		text.Count(roots[Mended]+roots[Unchanged]+left, "root"), roots[Mended], mended, roots[Unchanged], left)}
	if partly > 0 {
		sentences = append(sentences, fmt.Sprintf("%s only partly seen (lockaudit --show gaps).", text.Count(partly, "root")))
	}
	return strings.Join(append(sentences, network), " ")
}
