package drift

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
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

func commit(v view) string { return v.machine.Commit }
func engine(v view) string { return string(v.root.Engine) }

func (vs views) where(keep func(view) bool) views {
	return slices.DeleteFunc(slices.Clone(vs), func(v view) bool { return !keep(v) })
}

// camps groups the views by their value of an aspect, and leaves out the views that have no value.
func (vs views) camps(of aspect) []views {
	return slices.DeleteFunc(screen.GroupBy(vs, of), func(camp views) bool { return of(camp[0]) == "" })
}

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

// minority returns the views outside the largest camp, or nil if that camp has no more than half of the machines.
func (vs views) minority(in aspect) views {
	camps := vs.camps(in)
	slices.SortStableFunc(camps, func(a, b views) int { return len(b) - len(a) })
	if rest := slices.Concat(camps[1:]...); len(rest) < len(camps[0]) {
		return rest
	}
	return nil
}

func (vs views) labels() []string {
	var names []string
	for _, v := range vs {
		names = append(names, v.machine.Label)
	}
	return names
}

// fewNames is how many things a sentence names before it counts the rest.
const fewNames = 3

func (vs views) String() string { return text.Some(vs.labels(), fewNames) }
