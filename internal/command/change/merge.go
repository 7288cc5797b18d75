package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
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

// mergeNotes joins the notes that have the same text.
func mergeNotes(notes []Note) []Note {
	notes = merge(notes, func(n Note) string { return n.Text }, func(first *Note, other Note) {
		first.Roots = append(first.Roots, other.Roots...)
	})
	for i := range notes {
		notes[i].Roots = text.Distinct(notes[i].Roots)
	}
	return notes
}

// mergeDiagnostics joins the diagnostics that would read the same, and puts the one with the most roots first.
func mergeDiagnostics(all []Diagnostic) []Diagnostic {
	all = merge(all, func(d Diagnostic) string { return d.Reason }, func(first *Diagnostic, other Diagnostic) {
		first.Roots = append(first.Roots, other.Roots...)
	})
	for i := range all {
		all[i].Roots = text.Distinct(all[i].Roots)
	}
	slices.SortStableFunc(all, func(a, b Diagnostic) int { return cmp.Compare(len(b.Roots), len(a.Roots)) })
	return all
}

// mergeMoves joins the moves of one dependency to one version, and puts those that the user has asked for before
// those that follow from them.
func mergeMoves(moves []Move) []Move {
	key := func(m Move) string { return fmt.Sprintf("%s %s %q %q", m.Kind, m.Name, m.To, m.Reason) }
	moves = merge(moves, key, func(first *Move, other Move) {
		first.From = append(first.From, other.From...)
		first.Majors = append(first.Majors, other.Majors...)
		first.Roots = append(first.Roots, other.Roots...)
	})
	for i, m := range moves {
		moves[i].From = text.Distinct(m.From)
		moves[i].Roots = text.Distinct(m.Roots)
		moves[i].Majors = slices.Compact(slices.Sorted(slices.Values(m.Majors)))
		slices.SortStableFunc(moves[i].From, func(a, b string) int {
			left, _ := source.VersionOf(a)
			right, _ := source.VersionOf(b)
			return constraint.Compare(left, right)
		})
	}
	slices.SortStableFunc(moves, func(a, b Move) int {
		return cmp.Compare(min(len(a.Reason), 1), min(len(b.Reason), 1))
	})
	return moves
}
