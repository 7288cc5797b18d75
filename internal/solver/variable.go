package solver

import (
	"slices"
	"sort"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

// variable is a [Variable] with its state in a search. It refers to releases by their index.
type variable struct {
	*Variable
	releases []Release // until they are listed, only the current one
	listed   bool

	current, chosen int
	within          span // the releases that are still open to it
	forwardOnly     bool // it has not been listed, and is known not to have to go back
	decided         bool // the search that is under way has chosen its release, and changes it only by going back
	unfit           bool // no release fits, so it is left as it is
	heldBack        *Conflict

	required   map[string]*requirements // by the name of a release
	dependents []*variable              // the modules of which some release has a requirement on it
	ties       []tie
}

// none is the index of the release of a variable that has none.
const none = -1

// span is the indexes from low to high, both included.
type span struct{ low, high int }

func (s span) has(i int) bool { return s.low <= i && i <= s.high }

func (s span) intersect(other span) span { return span{max(s.low, other.low), min(s.high, other.high)} }

// around returns the span that also reaches to an index. For [none], it reaches to the first.
func (s span) around(i int) span { return span{min(s.low, max(i, 0)), max(s.high, i)} }

// variable returns the state of a variable, which it starts if the search has not met it yet.
func (g *graph) variable(given *Variable) *variable {
	v := g.states[given]
	if v != nil {
		return v
	}
	v = &variable{Variable: given, current: none, chosen: none, within: span{0, none}}
	if given.Current != nil {
		v.releases, v.current, v.chosen, v.within = []Release{*given.Current}, 0, 0, span{0, 0}
		v.listed = given.Moves == Nowhere
	}
	g.states[given] = v
	g.variables = append(g.variables, v)
	return v
}

// list asks for a variable's releases, unless it has them. The current one is among them even if it is not published.
func (g *graph) list(v *variable) {
	if v.listed {
		return
	}
	releases, err := g.catalog.Releases(v.Variable)
	g.fail(err)
	v.releases, v.listed = releases, true
	if v.Current != nil {
		at, published := slices.BinarySearchFunc(releases, *v.Current, Compare)
		if !published {
			v.releases = slices.Insert(slices.Clone(releases), at, *v.Current)
		}
		v.current, v.chosen = at, at
	}
	v.within = span{0, len(v.releases) - 1}
	if v.Moves == Forward || v.forwardOnly {
		v.within.low = max(v.current, 0)
	}
}

// release returns the release that is chosen for the variable, which must have one.
func (v *variable) release() Release {
	if v.chosen == v.current {
		return *v.Current
	}
	return v.releases[v.chosen]
}

// fix keeps the variable on the release that is chosen for it.
func (v *variable) fix() { v.within = span{v.chosen, v.chosen} }

// isFixed reports whether the chosen release is the only one that is left to the variable.
func (v *variable) isFixed() bool { return v.listed && v.within == span{v.chosen, v.chosen} }

// isOpen reports whether more than one release is left to the variable.
func (v *variable) isOpen() bool { return v.within.low < v.within.high }

// goalSpan returns the releases from [Variable.From] to [Variable.To].
func (v *variable) goalSpan() span {
	goal := span{0, len(v.releases) - 1}
	if v.From != nil {
		goal.low, _ = slices.BinarySearchFunc(v.releases, *v.From, Compare)
	}
	if v.To != nil {
		goal.high = sort.Search(len(v.releases), func(i int) bool { return Compare(v.releases[i], *v.To) > 0 }) - 1
	}
	return goal
}

// majorAround returns the releases that have the same major as the i-th.
func (v *variable) majorAround(i int) span {
	isSame := func(j int) bool { return constraint.SameMajor(v.releases[j].Version, v.releases[i].Version) }
	later := sort.Search(len(v.releases)-i, func(n int) bool { return !isSame(i + n) })
	return span{sort.Search(i, isSame), i + later - 1}
}

// isNamedIn reports whether the variable has a part in an exclusion.
func (v *variable) isNamedIn(x Exclusion) bool {
	return x.Variable == v.Variable || x.Partner == v.Variable || x.Requirement != nil && x.Requirement.On == v.Variable
}
