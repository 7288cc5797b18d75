// Package text helps to word messages: it counts, lists, groups, and suggests what a misspelt word was meant to be.
package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
)

// Count returns "1 root" or "2 roots".
func Count(n int, noun string) string { return strconv.Itoa(n) + " " + Plural(n, noun) }

// Plural returns the form of a noun for n things.
func Plural(n int, noun string) string {
	switch {
	case n == 1:
		return noun
	case strings.HasSuffix(noun, "sh"):
		return noun + "es"
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ay") && !strings.HasSuffix(noun, "ey"):
		return strings.TrimSuffix(noun, "y") + "ies"
	}
	return noun + "s"
}

// Strings converts a list of any string type.
func Strings[S ~string](items []S) []string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return words
}

// Join is strings.Join for any string type, with commas.
func Join[S ~string](items []S) string { return strings.Join(Strings(items), ", ") }

// Distinct returns the words sorted, each once.
func Distinct(words []string) []string { return Union(words) }

// Union returns the items of some lists, sorted and each once.
func Union[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Clip(slices.Compact(all))
}

// Some joins the first few items and counts the rest, as in "a, b and 3 more".
func Some[S ~string](items []S, limit int) string {
	if len(items) <= limit {
		return Join(items)
	}
	return fmt.Sprintf("%s and %d more", Join(items[:limit]), len(items)-limit)
}

// Nearest returns the choice that word is most likely a misspelling of, if one is close.
func Nearest[S ~string](word string, choices []S) (S, bool) {
	var best S
	limit := max(2, len(word)/3)
	for _, choice := range choices {
		if d := levenshtein.Distance(strings.ToLower(word), string(choice), nil); d <= limit {
			best, limit = choice, d-1
		}
	}
	return best, best != ""
}

// Choose returns the choice that equals word. Otherwise its error suggests the nearest choice, or lists a few choices.
func Choose[S ~string](what, word string, choices []S) (S, error) {
	for _, choice := range choices {
		if string(choice) == word {
			return choice, nil
		}
	}
	if near, ok := Nearest(word, choices); ok {
		return "", Misspelt(what, word, near)
	}
	return "", fmt.Errorf("unknown %s %q: choose from %s", what, word, Some(choices, 6))
}

// Misspelt is the error for a word whose right spelling is known.
func Misspelt[S ~string](what, word string, meant S) error {
	return fmt.Errorf("unknown %s %q: did you mean %s?", what, word, meant)
}
