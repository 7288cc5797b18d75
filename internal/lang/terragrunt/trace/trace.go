// Package trace represents values that are only partly known, with the reason for each unknown part.
package trace

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
)

// Doubt is an expression whose value lockaudit cannot know.
type Doubt struct {
	What string // names the expression and, unless that is obvious, says why its value is unknown
	Pos  diag.Span

	Remedy       string // how to make the value known, or "" if nothing particular can be said
	Failure      string // why Terragrunt is sure to fail on the expression, or ""
	NeedsSetting bool   // Remedy names a key of the config file
	Lack
	// The value comes from the process or a private file, and is treated as unknown so that no report can show it.
	Private bool
}

// Lack is what an expression has not found, and a pipeline may supply before it runs Terragrunt.
type Lack struct {
	Files    []string // any one of these would do
	Variable bool     // of the environment
}

// Lacks reports whether anything is lacking.
func (l Lack) Lacks() bool { return l.Files != nil || l.Variable }

// Text is a string that remembers where each part was written, and has a hole for each part that is unknown.
//
// It travels as a cty mark on every unknown value and on every string of several lines. After a heredoc has passed
// through locals and other files, its lines can therefore still be blamed, and the text around its holes is still
// known.
type Text []Piece

// Piece is a run of known text, or a hole.
type Piece struct {
	Text  string
	Pos   diag.Span
	Flows bool // each line break in Text is also a line break in the file

	Doubt     *Doubt // nil unless the piece is a hole
	Directive bool   // the hole is a condition or a loop, and so often stands for whole lines
	Branches  []Text // the texts that the hole may stand for, if they are known

	elements *cty.Value // the elements that the hole is sure to have, where it stands for a collection
}

// Whitespace holds the characters that count as blank in a template.
const Whitespace = " \t\r\n"

// SkipLines moves the piece's position down, past lines that were dropped from the start of its text.
// The position loses its end, because the start keeps its column and so might come to lie after that end.
func (p *Piece) SkipLines(count int) {
	if count > 0 {
		p.Pos.Line, p.Pos.EndLine, p.Pos.EndColumn = p.Pos.Line+count, 0, 0
	}
}

// Value returns the text as a cty value, which is unknown if the text has a hole.
func (t Text) Value() cty.Value {
	text, known := t.join()
	switch {
	case !known:
		return cty.DynamicVal.Mark(&t)
	case strings.Contains(text, "\n"):
		return cty.StringVal(text).Mark(&t)
	}
	return cty.StringVal(text) // a string without line breaks is better blamed where it is used
}

func (t Text) join() (text string, known bool) {
	var b strings.Builder
	for _, p := range t {
		if p.Doubt != nil {
			return "", false
		}
		b.WriteString(p.Text)
	}
	return b.String(), true
}

// Doubt returns the reason for the first hole, or nil if there is no hole.
func (t Text) Doubt() *Doubt {
	if i := slices.IndexFunc(t, func(p Piece) bool { return p.Doubt != nil }); i >= 0 {
		return t[i].Doubt
	}
	return nil
}

// Trim drops the characters in left from the start of the text, and those in right from its end.
func (t Text) Trim(left, right string) Text {
	t = slices.Clone(t)
	for i := range t {
		p := &t[i]
		rest := strings.TrimLeft(p.Text, left)
		if p.Flows {
			p.SkipLines(strings.Count(p.Text[:len(p.Text)-len(rest)], "\n"))
		}
		p.Text = rest
		if rest != "" || p.Doubt != nil {
			break
		}
	}
	for i := range slices.Backward(t) {
		t[i].Text = strings.TrimRight(t[i].Text, right)
		if t[i].Text != "" || t[i].Doubt != nil {
			break
		}
	}
	return t
}

// Possibilities returns the strings that the text may be, with a * for each hole.
// There are several only if the whole text is a choice between branches.
func (t Text) Possibilities() (texts []string) {
	if len(t) == 1 && t[0].Branches != nil {
		for _, branch := range t[0].Branches {
			texts = append(texts, branch.Possibilities()...)
		}
		return texts
	}
	var text strings.Builder
	for _, p := range t {
		text.WriteString(p.Text)
		if p.Doubt != nil {
			text.WriteByte('*')
		}
	}
	return []string{text.String()}
}

// Weigh implements [eval.Mark].
func (t Text) Weigh(b *eval.Budget) bool {
	for _, p := range t {
		if !b.Spend(eval.ValueCost+len(p.Text)) || p.elements != nil && !b.Weigh(*p.elements) {
			return false
		}
		for _, branch := range p.Branches {
			if !branch.Weigh(b) {
				return false
			}
		}
	}
	return true
}
