package solver

import (
	"slices"
)

// search changes the choice of a graph. Between two calls of [search.chooseWithin],
// every variable that has moved or has met its goal agrees with all the others.
type search struct {
	*graph
	tries, limit int
}

// agenda is a list of variables that have to be decided, each with the decided variable that it does not agree with.
type agenda struct {
	variable, cause *variable
	rest            *agenda
}

// chooseWithin gives a variable the first of its candidates within a span for which the other variables can be brought
// to agree, and keeps it within that span. If there is none, it changes nothing, and returns why.
func (s *search) chooseWithin(v *variable, within span) (why []Exclusion, ok bool) {
	before := v.within
	v.within, s.tries = within, 0
	why, ok = s.decide(&agenda{variable: v})
	if !ok {
		v.within = before
	}
	return why, ok
}

// decide tries each candidate of the first variable on an agenda, and for each goes on with the rest. On failure it
// takes its choices back, and returns facts that rule out every candidate, given the variables decided before.
func (s *search) decide(todo *agenda) (why []Exclusion, ok bool) {
	for todo != nil && todo.variable.decided {
		todo = todo.rest
	}
	if todo == nil {
		return nil, true
	}
	v := todo.variable
	s.list(v)
	before := v.chosen
	v.decided = true
	defer func() { v.decided = false }()

	if before == none && todo.cause != nil {
		needed, _ := s.clash(v, todo.cause) // or else it could do without any release
		why = []Exclusion{needed}
	}
	var refuted []refutation
	for candidate := range s.candidates(v) {
		v.chosen = candidate
		if alike, fails := s.failsAlike(v, refuted); fails {
			why = append(why, alike...)
			continue
		}
		failure, ok := s.try(todo)
		if ok {
			return nil, true
		}
		if !slices.ContainsFunc(failure, v.isNamedIn) {
			why = failure // no other release of v would help, so the search jumps back to a variable that can
			break
		}
		why = append(why, failure...)
		if r, general := s.refutationOf(v, failure); general {
			refuted = append(refuted, r)
		}
	}
	v.chosen = before
	return why, false
}

// try checks the release that the first variable of an agenda has just been given. It fails if a variable that is
// decided or fixed does not agree with it, and puts any other that does not on the agenda.
func (s *search) try(todo *agenda) (why []Exclusion, ok bool) {
	s.tries++
	if s.tries > s.limit {
		s.fail(ErrLimit)
	}
	if s.err != nil {
		return nil, false
	}
	v, rest := todo.variable, todo.rest
	for other := range s.neighbours(v, todo.cause) {
		switch clash, found := s.clash(v, other); {
		case found && (other.decided || other.isFixed()):
			return []Exclusion{clash}, false
		case found:
			rest = &agenda{other, v, rest}
		}
	}
	permitted, err := s.catalog.Permits(v.Variable, v.release())
	s.fail(err)
	if !permitted {
		return []Exclusion{{Variable: v.Variable, Release: v.release()}}, false
	}
	return s.decide(rest)
}
