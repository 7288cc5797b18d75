package terragrunt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
)

// A generated file has a hole for each value that is unknown. Most holes are a region or a bucket, and change no
// dependency. The hole*.go files tell those from the others. A hole is assumed to hold a value or whole arguments, and
// never a quote or a brace that closes the construct around it.

// filledText is the text of a generated file, made ready for a parser: a placeholder name fills each hole, or a space
// if the hole stands for whole lines.
type filledText struct {
	text  string
	holes []hole

	// origins says where each line of text was written. For the value of an expression, that is the whole expression.
	// For a line that was copied from a file, it is that file's line, with no column and no end.
	origins []diag.Span
}

// hole is an unknown part of a [filledText].
type hole struct {
	tgeval.Piece
	offset int  // in the filled text
	blank  bool // the hole is filled with a space, and not with a placeholder
}

const placeholder = "terragrunt-unknown"

// fillHoles fills the holes of a text, and records where each of its lines was written.
func fillHoles(t tgeval.Text) filledText {
	var f filledText
	var text strings.Builder
	lineIsBlank := true // so far
	for i, piece := range t {
		if piece.IsHole() {
			piece.Text = fillerFor(t, i, text.String(), lineIsBlank)
			offset := text.Len() + strings.Count(piece.Text, "\n")
			f.holes = append(f.holes, hole{Piece: piece, offset: offset, blank: strings.TrimSpace(piece.Text) == ""})
		}
		text.WriteString(piece.Text)
		if piece.Verbatim {
			piece.Pos = diag.Span{Filename: piece.Pos.Filename, Line: piece.Pos.Line}
		}
		for line := range strings.Lines(piece.Text) {
			ends := strings.HasSuffix(line, "\n")
			if lineIsBlank && (ends || strings.TrimSpace(line) != "") {
				f.origins = append(f.origins, piece.Pos)
				lineIsBlank = false
			}
			lineIsBlank = lineIsBlank || ends
			if ends && piece.Verbatim {
				piece.Pos.Line++
			}
		}
	}
	f.text = text.String()
	return f
}

// fillerFor returns the text that fills the hole t[i], given the text before it and whether its line is blank so far.
func fillerFor(t tgeval.Text, i int, before string, lineIsBlank bool) string {
	switch lines := t[i].Directive && spansLines(t[i]); {
	case lineIsBlank && (lines || startsWithLineBreak(t[i+1:])):
		return " "
	case lines && !expectsValue(before):
		return "\n " // a ~ has moved this line break into the directive
	}
	return fmt.Sprintf("%s%d", placeholder, i)
}

// expectsValue reports whether a text ends where a value has to follow.
func expectsValue(text string) bool {
	text = strings.TrimRight(text, tgeval.Whitespace)
	return strings.ContainsAny(text[max(len(text)-1, 0):], "=:?([,")
}

// spansLines reports whether a branch of a condition or a loop has a line break.
func spansLines(directive tgeval.Piece) bool {
	return slices.ContainsFunc(directive.Branches, func(branch tgeval.Text) bool {
		return slices.ContainsFunc(branch, func(p tgeval.Piece) bool { return strings.Contains(p.Text, "\n") })
	})
}

// startsWithLineBreak reports whether nothing but blanks comes before the first line
// break of a text, or before its end.
func startsWithLineBreak(rest tgeval.Text) bool {
	for _, p := range rest {
		if text := strings.TrimLeft(p.Text, " \t\r"); text != "" {
			return text[0] == '\n'
		}
	}
	return true
}

// parse returns nil if the text is not valid native syntax.
func (f filledText) parse() *hclsyntax.Body {
	body, invalid := syntax.Parse("", []byte(f.text), false)
	if invalid != nil {
		return nil
	}
	return body.(*hclsyntax.Body)
}
