package edit

import (
	"math"
	"path"
	"regexp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// place is the stretch of a file in which a value is searched for.
type place struct {
	*file
	name       string
	start, end int
	quoted     bool // the bytes are exactly one string with its quotes, and not whole lines
}

// find returns the place of the quoted string that a span covers. If the span does not cover exactly one string, as in
// code that Terragrunt generates, it returns the span's whole lines. written is as for [Files.open].
func (f *Files) find(at diag.Span, written string) (place, error) {
	file, name, err := f.open(at.Filename, written)
	if err != nil {
		return place{}, err
	}
	p := place{file: file, name: name}
	p.start, p.end = p.offset(at.Line, 1), p.offset(max(at.Line, at.End().Line), math.MaxInt)
	if at.End().Line != at.Line {
		return p, nil
	}
	start, end := p.offset(at.Line, at.Column), p.offset(at.Line, at.End().Column)
	if end-start >= 2 && file.current[start] == '"' && file.current[end-1] == '"' {
		p.start, p.end, p.quoted = start, end, true
	}
	return p, nil
}

func (p place) isJSON() bool { return path.Ext(p.name) == ".json" }

// text returns the bytes of the place.
func (p place) text() []byte { return p.current[p.start:p.end] }

// positions returns the index of the file as this round has it.
func (p place) positions() *positions {
	if p.index == nil {
		p.index = newPositions(p.current, p.isJSON())
	}
	return p.index
}

func (p place) offset(line, column int) int { return p.positions().offset(line, column) }

// restOfArgument matches as far as the first line end that lies in no comment of the form /* */.
var restOfArgument = lazyregexp.New(`\A(?:/\*(?s:.*?)\*/|(?:#|//)[^\r\n]*|[^\r\n])*`)

// argumentEnd returns where the text of the last line of an argument ends, given the end of its value.
func (p place) argumentEnd(offset int) int {
	return offset + len(restOfArgument.Find(p.current[offset:]))
}

// findUnique returns the offsets of a pattern's first group, in the one match whose group accept takes. A nil accept
// takes any. It fails with [ErrComputed] if there is no such match, and with [ErrAmbiguous] if there are several.
func (p place) findUnique(pattern *regexp.Regexp, accept func(group string) bool) (start, end int, err error) {
	matches := slices.DeleteFunc(pattern.FindAllSubmatchIndex(p.text(), -1), func(match []int) bool {
		return accept != nil && !accept(string(p.text()[match[2]:match[3]]))
	})
	switch len(matches) {
	case 0:
		return 0, 0, ErrComputed
	case 1:
		return p.start + matches[0][2], p.start + matches[0][3], nil
	}
	return 0, 0, ErrAmbiguous
}

// replace queues a splice, and records it for the output as a change from one text to another.
func (p place) replace(s splice, from, to string) {
	s.change = Change{p.name, p.positions().lineAt(s.start), from, to}
	p.queue(s)
}
