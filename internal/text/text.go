// Package text words messages, and keeps text from a repository inert in them.
package text

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agext/levenshtein"
)

// Count returns "1 root" or "2 roots".
func Count(n int, noun string) string { return strconv.Itoa(n) + " " + Plural(n, noun) }

// Plural returns the form of a noun for n things.
func Plural(n int, noun string) string {
	switch {
	case n == 1:
		return noun
	case strings.HasSuffix(noun, "y"):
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
func Distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

// Some joins the first few items and counts the rest.
func Some[S ~string](items []S, limit int) string {
	if len(items) <= limit {
		return Join(items)
	}
	return fmt.Sprintf("%s and %d more", Join(items[:limit]), len(items)-limit)
}

// Inert spells out every character that a terminal or a CI log would act on, line ends included.
func Inert(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if active(r) {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return defuse(b.String())
}

// defuse breaks up the commands that a CI runner reads from a log: :: at the start of a line, and ##[ anywhere.
func defuse(s string) string {
	blank := func(r rune) bool { return unicode.In(r, unicode.Zs, unicode.Cf) }
	if strings.HasPrefix(strings.TrimLeftFunc(s, blank), "::") {
		s = strings.Replace(s, ":", `\x3a`, 1)
	}
	return logCommands.Replace(s)
}

var logCommands = strings.NewReplacer("##[", `##\x5b`, "##vso[", `##vso\x5b`)

func active(r rune) bool {
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Markdown keeps s from being read as markup, a link or a mention, in a paragraph or in a table's cell.
func Markdown(s string) string {
	escaped := emoji.ReplaceAllString(markdownEscapes.Replace(Inert(s)), ":&#8288;$1")
	if opensBlock.MatchString(s) {
		return "&#8288;" + escaped
	}
	return escaped
}

var (
	emoji      = regexp.MustCompile(`:((?:[a-z0-9+-]|\\_)+:)`)
	opensBlock = regexp.MustCompile(`^([ /]|([-+]|\d+[.)])( |$)|[-=]{2})`) // code, a GitLab quick action, a list or a rule
)

// A word joiner breaks up what the forges would link even when it is escaped.
var markdownEscapes = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
	"|", `\|`, "~", `\~`, "$", `\$`, "!", "\\!&#8288;", "@", "@&#8288;", "#", "\\#&#8288;", "://", ":&#8288;//", "www.", "www&#8288;.",
)

// Shell quotes s as one word for a POSIX shell.
func Shell(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./,+@%", r)
	}
	switch {
	case Inert(s) != s:
		return "$'" + Inert(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(s)) + "'"
	case s == "" || strings.ContainsFunc(s, special):
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	return s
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

// Choose returns the choice that equals word. Its error offers the nearest one, or lists a few.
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
