package solver

import (
	"iter"
	"slices"
)

// candidates yields the releases that are open to a variable, the best first.
func (g *graph) candidates(v *variable) iter.Seq[int] {
	return func(yield func(int) bool) {
		offer := func(i int) bool { return !g.isCandidate(v, i) || yield(i) }
		if v.Goal == Newest {
			walk(v.within, true, offer)
			return
		}
		if v.within.has(v.current) && !offer(v.current) {
			return
		}
		for _, major := range v.majorsByDistance() {
			// A module moves as little as it can.
			// A provider has to be planned and applied anyway, so it takes the newest.
			newestFirst := !v.Module || major.high < v.current || v.current == none
			for _, preferred := range []bool{true, false} {
				offerIf := func(i int) bool { return v.prefers(i) != preferred || offer(i) }
				if !walk(major.intersect(v.within), newestFirst, offerIf) {
					return
				}
			}
		}
	}
}

// walk calls visit for each index of a span, until that returns false. It reports whether it has reached the end.
func walk(s span, backward bool, visit func(int) bool) bool {
	i, step := s.low, 1
	if backward {
		i, step = s.high, -1
	}
	for ; s.has(i); i += step {
		if !visit(i) {
			return false
		}
	}
	return true
}

// majorsByDistance divides the releases other than the current one by their major. First come the newer and then the
// older ones of the current major, then the newer majors, and then the older ones, each with the nearest first.
// A variable that has no release is no nearer to one major than to another, so it gets a single span.
func (v *variable) majorsByDistance() []span {
	if v.current == none {
		return []span{v.within}
	}
	own := v.majorAround(v.current)
	majors := []span{{v.current + 1, own.high}, {own.low, v.current - 1}}
	for major := own; major.high < v.within.high; majors = append(majors, major) {
		major = v.majorAround(major.high + 1)
	}
	for major := own; major.low > v.within.low; majors = append(majors, major) {
		major = v.majorAround(major.low - 1)
	}
	return majors
}

func (v *variable) prefers(i int) bool { return v.Prefers == nil || v.Prefers(v.releases[i]) }

// isCandidate reports whether a variable's own constraints admit a release. A pre-release is a candidate only if the
// variable has it, or something asks for just that one: the goal, those constraints, or a module that is decided.
func (g *graph) isCandidate(v *variable, i int) bool {
	r := v.releases[i]
	if len(v.Constraints) > 0 && !v.Constraints.Admits(r.Version) {
		return false
	}
	if r.Version.Prerelease == "" || i == v.current || v.From != nil && v.To != nil && *v.From == r && *v.To == r {
		return true
	}
	asking := slices.Clone(v.Constraints)
	for _, module := range v.dependents {
		for _, required := range g.between(module, v) {
			if module.decided && required.Constraint != nil {
				asking = append(asking, required.Constraint)
			}
		}
	}
	only, single := asking.Range().Single()
	return single && only == r.Version.String()
}
