package tgeval

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
)

// Text is a string that remembers where each part was written, and has a hole for each part that is unknown.
//
// It travels as a cty mark on every unknown value and on every string of several lines. After a heredoc has passed
// through locals and other files, a finding can therefore still point at one of its lines, and the text around its
// holes is still known.
type Text []Piece

var _ eval.Mark = (*Text)(nil)

// Piece is a run of known text, or a hole.
type Piece struct {
	Text     string
	Pos      diag.Span
	Verbatim bool // each line break in Text is also a line break in the file, so lines can be counted from Pos

	Reason    *Reason // nil unless the piece is a hole
	Directive bool    // the hole is a condition or a loop, and so often stands for whole lines
	Branches  []Text  // the texts that the hole may stand for, if they are known

	elements *cty.Value // the elements that the hole is sure to have, where it stands for a collection
}

// IsHole reports whether the piece is unknown.
func (p Piece) IsHole() bool { return p.Reason != nil }

// Whitespace holds the characters that count as blank in a template.
const Whitespace = " \t\r\n"

// skipLines moves the piece's position down, past lines that were dropped from the start of its text.
// The position loses its end, because the start keeps its column and so might come to lie after that end.
func (p *Piece) skipLines(count int) {
	if count > 0 {
		p.Pos.Line, p.Pos.EndLine, p.Pos.EndColumn = p.Pos.Line+count, 0, 0
	}
}

// Value returns the text as a cty value, which is unknown if the text has a hole.
func (t Text) Value() cty.Value {
	if t.Reason() != nil {
		return cty.DynamicVal.Mark(&t)
	}
	text := t.Fill("")
	if strings.Contains(text, "\n") {
		return cty.StringVal(text).Mark(&t)
	}
	return cty.StringVal(text) // a finding about a single line is more helpful where the string is used
}

// Reason returns the reason for the first hole, or nil if there is no hole.
func (t Text) Reason() *Reason {
	if i := slices.IndexFunc(t, Piece.IsHole); i >= 0 {
		return t[i].Reason
	}
	return nil
}

// Trim drops the characters in left from the start of the text, and those in right from its end.
func (t Text) Trim(left, right string) Text {
	t = slices.Clone(t)
	for i := range t {
		p := &t[i]
		rest := strings.TrimLeft(p.Text, left)
		if p.Verbatim {
			p.skipLines(strings.Count(p.Text[:len(p.Text)-len(rest)], "\n"))
		}
		p.Text = rest
		if rest != "" || p.IsHole() {
			break
		}
	}
	for i := range slices.Backward(t) {
		t[i].Text = strings.TrimRight(t[i].Text, right)
		if t[i].Text != "" || t[i].IsHole() {
			break
		}
	}
	return t
}

// Patterns returns the strings that the text may be, with a * for each hole. There are several only if the whole
// text is a choice between branches.
func (t Text) Patterns() (texts []string) {
	if len(t) == 1 && t[0].Branches != nil {
		for _, branch := range t[0].Branches {
			texts = append(texts, branch.Patterns()...)
		}
		return texts
	}
	return []string{t.Fill("*")}
}

// Fill returns the text with filler in the place of each hole.
func (t Text) Fill(filler string) string {
	var text strings.Builder
	for _, p := range t {
		text.WriteString(p.Text)
		if p.IsHole() {
			text.WriteString(filler)
		}
	}
	return text.String()
}

// Charge spends the size of the text, and reports whether the budget covered it. It implements [eval.Mark].
func (t Text) Charge(b *eval.Budget) bool {
	for _, p := range t {
		if !b.Spend(eval.ValueCost+len(p.Text)) || p.elements != nil && !b.Charge(*p.elements) {
			return false
		}
		for _, branch := range p.Branches {
			if !branch.Charge(b) {
				return false
			}
		}
	}
	return true
}
