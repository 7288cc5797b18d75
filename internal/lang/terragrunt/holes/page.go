// Package holes judges whether the unknown parts of a generated file can change what a unit depends on.
//
// Most holes are a region or a bucket, and change nothing. A hole is assumed to hold a value or whole arguments,
// and never a quote or a brace that closes the construct around it.
package holes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// Page is a text made ready for a parser: a placeholder name fills each hole, or a space if the hole stands for whole
// lines.
type Page struct {
	Text string

	// Lines says where each line of Text was written. For the value of an expression, that is the whole expression.
	// For a line that was copied from a file, it is that file's line, with no column and no end.
	Lines []diag.Span

	holes []hole
}

type hole struct {
	trace.Piece
	offset int  // in the page's text
	blank  bool // the hole is filled with a space, and not with a placeholder
}

const placeholder = "terragrunt-unknown"

// LayOut fills the holes of a text.
func LayOut(t trace.Text) Page {
	var p Page
	var text strings.Builder
	fresh := true // the current line is blank so far
	for i, part := range t {
		if part.Doubt != nil {
			part.Text = filling(t, i, text.String(), fresh)
			p.holes = append(p.holes,
				hole{part, text.Len() + strings.Count(part.Text, "\n"), strings.TrimSpace(part.Text) == ""})
		}
		text.WriteString(part.Text)
		if part.Flows {
			part.Pos = diag.Span{Filename: part.Pos.Filename, Line: part.Pos.Line}
		}
		for line := range strings.Lines(part.Text) {
			ends := strings.HasSuffix(line, "\n")
			if fresh && (ends || strings.TrimSpace(line) != "") {
				p.Lines, fresh = append(p.Lines, part.Pos), false
			}
			fresh = fresh || ends
			if ends && part.Flows {
				part.Pos.Line++
			}
		}
	}
	p.Text = text.String()
	return p
}

// filling returns the text that fills the hole t[i], given the text before it and whether its line is blank so far.
func filling(t trace.Text, i int, before string, fresh bool) string {
	switch lines := t[i].Directive && holdsLines(t[i]); {
	case fresh && (lines || endsLine(t[i+1:])):
		return " "
	case lines && !awaitsValue(before):
		return "\n " // a ~ has moved this line break into the directive
	}
	return fmt.Sprintf("%s%d", placeholder, i)
}

func awaitsValue(text string) bool {
	text = strings.TrimRight(text, trace.Whitespace)
	return strings.ContainsAny(text[max(len(text)-1, 0):], "=:?([,")
}

func holdsLines(directive trace.Piece) bool {
	return slices.ContainsFunc(directive.Branches, func(branch trace.Text) bool {
		return slices.ContainsFunc(branch, func(p trace.Piece) bool { return strings.Contains(p.Text, "\n") })
	})
}

func endsLine(rest trace.Text) bool {
	for _, p := range rest {
		if text := strings.TrimLeft(p.Text, " \t\r"); text != "" {
			return text[0] == '\n'
		}
	}
	return true
}

// parse returns nil if the page is not valid native syntax.
func (p Page) parse() *hclsyntax.Body {
	body, problem := syntax.Parse("", []byte(p.Text), false)
	if problem != nil {
		return nil
	}
	return body.(*hclsyntax.Body)
}
