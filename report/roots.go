package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

var verdictStyles = map[Verdict]screen.Style{
	Pass: screen.Green, Unknown: screen.Yellow, Unusable: screen.Red, Fail: screen.Red,
}

// standing is a root with the findings that affect it.
type standing struct {
	Root
	findings []Finding
}

func (r *Report) standings() []standing {
	findings := map[string][]Finding{}
	for _, f := range r.Findings {
		for _, root := range f.Roots {
			findings[root] = append(findings[root], f)
		}
	}
	standings := make([]standing, len(r.Roots))
	for i, root := range r.Roots {
		standings[i] = standing{root, findings[root.Path]}
	}
	slices.SortStableFunc(standings, func(a, b standing) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), b.Verdict.Compare(a.Verdict))
	})
	return standings
}

// urgency is how much a root calls for a look.
type urgency int

const (
	settled   urgency = iota // it passes
	excused                  // it does not, for a finding that is old, suppressed or turned down to a note
	unseen                   // it has nothing but gaps
	faulty                   // it has an error or a warning
	surprised                // the engine did not do as predicted
)

func (s standing) urgency() urgency {
	switch {
	case s.agreement() == differs:
		return surprised
	case s.refused() || slices.ContainsFunc(s.findings, func(f Finding) bool { return f.Severity != Note }):
		return faulty
	case s.Verdict.Compare(Unknown) > 0:
		return excused
	case s.Verdict == Unknown || notSeen(s.Gaps) != "":
		return unseen
	}
	return settled
}

// attention returns the roots to list, the worst first, and those that are folded away.
func (t *table) attention() (listed []standing, folded []Root) {
	least := excused
	switch {
	case t.observed():
		least = settled // that the two agree is the news
	case t.Base != nil && !t.All:
		least = unseen
	}
	roots := slices.DeleteFunc(t.standings(), func(s standing) bool { return s.urgency() < least })
	if t.errorsOnly() {
		roots = slices.DeleteFunc(roots, func(s standing) bool {
			return !s.refused() && countSeverities(s.findings)[Error] == 0
		})
	}
	usual := t.room.roots
	if quiet := slices.IndexFunc(roots, func(s standing) bool {
		return s.urgency() < faulty
	}); quiet >= 0 && !t.observed() {
		usual = min(usual, quiet+t.room.quietRoots)
	}
	limit := t.limit(len(roots), usual)
	for _, s := range roots[limit:] {
		folded = append(folded, s.Root)
	}
	return roots[:limit], folded
}

// rootRows returns a heading and a row for each root. The heading of a column that none of them fills is empty.
func rootRows(roots []standing) []screen.Row {
	const verdict, observed, gaps = 1, 2, 5
	heading := screen.Cells("ROOT", "VERDICT", "", "ERRORS", "WARNINGS", "")
	rows := []screen.Row{heading}
	for _, s := range roots {
		counts := countSeverities(s.findings)
		row := screen.Cells(s.Path, string(s.Verdict), s.observation(), strconv.Itoa(counts[Error]),
			strconv.Itoa(counts[Warning]), notSeen(s.Gaps))
		row[verdict].Style, row[observed].Style = verdictStyles[s.Verdict], verdictStyles[s.Observed]
		if row[observed].Text != "" {
			heading[verdict].Text, heading[observed].Text = "PREDICTED", "OBSERVED"
		}
		if row[gaps].Text != "" {
			heading[gaps].Text = "NOT SEEN"
		}
		rows = append(rows, row)
	}
	return rows
}

func moreRoots(folded []Root) string {
	return fmt.Sprintf("and %d more: %s (--show all)", len(folded), countVerdicts(folded))
}

func (t *table) roots() {
	listed, folded := t.attention()
	if len(listed) > 0 {
		t.page.Break()
		t.page.Table(rootRows(listed))
	}
	if len(folded) > 0 {
		t.page.Linef("  %s", moreRoots(folded))
	}
}

// libraries names them, since a root that was taken for one would otherwise go unchecked and unnoticed.
func (t *table) libraries() {
	var paths []string
	for _, l := range t.Libraries {
		paths = append(paths, l.Path)
	}
	if len(paths) > 0 && !t.errorsOnly() {
		t.page.Break()
		t.page.Linef("%s, with no lock file to check: %s", text.Plural(len(paths), "library"), t.some(paths))
		t.page.Linef("  if one is a root, give it a lock file, or audit it with --root")
	}
}
