package terragrunt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// page is a trace as text that can be parsed: a name stands in each hole, or a space where a hole stands for whole lines.
// A hole is taken to hold a value or whole arguments, and never a quote or a brace that ends what is around it.
type page struct {
	text  string
	holes []hole
	lines []syntax.Span // with no column where the line's own is right
}

type hole struct {
	piece
	offset int
	blank  bool
}

const placeholder = "terragrunt-unknown"

func layOut(t trace) page {
	var p page
	var text strings.Builder
	fresh := true // the line has only space so far
	for i, part := range t {
		if part.doubt != nil {
			part.text = filling(t, i, text.String(), fresh)
			p.holes = append(p.holes, hole{part, text.Len() + strings.Count(part.text, "\n"), strings.TrimSpace(part.text) == ""})
		}
		text.WriteString(part.text)
		if part.flows {
			part.pos.Column = 0
		}
		for line := range strings.Lines(part.text) {
			ends := strings.HasSuffix(line, "\n")
			if fresh && (ends || strings.TrimSpace(line) != "") {
				p.lines, fresh = append(p.lines, part.pos), false
			}
			if fresh = fresh || ends; ends && part.flows {
				part.pos.Line++
			}
		}
	}
	p.text = text.String()
	return p
}

// filling returns what stands in the hole at t[i], after some text.
func filling(t trace, i int, before string, fresh bool) string {
	switch lines := t[i].directive && holdsLines(t[i]); {
	case fresh && (lines || endsLine(t[i+1:])):
		return " "
	case lines && !awaitsValue(before):
		return "\n " // the line end that a ~ has moved into the directive
	}
	return fmt.Sprintf("%s%d", placeholder, i)
}

func awaitsValue(text string) bool {
	text = strings.TrimRight(text, whitespace)
	return strings.ContainsAny(text[max(len(text)-1, 0):], "=:?([,")
}

func holdsLines(directive piece) bool {
	return slices.ContainsFunc(directive.branches, func(branch trace) bool {
		return slices.ContainsFunc(branch, func(p piece) bool { return strings.Contains(p.text, "\n") })
	})
}

func endsLine(rest trace) bool {
	for _, p := range rest {
		if text := strings.TrimLeft(p.text, " \t\r"); text != "" {
			return text[0] == '\n'
		}
	}
	return true
}

// fillHoles returns text for the engine's parser, with whatever a hole could make untrue taken out.
// Most holes are a region or a bucket, and change nothing that a unit depends on.
func (d *draft) fillHoles(t trace) (text string, usable bool) {
	p := layOut(t)
	if d.lines, d.doubt = p.lines, t.doubt(); d.doubt == nil {
		return p.text, true
	}
	switch isJSON := path.Ext(d.name) == ".json"; {
	case !filename.IsConfig(d.name):
	case isJSON && p.isHarmlessJSON():
		return p.text, true
	case !isJSON:
		var outcome Outcome
		if text, outcome, usable = p.mend(d.what); usable && (outcome.Gaps == nil || !filename.Of(d.name).Override()) {
			d.outcome.add(outcome)
			return text, true
		} else if usable { // with a part of an override taken out, what it replaces would seem to count
			d.lose(outcome.Gaps[0])
			return "", false
		}
	}
	d.lose(d.doubt.hides(d.what))
	return "", false
}

func (p page) parse() *hclsyntax.Body {
	body, problem := syntax.Parse("", []byte(p.text), false)
	if problem != nil {
		return nil
	}
	return body.(*hclsyntax.Body)
}

// cut is a part of a page that gives way to other text.
type cut struct {
	start, end int
	text       string
}

func (p page) mend(what string) (text string, outcome Outcome, parses bool) {
	body := p.parse()
	if body == nil {
		return "", outcome, false
	}
	var cuts []cut
	for _, h := range p.holes {
		sight, c := locate(body, h.offset).judge(h, p.text)
		if sight > Whole {
			outcome.hide(sight, h.doubt.hides(what))
		}
		if c.end > c.start {
			cuts = append(cuts, c)
		}
	}
	return apply(p.text, cuts), outcome, true
}

// apply keeps every line where it is.
func apply(text string, cuts []cut) string {
	slices.SortFunc(cuts, func(a, b cut) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var b strings.Builder
	done := 0
	for _, c := range cuts {
		if c.start < done {
			continue
		}
		lineEnds := strings.Repeat("\n", strings.Count(text[c.start:c.end], "\n"))
		b.WriteString(text[done:c.start] + c.text + lineEnds)
		done = c.end
	}
	return b.String() + text[done:]
}

// isHarmlessJSON reports whether the page parses, with no hole that matters.
func (p page) isHarmlessJSON() bool {
	var file any
	return !slices.ContainsFunc(p.holes, func(h hole) bool { return h.blank }) && json.Unmarshal([]byte(p.text), &file) == nil && harmlessIn(file, nil)
}

func harmlessIn(value any, path []string) bool {
	switch value := value.(type) {
	case string:
		return !strings.Contains(value, placeholder) || roleOf(path) <= asName
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !harmlessIn(item, path) })
	case map[string]any:
		for key, item := range value {
			if !harmlessIn(key, path) || !harmlessIn(item, append(slices.Clip(path), key)) {
				return false
			}
		}
	}
	return true
}
