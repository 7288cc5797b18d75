package drift

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// view is one root on one machine, and maybe one provider or one module in it.
type view struct {
	machine  *Machine
	root     *snapshot.Root
	provider *snapshot.Provider
	module   *snapshot.Module
}

// views are of the same thing on several machines.
type views []view

// aspect reads one value from a view. It gives "" for what was not seen, which never differs from anything.
type aspect func(view) string

func commit(v view) string { return v.machine.Commit }
func engine(v view) string { return string(v.root.Engine) }

func (vs views) where(keep func(view) bool) views {
	return slices.DeleteFunc(slices.Clone(vs), func(v view) bool { return !keep(v) })
}

// camps sorts the views that show an aspect by its value.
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

// minority returns all but the largest camp, if that has more than half of the machines.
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
