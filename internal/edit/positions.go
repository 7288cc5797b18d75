package edit

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// positions turns the lines and columns of a text into offsets, so that many edits of one file need not each read it
// from its start. Lines and columns count from 1.
type positions struct {
	text    []byte
	isJSON  bool          // a tab then counts as two columns, as it does for the parser
	starts  []int         // of each line, past any byte order mark
	columns map[int][]int // for the lines that were asked about: the offset of each column, and that of the line's end
}

func newPositions(text []byte, isJSON bool) *positions {
	body := syntax.TrimBOM(text)
	p := &positions{text, isJSON, []int{len(text) - len(body)}, map[int][]int{}}
	for line := range bytes.Lines(body) {
		if bytes.HasSuffix(line, []byte("\n")) {
			p.starts = append(p.starts, p.starts[len(p.starts)-1]+len(line))
		}
	}
	return p
}

// offset returns where a column of a line is. One past the end of its line or of the text is at that end.
func (p *positions) offset(line, column int) int {
	if line > len(p.starts) {
		return len(p.text)
	}
	if p.columns[line] == nil {
		p.columns[line] = p.columnsFrom(p.starts[max(line, 1)-1])
	}
	columns := p.columns[line]
	return columns[min(max(column, 1), len(columns))-1]
}

func (p *positions) columnsFrom(offset int) []int {
	columns := []int{offset}
	for offset < len(p.text) && p.text[offset] != '\r' && p.text[offset] != '\n' {
		r, size := utf8.DecodeRune(p.text[offset:])
		offset += size
		columns = append(columns, offset)
		if r == '\t' && p.isJSON {
			columns = append(columns, offset)
		}
	}
	return columns
}

// lineAt returns the line that has an offset.
func (p *positions) lineAt(offset int) int {
	line, _ := slices.BinarySearch(p.starts, offset+1)
	return max(line, 1)
}
