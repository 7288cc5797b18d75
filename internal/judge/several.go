package judge

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/version"
	"github.com/lockaudit/lockaudit/report"
)

// ReportAll is [Report] for the runs of several repositories. Each is judged by its own severities and ignores, and has
// its own findings. Only a run that is alone may have a base.
func ReportAll(runs []*facts.Run) *report.Report {
	if len(runs) == 1 {
		return Report(runs[0])
	}
	judges := make([]*judge, len(runs))
	var lists []*causes
	for i, run := range runs {
		judges[i] = judgeRun(run)
		lists = append(lists, judges[i].lists()...)
	}
	setFingerprints(runs[0], lists...) // from one top, so that like files of two repositories get different ones
	all := &report.Report{Version: version.Number}
	var open, suppressed []*merged
	for _, j := range judges {
		ranked := j.open.ranked(j.run.Severities)
		open, suppressed = append(open, ranked...), append(suppressed, j.suppressed.ranked(j.run.Severities)...)
		all.Roots = append(all.Roots, j.result.Roots...)
		all.Libraries = append(all.Libraries, j.result.Libraries...)
		all.LibraryGaps = append(all.LibraryGaps, j.result.LibraryGaps...)
		all.Unsearched = append(all.Unsearched, j.run.Unsearched...)
		if next := j.next(ranked); next != nil && (all.Next == nil || isMoreUrgent(next, all.Next)) {
			all.Next = next
		}
	}
	all.Findings, all.Suppressed = separateFindings(open), separateFindings(suppressed)
	return all
}

// isMoreUrgent reports whether one next command is for errors, and the other is not.
func isMoreUrgent(next, other *report.Next) bool {
	return next.Severity == report.Error && other.Severity != report.Error
}

// separateFindings returns the findings of several runs, the most important first. Their commands have no stem, since
// a command that writes refuses the folders of two repositories.
func separateFindings(all []*merged) []report.Finding {
	findings := findingsOf(slices.SortedStableFunc(slices.Values(all), byImportance))
	for _, f := range findings {
		for i := range f.Steps {
			f.Steps[i].Stem = ""
		}
	}
	return findings
}
