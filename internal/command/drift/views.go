package drift

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// view is one root on one machine. It may be narrowed to one provider or one module call in that root.
type view struct {
	machine  *Machine
	root     *snapshot.Root
	provider *snapshot.Provider
	module   *snapshot.Module
}

// views holds the views of the same root, provider or call on several machines.
type views []view

// aspect reads one value from a view. It returns "" for a value that was not seen, and "" never counts as a difference.
type aspect func(view) string

// commit and engine are the aspects that several comparisons share.
func commit(v view) string { return v.machine.Commit }
func engine(v view) string { return string(v.root.Engine) }

// where returns the views that pass a test.
func (vs views) where(keep func(view) bool) views {
	return slices.DeleteFunc(slices.Clone(vs), func(v view) bool { return !keep(v) })
}

// groupBy groups the views by their value of an aspect, and leaves out the views that have no value.
func (vs views) groupBy(of aspect) []views {
	return slices.DeleteFunc(text.GroupBy(vs, of), func(group views) bool { return of(group[0]) == "" })
}

// differ reports whether the views have more than one value of an aspect, not counting "".
func (vs views) differ(in aspect) bool {
	first := ""
	for _, v := range vs {
		switch value := in(v); {
		case first == "":
			first = value
		case value != "" && value != first:
			return true
		}
	}
	return false
}

// minority returns the views outside the largest group, or nil if that group has no more than half of the machines.
func (vs views) minority(in aspect) views {
	groups := vs.groupBy(in)
	slices.SortStableFunc(groups, func(a, b views) int { return len(b) - len(a) })
	if rest := slices.Concat(groups[1:]...); len(rest) < len(groups[0]) {
		return rest
	}
	return nil
}

// labels returns the labels of the views' machines.
func (vs views) labels() []string {
	var names []string
	for _, v := range vs {
		names = append(names, v.machine.Label)
	}
	return names
}

// fewNames is how many things a sentence names before it counts the rest.
const fewNames = 3

// String names the first few of the views' machines, and counts the rest.
func (vs views) String() string { return text.Some(vs.labels(), fewNames) }
