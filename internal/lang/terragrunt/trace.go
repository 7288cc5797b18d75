package terragrunt

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// trace is a value as text, with where each part was written and a hole for each part that is unknown.
// It travels as a cty mark, on every unknown value and on every string of several lines. So a heredoc is still the
// user's own lines, and is still known around its holes, after it has passed through locals and other files.
type trace []piece

// piece is a run of text, or a hole.
type piece struct {
	text  string
	pos   syntax.Span
	flows bool // each line end in the text is one in the file

	doubt     *Doubt  // it is a hole
	directive bool    // of a condition or a loop, which often stands for whole lines
	branches  []trace // the hole is one of these, if there are any
}

// unknown returns a value of which nothing is known.
func unknown(d *Doubt) cty.Value { return trace{{doubt: d, pos: d.Pos}}.value() }

func (t trace) value() cty.Value {
	text, known := t.text()
	switch {
	case !known:
		return cty.DynamicVal.Mark(&t)
	case strings.Contains(text, "\n"):
		return cty.StringVal(text).Mark(&t)
	}
	return cty.StringVal(text) // within a line, the place where it is used says more
}

func (t trace) text() (text string, known bool) {
	var b strings.Builder
	for _, p := range t {
		if p.doubt != nil {
			return "", false
		}
		b.WriteString(p.text)
	}
	return b.String(), true
}

func (t trace) doubt() *Doubt {
	if i := slices.IndexFunc(t, func(p piece) bool { return p.doubt != nil }); i >= 0 {
		return t[i].doubt
	}
	return nil
}

// markOf returns the trace that a value itself carries, or nil.
func markOf(v cty.Value) trace {
	for mark := range v.Marks() {
		return *mark.(*trace)
	}
	return nil
}

// traceOf returns a value as text, which was written at pos unless it says otherwise. It reports false for what is no text.
func traceOf(v cty.Value, pos syntax.Span) (trace, bool) {
	if t := markOf(v); t != nil {
		return t, true
	}
	text, ok := syntax.AsString(bare(v))
	return trace{{text: text, pos: pos}}, ok
}

func bare(v cty.Value) cty.Value {
	v, _ = v.Unmark()
	return v
}

// doubtIn returns why the first unknown part of a value is unknown, or nil.
func doubtIn(v cty.Value) *Doubt {
	for _, part := range cty.DeepValues(v) {
		if d := markOf(part).doubt(); d != nil {
			return d
		}
	}
	return nil
}

// trim drops the characters in left from the start, and those in right from the end.
func (t trace) trim(left, right string) trace {
	t = slices.Clone(t)
	for i := range t {
		p := &t[i]
		rest := strings.TrimLeft(p.text, left)
		if p.flows {
			p.pos.Line += strings.Count(p.text[:len(p.text)-len(rest)], "\n")
		}
		if p.text = rest; rest != "" || p.doubt != nil {
			break
		}
	}
	for i := range slices.Backward(t) {
		if t[i].text = strings.TrimRight(t[i].text, right); t[i].text != "" || t[i].doubt != nil {
			break
		}
	}
	return t
}

// possibilities returns the texts that a value may be, with a * for each hole, as far as it is a choice between texts.
func (t trace) possibilities() (texts []string) {
	if len(t) == 1 && t[0].branches != nil {
		for _, branch := range t[0].branches {
			texts = append(texts, branch.possibilities()...)
		}
		return texts
	}
	var text strings.Builder
	for _, p := range t {
		if text.WriteString(p.text); p.doubt != nil {
			text.WriteByte('*')
		}
	}
	return []string{text.String()}
}
