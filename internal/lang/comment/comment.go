// Package comment finds the words of the comments around a module call, where teams note the tag that it is on.
package comment

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Word is a word in a comment.
type Word struct {
	Text   string
	Offset int // in the file
	Line   int

	// Beside is set if the comment follows the source on its line.
	Beside bool
	// IsLabel is set if the comment is next to the source or to the start of the block, and gives the word as a value,
	// as in "# v1.0.0" and "# renovate: version=v1.0.0". Any other word is part of the user's own prose.
	IsLabel bool
}

// Names reports whether the word stands for a tag. People leave out the v of a version, and the series before it.
func (w Word) Names(tag string) bool {
	if w.Text == tag {
		return true
	}
	numbers := strings.TrimPrefix(w.Text, "v")
	before, found := strings.CutSuffix(tag, numbers)
	return found && version.MatchString(numbers) && endOfSeries.MatchString(before)
}

// Mentions is [Word.Names], and is also true of a link with the tag in it.
func (w Word) Mentions(tag string) bool {
	return w.Names(tag) || strings.Contains(w.Text+"/", "/"+tag+"/")
}

var (
	version     = lazyregexp.New(`^\d+\.\d`)
	endOfSeries = lazyregexp.New(`(^|[/_@-])v?$`)

	word = lazyregexp.New(`\w+://[^\s"')]+|[\pL\pN_@](?:[\pL\pN_./+@-]*[\pL\pN_])?`)
	// key matches a comment up to the value of a tool's setting.
	key = lazyregexp.New(`(?i)[\s#](?:tag|ref|version|release|frozen|currentValue)=["']?$`)
	// filler matches the words that make no prose of a comment: those that introduce a tag, links and commits.
	filler = lazyregexp.New(`(?i)^(?:tag(?:ged)?|ref|version|release|frozen|renovate|module|git|commit|hash?|sha|` +
		`pin(?:ned)?|for|of|to|at|is|\w+://.*|[\da-f]{7,64})$`)
)

// Around returns the words of the comments in and just above the block that has a module's source on a line.
func Around(src []byte, line int) (words []Word) {
	tokens := lexed.Get(string(src), func(src string) hclsyntax.Tokens {
		tokens, _ := hclsyntax.LexConfig([]byte(src), "", hcl.InitialPos) // whoever parses the file reports its faults
		return tokens
	})
	first, last := blockAt(tokens, line)
	top, aboveSource := startOfComments(tokens, first), startOfComments(tokens, line)
	for _, t := range tokens {
		if at := t.Range.Start.Line; t.Type == hclsyntax.TokenComment && top <= at && at <= last {
			isNext := at <= first || aboveSource <= at && at <= line
			words = append(words, wordsOf(t, at == line, isNext)...)
		}
	}
	return words
}

// lexed has the tokens of the last few files, since one may have hundreds of calls.
var lexed = once.Texts[hclsyntax.Tokens]{Limit: 1 << 20}

// blockAt returns the first and the last line of the outermost block that holds a line, or else that line twice.
func blockAt(tokens hclsyntax.Tokens, line int) (first, last int) {
	depth := 0
	for _, t := range tokens {
		switch at := t.Range.Start.Line; t.Type {
		case hclsyntax.TokenOBrace:
			if depth == 0 {
				first = at
			}
			depth++
		case hclsyntax.TokenCBrace:
			depth--
			if depth == 0 && first <= line && line <= at {
				return first, at
			}
		default:
		}
	}
	return line, line
}

// startOfComments returns the first of the lines just above a line that hold nothing but comments, or else that line.
func startOfComments(tokens hclsyntax.Tokens, line int) int {
	for i, t := range slices.Backward(tokens) {
		if t.Type == hclsyntax.TokenComment && lastLine(t) == line-1 && startsLine(tokens, i) {
			line = t.Range.Start.Line
		}
	}
	return line
}

// startsLine reports whether a token is the first on its line.
func startsLine(tokens hclsyntax.Tokens, i int) bool {
	return i == 0 || lastLine(tokens[i-1]) < tokens[i].Range.Start.Line
}

// lastLine returns the line of a token's last byte. A line break is the last byte of its own line.
func lastLine(t hclsyntax.Token) int {
	return t.Range.Start.Line + strings.Count(strings.TrimSuffix(string(t.Bytes), "\n"), "\n")
}

// wordsOf splits a comment. isNext says that it stands where a label may.
func wordsOf(t hclsyntax.Token, beside, isNext bool) (words []Word) {
	text := string(t.Bytes)
	isProse := func(w string) bool { return !filler.MatchString(w) }
	isRange := strings.ContainsAny(text, "<>~!")
	all := word.FindAllString(text, -1)
	for i, match := range word.FindAllStringIndex(text, -1) {
		before := text[:match[0]]
		isAlone := !slices.ContainsFunc(all[:i], isProse) && !slices.ContainsFunc(all[i+1:], isProse)
		words = append(words, Word{
			Text:    all[i],
			Offset:  t.Range.Start.Byte + match[0],
			Line:    t.Range.Start.Line + strings.Count(before, "\n"),
			Beside:  beside,
			IsLabel: isNext && (isAlone && !isRange || key.MatchString(before)),
		})
	}
	return words
}
