package tgconfig

import "slices"

// maxQuestions bounds the memory of a trace. Only a loop asks so many.
const maxQuestions = 100_000

// Trace is all that some evaluations have asked of the files, in order, with the answers. An evaluation depends on
// nothing else but its place and its options, so it has the same result in any store that gives the same answers.
type Trace struct {
	questions []func(*Store) (sameAnswer bool)
}

// add records a question. It does nothing if t is nil.
func (t *Trace) add(question func(*Store) bool) {
	if t != nil && len(t.questions) < maxQuestions {
		t.questions = append(t.questions, question)
	}
}

// include makes t depend on all of another trace, which must be complete.
func (t *Trace) include(other *Trace) { t.add(other.HoldsIn) }

// HoldsIn reports whether a store gives the same answers. The trace must be complete.
// It stops at the first answer that differs, so the store reads no file that an evaluation would not.
func (t *Trace) HoldsIn(s *Store) bool {
	return len(t.questions) < maxQuestions && s.traces.Get(t, func() bool {
		return !slices.ContainsFunc(t.questions, func(sameAnswer func(*Store) bool) bool { return !sameAnswer(s) })
	})
}

// ask puts a question to a view's store, and records it in the view's trace. It is the only way for an evaluation to
// learn anything of the files. The question must not refer to the view, which moves on.
func ask[T comparable](v *View, question func(*Store) T) T {
	answer := question(v.store)
	v.trace.add(func(other *Store) bool { return question(other) == answer })
	return answer
}

// askForNames is [ask] for a question that has a list as its answer.
func askForNames(v *View, question func(*Store) []string) []string {
	answer := question(v.store)
	v.trace.add(func(other *Store) bool { return slices.Equal(question(other), answer) })
	return answer
}
