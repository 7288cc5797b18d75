package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Line escapes every character that a terminal or a CI log would act on, line ends included.
func Line(s string) string { return escape(s, isControl) }

// Bytes is [Line] for a line of a patch. It keeps the bytes that are not UTF-8, as in a Latin-1 comment, since the
// patch would not apply without them.
func Bytes(s string) string {
	return escape(s, func(r rune) bool { return r != utf8.RuneError && isControl(r) })
}

// escape writes each character that needsEscape selects as Go would in a string, such as \x1b. It is not asked
// about printable ASCII, and a text with nothing else is not copied.
func escape(s string, needsEscape func(rune) bool) string {
	var b strings.Builder
	for {
		plain := 0
		for plain < len(s) && ' ' <= s[plain] && s[plain] <= '~' {
			plain++
		}
		if plain == len(s) {
			return breakLogCommands(b.String() + s)
		}
		b.WriteString(s[:plain])
		r, size := utf8.DecodeRuneInString(s[plain:])
		character := s[plain : plain+size]
		if needsEscape(r) {
			quoted := strconv.QuoteToASCII(character)
			character = quoted[1 : len(quoted)-1]
		}
		b.WriteString(character)
		s = s[plain+size:]
	}
}

// breakLogCommands escapes what a CI runner takes for a command in a log: :: at the start of a line, and ##[ anywhere.
func breakLogCommands(s string) string {
	blank := func(r rune) bool { return unicode.In(r, unicode.Zs, unicode.Cf) }
	if strings.HasPrefix(strings.TrimLeftFunc(s, blank), "::") {
		s = strings.Replace(s, ":", `\x3a`, 1)
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "##[", `##\x5b`), "##vso[", `##vso\x5b`)
}

// isControl reports whether a character could move the cursor, reorder the text or end the line, or is not valid UTF-8.
func isControl(r rune) bool {
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Markdown keeps s from being read as markup, a link or a mention, in a paragraph or in a table's cell.
func Markdown(s string) string {
	escaped := emoji.ReplaceAllString(markdownEscapes.Replace(Line(s)), ":&#8288;$1")
	if opensBlock.MatchString(s) {
		return "&#8288;" + escaped
	}
	return escaped
}

var (
	emoji = lazyregexp.New(`:((?:[a-z0-9+-]|\\_)+:)`)
	// Code, a GitLab quick action, a list or a rule.
	opensBlock = lazyregexp.New(`^([ /]|([-+]|\d+[.)])( |$)|[-=]{2})`)
)

// markdownEscapes also puts a word joiner into mentions, references and URLs, since GitHub and GitLab make links of
// those even when they are escaped.
var markdownEscapes = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
	"|", `\|`, "~", `\~`, "$", `\$`, "!", "\\!&#8288;", "@", "@&#8288;", "#", "\\#&#8288;",
	"://", ":&#8288;//", "www.", "www&#8288;.",
)
