package solver

import (
	"cmp"
	"iter"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

// graph is the variables, each with a release chosen for it, and the requirements between them that are known so far.
type graph struct {
	catalog   Catalog
	variables []*variable
	states    map[*Variable]*variable
	pairs     map[pair]bool

	only map[pair]bool // unless it is nil, no requirement counts but those between these variables
	err  error         // the first; after it, every search fails at once
}

// pair is a module, and a variable on which some of its releases have requirements.
type pair struct{ module, on *Variable }

func newGraph(p Problem, catalog Catalog) *graph {
	g := &graph{catalog: catalog, states: map[*Variable]*variable{}, pairs: map[pair]bool{}}
	for _, v := range p.Variables {
		g.variable(v)
	}
	g.each(func(v *variable) { g.requirements(v) })
	return g
}

// fail ends the search with an error, unless that is nil.
func (g *graph) fail(err error) { g.err = cmp.Or(g.err, err) }

// each takes a step for every variable, including any that the steps bring in.
func (g *graph) each(step func(*variable)) {
	for i := 0; i < len(g.variables) && g.err == nil; i++ {
		step(g.variables[i])
	}
}

// requirements is what one release of a module requires.
type requirements struct {
	on []*variable // in the order of the catalog, so that every run gives the same answer
	of map[*variable][]Requirement
}

// requirements returns what the release that is chosen for a variable requires, and asks the catalog the first time.
func (g *graph) requirements(v *variable) requirements {
	if !v.Module || v.chosen == none {
		return requirements{}
	}
	release := v.release()
	if known := v.required[release.Name]; known != nil {
		return *known
	}
	all, err := g.catalog.Requirements(v.Variable, release)
	g.fail(err)
	required := &requirements{of: make(map[*variable][]Requirement, len(all))}
	for _, r := range all {
		on := g.variable(r.On)
		if required.of[on] == nil {
			required.on = append(required.on, on)
		}
		required.of[on] = append(required.of[on], r)
		if p := (pair{v.Variable, r.On}); !g.pairs[p] {
			g.pairs[p], on.dependents = true, append(on.dependents, v)
		}
	}
	if v.required == nil {
		v.required = map[string]*requirements{}
	}
	v.required[release.Name] = required
	return *required
}

// between returns the requirements that the chosen release of a module has on another variable.
func (g *graph) between(module, on *variable) []Requirement {
	if on.Module || g.only != nil && !g.only[pair{module.Variable, on.Variable}] {
		return nil
	}
	return g.requirements(module).of[on]
}

// isNeeded reports whether a variable has a goal, or the chosen release of some module requires it.
func (g *graph) isNeeded(v *variable) bool {
	requiresIt := func(module *variable) bool { return g.between(module, v) != nil }
	return v.Goal != Follow || slices.ContainsFunc(v.dependents, requiresIt)
}

// tie keeps a variable in the major of a partner, or on its very version.
type tie struct {
	partner *variable
	exactly bool
}

func (t tie) holds(a, b constraint.Version) bool {
	return a == b || !t.exactly && constraint.SameMajor(a, b)
}

// neighbours yields the variables that may disagree with the chosen release of v. It starts with cause, unless that is
// nil, since most releases of a module that is in the way fail for the same variable.
func (g *graph) neighbours(v, cause *variable) iter.Seq[*variable] {
	return func(yield func(*variable) bool) {
		if cause != nil && !yield(cause) {
			return
		}
		for _, t := range v.ties {
			if !yield(t.partner) {
				return
			}
		}
		others := v.dependents
		if v.Module {
			others = g.requirements(v).on
		}
		for _, other := range others {
			if !yield(other) {
				return
			}
		}
	}
}

// clash returns the fact by which the chosen releases of two variables disagree, and reports whether there is one.
func (g *graph) clash(v, other *variable) (Exclusion, bool) {
	for _, t := range v.ties {
		if t.partner == other && !t.holds(v.release().Version, other.release().Version) {
			return Exclusion{Variable: v.Variable, Release: v.release(), Partner: other.Variable}, true
		}
	}
	module, on := v, other
	if other.Module {
		module, on = other, v
	}
	required := g.between(module, on)
	for i, r := range required {
		if on.chosen == none || r.excludes(on.release().Version) {
			return Exclusion{Variable: module.Variable, Release: module.release(), Requirement: &required[i]}, true
		}
	}
	return Exclusion{}, false
}
