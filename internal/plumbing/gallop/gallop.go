// Package gallop searches a long list where each look is costly, and the answer is likely to be near the start.
package gallop

import "sort"

// First returns the first index below count for which matches is true, or count if there is none.
// It takes ever larger steps, so it assumes that matches stays true from there on. It looks at each of the first four,
// and at the last.
func First(count int, matches func(i int) bool) int {
	for passed := 0; passed < count; {
		next := min(count, max(passed+1, passed*3/2))
		if matches(next - 1) {
			return passed + sort.Search(next-1-passed, func(i int) bool { return matches(passed + i) })
		}
		passed = next
	}
	return count
}
