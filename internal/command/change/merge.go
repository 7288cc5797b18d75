package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/report"
)

// merge returns one item for each key: the first, to which join has added the others.
func merge[T any](items []T, key func(T) string, join func(first *T, other T)) (merged []T) {
	for _, group := range text.GroupBy(items, key) {
		first := group[0]
		for _, other := range group[1:] {
			join(&first, other)
		}
		merged = append(merged, first)
	}
	return merged
}

// mergeNotes joins the notes that have the same text and cause.
func mergeNotes(notes []Note) []Note {
	notes = merge(notes, func(n Note) string { return n.Text + "\n" + n.Cause }, func(first *Note, other Note) {
		first.Roots = append(slices.Clip(first.Roots), other.Roots...)
		first.Steps = slices.Concat(first.Steps, other.Steps)
	})
	for i, n := range notes {
		notes[i].Roots, notes[i].Steps = text.Distinct(n.Roots), mergeSteps(n.Steps)
	}
	return notes
}

// mergeDiagnostics joins the diagnostics that have the same reason and cause,
// and puts the one with the most roots first.
func mergeDiagnostics(all []Diagnostic) []Diagnostic {
	key := func(d Diagnostic) string { return d.Reason + "\n" + d.Cause }
	all = merge(all, key, func(first *Diagnostic, other Diagnostic) {
		first.Roots = slices.Concat(first.Roots, other.Roots)
		first.Locations = slices.Concat(first.Locations, other.Locations)
		first.Steps = slices.Concat(first.Steps, other.Steps)
		first.Newest = slices.Concat(first.Newest, other.Newest)
	})
	for i := range all {
		d := &all[i]
		d.Roots, d.Locations, d.Steps = text.Distinct(d.Roots), distinctLines(d.Locations), mergeSteps(d.Steps)
		d.Newest = sortedVersions(d.Newest)
		if len(d.Locations) > 0 {
			d.Location = &d.Locations[0]
		} else if i := slices.IndexFunc(d.Steps, func(s dependency.Step) bool { return len(s.At) > 0 }); i >= 0 {
			d.Location = &d.Steps[i].At[0]
		}
	}
	slices.SortStableFunc(all, func(a, b Diagnostic) int { return cmp.Compare(len(b.Roots), len(a.Roots)) })
	return all
}

// mergeSteps joins the steps that have the same text, each with the lines of all.
func mergeSteps(steps []dependency.Step) []dependency.Step {
	key := func(s dependency.Step) string { return s.Text }
	steps = merge(steps, key, func(first *dependency.Step, other dependency.Step) {
		first.At = slices.Concat(first.At, other.At)
	})
	for i := range steps {
		steps[i].At = distinctLines(steps[i].At)
	}
	return steps
}

// distinctLines returns the first location on each line, in order.
func distinctLines(all []report.Location) []report.Location {
	compare := func(a, b report.Location) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	}
	sorted := slices.SortedStableFunc(slices.Values(all), compare)
	return slices.CompactFunc(sorted, func(a, b report.Location) bool { return compare(a, b) == 0 })
}

// sortedVersions returns some versions or tags, the oldest first and each once.
func sortedVersions(names []string) []string {
	return slices.SortedFunc(slices.Values(text.Distinct(names)), source.CompareTags)
}

// mergeMoves joins the moves of one dependency to one version, and puts those that the user has asked for before
// those that follow from them.
func mergeMoves(moves []Move) []Move {
	inOneRoot := func(m Move) string { return fmt.Sprint(m.Name, m.From, m.To, m.Roots, m.Reason == "") }
	joinShown := func(first *Move, other Move) {
		first.shownFrom = text.Union(first.shownFrom, other.shownFrom)
		first.shownTo = text.Union(first.shownTo, other.shownTo)
	}
	moves = merge(moves, inOneRoot, joinShown) // of several calls, one's reason will do
	key := func(m Move) string { return fmt.Sprintf("%s %s %q %q %t", m.Kind, m.Name, m.To, m.Reason, m.Downgrade) }
	moves = merge(moves, key, func(first *Move, other Move) {
		joinShown(first, other)
		first.From = append(first.From, other.From...)
		first.Majors = append(first.Majors, other.Majors...)
		first.leavesMajor = first.leavesMajor || other.leavesMajor
		first.Roots = append(first.Roots, other.Roots...)
	})
	for i, m := range moves {
		moves[i].From = sortedVersions(m.From)
		slices.SortStableFunc(m.shownFrom, func(a, b string) int {
			return source.CompareTags(text.TagOf(a), text.TagOf(b))
		})
		moves[i].Roots = text.Distinct(m.Roots)
		moves[i].Majors = slices.Compact(slices.Sorted(slices.Values(m.Majors)))
	}
	slices.SortStableFunc(moves, func(a, b Move) int {
		askedFirst := cmp.Compare(min(len(a.Reason), 1), min(len(b.Reason), 1))
		providersFirst := cmp.Compare(b.Kind, a.Kind)
		return cmp.Or(askedFirst, providersFirst, cmp.Compare(a.Name, b.Name))
	})
	return moves
}
