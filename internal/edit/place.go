package edit

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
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
	first, last := p.lineStart(at.Line), p.lineStart(max(at.Line, at.End().Line))
	p.start, p.end = first, p.lineEnd(last)
	if at.End().Line != at.Line {
		return p, nil
	}
	start, end := p.column(first, at.Column), p.column(first, at.End().Column)
	if end-start >= 2 && file.current[start] == '"' && file.current[end-1] == '"' {
		p.start, p.end, p.quoted = start, end, true
	}
	return p, nil
}

func (p place) isJSON() bool { return path.Ext(p.name) == ".json" }

// text returns the bytes of the place.
func (p place) text() []byte { return p.current[p.start:p.end] }

// lineStart returns the offset at which a line starts, past any byte order mark. Lines count from 1.
func (p place) lineStart(line int) int {
	offset := len(p.current) - len(syntax.TrimBOM(p.current))
	for range line - 1 {
		end := bytes.IndexByte(p.current[offset:], '\n')
		if end < 0 {
			return len(p.current)
		}
		offset += end + 1
	}
	return offset
}

// lineEnd returns the offset of the first line break at or after an offset, or else of the end of the file.
func (p place) lineEnd(offset int) int {
	if end := bytes.IndexAny(p.current[offset:], "\r\n"); end >= 0 {
		return offset + end
	}
	return len(p.current)
}

// restOfArgument matches as far as the first line end that lies in no comment of the form /* */.
var restOfArgument = regexp.MustCompile(`\A(?:/\*(?s:.*?)\*/|(?:#|//)[^\r\n]*|[^\r\n])*`)

// argumentEnd returns where the text of the last line of an argument ends, given the end of its value.
func (p place) argumentEnd(offset int) int {
	return offset + len(restOfArgument.Find(p.current[offset:]))
}

// column returns the offset of a column in the line that starts at lineStart. In JSON, a tab counts as two columns,
// as it does for the parser.
func (p place) column(lineStart, column int) int {
	offset, end := lineStart, p.lineEnd(lineStart)
	for at := 1; at < column && offset < end; at++ {
		r, size := utf8.DecodeRune(p.current[offset:])
		offset += size
		if r == '\t' && p.isJSON() {
			at++
		}
	}
	return offset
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
	s.change = Change{p.name, 1 + bytes.Count(p.current[:s.start], []byte("\n")), from, to}
	p.queue(s)
}
