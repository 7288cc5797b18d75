package fix

import (
	"fmt"
	"slices"
)

// without returns a copy of a list without the unwanted items.
func without[T comparable](all, unwanted []T) []T {
	return where(all, func(item T) bool { return !slices.Contains(unwanted, item) })
}

// where returns a copy of a list with only the items that keep accepts.
func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// messages is a list of sentences for the user, in which each stands once.
type messages []string

// add appends the sentences that the list does not have yet.
func (l *messages) add(more ...string) {
	for _, line := range more {
		if !slices.Contains(*l, line) {
			*l = append(*l, line)
		}
	}
}

func (l *messages) addf(format string, args ...any) { l.add(fmt.Sprintf(format, args...)) }
