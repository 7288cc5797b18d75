package solver

import "slices"

// choiceOf returns the choice for a variable, and reports false if there is nothing to say of it.
func (s solver) choiceOf(v *variable) (Choice, bool) {
	switch {
	case v.chosen == none, v.chosen == v.current && (v.Goal == Follow || v.unfit):
		return Choice{}, false
	case v.current == none && !s.isNeeded(v):
		return Choice{}, false // only a release that was tried and not taken needs it
	}
	c := Choice{Variable: v.Variable, Release: v.release(), HeldBack: v.heldBack}
	if v.Goal != Newest && v.chosen != v.current {
		c.Reason = s.reasonToMove(v)
	}
	return c, true
}

// reasonToMove returns a fact by which a variable's current release disagrees with the final choice, or nil. A partner
// that was asked to move explains most. One that only follows explains least, since each would name the other.
func (s solver) reasonToMove(v *variable) (reason *Exclusion) {
	chosen := v.chosen
	v.chosen = v.current
	defer func() { v.chosen = chosen }()
	for other := range s.neighbours(v, nil) {
		switch clash, found := s.clash(v, other); {
		case found && clash.Partner != nil && other.Goal == Newest:
			return &clash
		case found && (reason == nil || reason.Partner != nil):
			reason = &clash
		}
	}
	return reason
}

// conflict turns the failure of a search within a span into a conflict with no needless member. It searches again
// without each pair of variables in turn, and leaves the pair out if that fails too.
func (s *search) conflict(v *variable, within span, why []Exclusion) Conflict {
	for _, dropped := range pairsIn(why) {
		pairs := pairsIn(why)
		if !slices.Contains(pairs, dropped) {
			continue
		}
		rest := slices.DeleteFunc(pairs, func(p pair) bool { return p == dropped })
		if shorter, ok := s.probe(v, within, rest); !ok {
			why = shorter
		}
	}
	c := Conflict{Variable: v.Variable, Open: map[*Variable]Range{}}
	seen := map[Exclusion]bool{}
	for _, x := range why {
		if !seen[x] {
			seen[x], c.Exclusions = true, append(c.Exclusions, x)
		}
	}
	for _, p := range pairsIn(why) {
		for _, member := range []*variable{s.states[p.module], s.states[p.on]} {
			if open := member.within; member != v && member.Goal != Follow && open.low <= open.high {
				c.Open[member.Variable] = Range{member.releases[open.low], member.releases[open.high]}
			}
		}
	}
	return c
}

// pairsIn returns the pairs of variables between which some exclusions name a requirement, each once.
func pairsIn(why []Exclusion) (pairs []pair) {
	for _, x := range why {
		if x.Requirement != nil && !slices.Contains(pairs, pair{x.Variable, x.Requirement.On}) {
			pairs = append(pairs, pair{x.Variable, x.Requirement.On})
		}
	}
	return pairs
}

// probe is [search.chooseWithin] with only the requirements between some pairs of variables. It changes nothing.
func (s *search) probe(v *variable, within span, pairs []pair) (why []Exclusion, ok bool) {
	before, open := map[*variable]int{v: v.chosen}, v.within
	s.only = map[pair]bool{}
	for _, p := range pairs {
		s.only[p] = true
		for _, member := range []*variable{s.states[p.module], s.states[p.on]} {
			before[member] = member.chosen
		}
	}
	why, ok = s.chooseWithin(v, within)
	for member, chosen := range before {
		member.chosen = chosen
	}
	s.only, v.within = nil, open
	return why, ok
}
