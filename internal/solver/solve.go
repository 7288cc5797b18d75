package solver

import "slices"

// solver takes the steps of [Solve], each by searches.
type solver struct{ *search }

// Solve returns the best choice for a problem. Each step below narrows the releases of some variables as far as the
// earlier steps leave room, so their order is the order of weight.
//
// A variable whose goal cannot be met gets a conflict, and then the newest release short of the goal that can be had.
// Solve fails with an error of the catalog, or with [ErrLimit].
func Solve(p Problem, catalog Catalog) (*Solution, error) { return solve(p, catalog, Limit) }

func solve(p Problem, catalog Catalog, limit int) (*Solution, error) {
	s := solver{&search{graph: newGraph(p, catalog), limit: limit}}
	solution := &Solution{Conflicts: s.meetGoals()}
	s.each(s.goForward)
	s.each(s.takeNewest)
	s.keepTogether(p.Together)
	s.providersThenModules(s.stay)
	s.providersThenModules(s.takeNearestMajor)
	s.modulesThenProviders(s.takeBest)
	for _, v := range s.variables {
		if c, chosen := s.choiceOf(v); chosen {
			solution.Choices = append(solution.Choices, c)
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	return solution, nil
}

// eachOfKind is [graph.each] for the modules, or for the other variables.
func (s solver) eachOfKind(module bool, step func(*variable)) {
	s.each(func(v *variable) {
		if v.Module == module {
			step(v)
		}
	})
}

// providersThenModules gives the providers their way first, since a provider's move reaches every resource of a root.
func (s solver) providersThenModules(step func(*variable)) {
	s.eachOfKind(false, step)
	s.eachOfKind(true, step)
}

// modulesThenProviders gives the modules their way first, since a provider can only take what they admit.
func (s solver) modulesThenProviders(step func(*variable)) {
	s.eachOfKind(true, step)
	s.eachOfKind(false, step)
}

// meetGoals brings each variable that has a goal within its bounds, and returns a conflict for each that it cannot.
// Such a variable still ends between those bounds and its current release.
func (s solver) meetGoals() (conflicts []Conflict) {
	s.each(func(v *variable) {
		if v.Goal != Follow {
			s.list(v)
			v.within = v.within.intersect(v.goalSpan().around(v.current))
		}
	})
	s.each(func(v *variable) {
		if v.Goal == Follow {
			return
		}
		goal := v.within.intersect(v.goalSpan())
		why, ok := s.chooseWithin(v, goal)
		if ok {
			return
		}
		conflicts = append(conflicts, s.conflict(v, goal, why))
		if _, ok := s.chooseWithin(v, v.within); !ok {
			v.unfit = true
		}
	})
	return conflicts
}

// goForward keeps a variable from going back, if it need not.
func (s solver) goForward(v *variable) {
	switch {
	case v.Moves != BackIfNeeded || v.current == none:
	case v.listed:
		s.narrow(v, span{v.current, v.within.high})
	default:
		v.forwardOnly = true
	}
}

// takeNewest fixes a variable whose goal is [Newest] on the newest release that can be had, and records what stands
// against the newer ones.
func (s solver) takeNewest(v *variable) {
	if v.Goal != Newest || v.unfit {
		return
	}
	for v.chosen < v.within.high {
		newer := span{v.chosen + 1, v.within.high}
		why, ok := s.chooseWithin(v, newer)
		if ok {
			continue
		}
		if len(why) > 0 {
			v.heldBack = new(s.conflict(v, newer, why))
		}
		break
	}
	v.fix()
}

// keepTogether ties the variables of each group to one major, and then those that have one version now to one version.
// A group that cannot be kept whole falls into parts.
func (s solver) keepTogether(groups [][]*Variable) {
	for _, exactly := range []bool{false, true} {
		for _, group := range groups {
			var parts []*variable // the first variable of each
			for _, member := range group {
				v := s.variable(member)
				if !slices.ContainsFunc(parts, func(first *variable) bool { return s.tie(v, first, exactly) }) {
					parts = append(parts, v)
				}
			}
		}
	}
}

// tie makes two variables agree from now on, and reports whether they can.
func (s solver) tie(a, b *variable, exactly bool) bool {
	toB := tie{b, exactly}
	if a.Current == nil || b.Current == nil || !toB.holds(a.Current.Version, b.Current.Version) {
		return false
	}
	a.ties, b.ties = append(a.ties, toB), append(b.ties, tie{a, exactly})
	if toB.holds(a.release().Version, b.release().Version) {
		return true
	}
	s.list(a)
	_, ok := s.chooseWithin(a, a.within)
	if !ok {
		a.ties, b.ties = a.ties[:len(a.ties)-1], b.ties[:len(b.ties)-1]
	}
	return ok
}

// stay fixes a variable on its current release, if it can have that.
func (s solver) stay(v *variable) {
	if v.current != none {
		v.listed = true // the releases of one that has not moved so far will never be needed
		s.narrow(v, span{v.current, v.current})
	}
}

// takeNearestMajor keeps a variable that has to move in the nearest major that it can reach.
func (s solver) takeNearestMajor(v *variable) {
	if v.current != none && v.isOpen() {
		s.chooseWithin(v, v.within)
		v.within = v.within.intersect(v.majorAround(v.chosen))
	}
}

// takeBest fixes a variable that has to move on the first of its [graph.candidates] that can be had.
func (s solver) takeBest(v *variable) {
	if v.chosen != none && v.isOpen() && (v.current != none || s.isNeeded(v)) {
		s.chooseWithin(v, v.within)
		v.fix()
	}
}

// narrow keeps a variable within a span from now on, if there is a choice that allows it.
func (s solver) narrow(v *variable, to span) {
	to = to.intersect(v.within)
	if to.has(v.chosen) {
		v.within = to
	} else {
		s.chooseWithin(v, to)
	}
}
