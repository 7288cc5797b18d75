package edit

import (
	"bytes"
	"path"
	"regexp"
	"unicode/utf8"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// place is the bytes of a file in which a value is sought.
type place struct {
	*file
	name       string
	start, end int
	quoted     bool // the bytes are exactly one string with its quotes, and not whole lines
}

// find returns the string that a span covers. A span from a generated file is less exact, and then it returns the
// span's lines.
func (f *Files) find(at diag.Span) (place, error) {
	file, name, err := f.open(at.Filename)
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

func (p place) text() []byte { return p.current[p.start:p.end] }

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

// lineEnd returns where the text of the line ends that holds an offset.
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

// column returns the offset of a column. The parser of JSON counts a tab as two columns.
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

// findUnique returns where the first group of a pattern stands, among the matches for which is holds. There must be exactly
// one.
func (p place) findUnique(pattern *regexp.Regexp, is func(found string) bool) (start, end int, err error) {
	err = ErrComputed
	for _, match := range pattern.FindAllSubmatchIndex(p.text(), -1) {
		if !is(string(p.text()[match[2]:match[3]])) {
			continue
		}
		if err == nil {
			return 0, 0, ErrAmbiguous
		}
		start, end, err = p.start+match[2], p.start+match[3], nil
	}
	return start, end, err
}

// replace makes a change that a reader would quote as going from one text to another.
func (p place) replace(s splice, from, to string) {
	s.change = Change{p.name, 1 + bytes.Count(p.current[:s.start], []byte("\n")), from, to}
	p.queue(s)
}
