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

// rootStatus is a root with the findings that affect it.
type rootStatus struct {
	Root
	findings []Finding
}

// statuses returns each root with its findings, the most urgent first.
func (r *Report) statuses() []rootStatus {
	findings := map[string][]Finding{}
	for _, f := range r.Findings {
		for _, root := range f.Roots {
			findings[root] = append(findings[root], f)
		}
	}
	statuses := make([]rootStatus, len(r.Roots))
	for i, root := range r.Roots {
		statuses[i] = rootStatus{root, findings[root.Path]}
	}
	slices.SortStableFunc(statuses, func(a, b rootStatus) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), b.Verdict.Compare(a.Verdict))
	})
	return statuses
}

// urgency is how much a root needs the reader's attention.
type urgency int

const (
	passing        urgency = iota
	failingQuietly         // it fails for a finding that is old, suppressed or lowered to a note
	onlyGaps               // it has nothing but gaps
	hasFindings            // it has an error or a warning
	mispredicted           // the engine did not do as predicted
)

func (s rootStatus) urgency() urgency {
	switch {
	case s.agreement() == differs:
		return mispredicted
	case s.refused() || slices.ContainsFunc(s.findings, func(f Finding) bool { return f.Severity != Note }):
		return hasFindings
	case s.Verdict.Compare(Unknown) > 0:
		return failingQuietly
	case s.Verdict == Unknown || countGaps(s.Gaps) != "":
		return onlyGaps
	}
	return passing
}

// roots returns the roots that need attention, the worst first: those to list, and those that are folded away.
func (v view) roots() (listed []rootStatus, folded []Root) {
	observed := v.report.observed()
	least := failingQuietly
	switch {
	case observed:
		least = passing // the reader of a parity run also wants to see where the engine agrees
	case v.report.Base != nil && !v.opts.All:
		least = onlyGaps
	}
	roots := slices.DeleteFunc(v.report.statuses(), func(s rootStatus) bool {
		return s.urgency() < least || v.opts.errorsOnly() && !s.refused() && countSeverities(s.findings)[Error] == 0
	})
	usual := v.limits.roots
	firstQuiet := slices.IndexFunc(roots, func(s rootStatus) bool { return s.urgency() < hasFindings })
	if firstQuiet >= 0 && !observed {
		usual = min(usual, firstQuiet+v.limits.quietRoots)
	}
	limit := v.opts.limit(len(roots), usual)
	for _, s := range roots[limit:] {
		folded = append(folded, s.Root)
	}
	return roots[:limit], folded
}

// rootRows returns a heading and a row for each root. The heading of a column that none of them fills is empty.
func rootRows(roots []rootStatus) []screen.Row {
	const verdict, observed, gaps = 1, 2, 5
	heading := screen.Cells("ROOT", "VERDICT", "", "ERRORS", "WARNINGS", "")
	rows := []screen.Row{heading}
	for _, s := range roots {
		counts := countSeverities(s.findings)
		errors, warnings := strconv.Itoa(counts[Error]), strconv.Itoa(counts[Warning])
		row := screen.Cells(s.Path, string(s.Verdict), s.observation(), errors, warnings, countGaps(s.Gaps))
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

func (t table) drawRoots() {
	listed, folded := t.roots()
	if len(listed) > 0 {
		t.page.Break()
		t.page.Table(rootRows(listed))
	}
	if len(folded) > 0 {
		t.page.Linef("  %s", moreRoots(folded))
	}
}

// drawLibraries names the libraries, since a root that was taken for one would otherwise go unchecked and unnoticed.
func (t table) drawLibraries() {
	var paths []string
	for _, l := range t.report.Libraries {
		paths = append(paths, l.Path)
	}
	if len(paths) > 0 && !t.opts.errorsOnly() {
		t.page.Break()
		noun := text.Plural(len(paths), "library")
		t.page.Wrapf("%s, with no lock file to check: %s", noun, t.opts.listFolders(paths))
		t.page.Linef("  if one is a root, audit it with --root, or give it role = \"root\" in the config file")
	}
}
