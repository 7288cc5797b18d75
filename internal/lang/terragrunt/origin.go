package terragrunt

import (
	"strings"
	"unicode/utf8"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// Origin turns a position in a generated file into the position where that line was written.
// The result has an end only if that end is known.
func (l *Layout) Origin(pos diag.Span) diag.Span {
	g := l.generated[pos.Filename]
	switch {
	case g == nil:
		return pos
	case pos.Line < 1 || pos.Line > len(g.origins):
		return g.pos
	}
	at := g.origins[pos.Line-1]
	if at.Column > 0 {
		return at // the line is the value of an expression, so the position is all of that expression
	}
	at.Column = pos.Column
	if pos.End().Line != pos.Line {
		return at // a later line of the generated file may have been written anywhere
	}
	store := l.unit.file.reader.store
	generated, written := store.Line(pos.Filename, pos.Line), store.Line(at.Filename, at.Line)
	if end, known := writtenEnd(generated, written, pos.End().Column); known {
		at = at.To(end)
	}
	return at
}

// writtenEnd translates the end column of a span from a generated line to the line as it was written.
// That is possible only if the two agree up to this column, apart from indentation that <<- or a trim has removed.
// An interpolated value, a hole or an escape shifts all that follows it.
func writtenEnd(generated, written string, column int) (end int, known bool) {
	removed := indentOf(written) - indentOf(generated)
	// The JSON parser counts a tab as two columns, and so may overshoot the line.
	if removed < 0 || column-1 > len(generated) {
		return 0, false
	}
	written = written[removed:]
	if generated != written && column-1 > sharedColumns(generated, written) {
		return 0, false
	}
	return column + removed, true
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// sharedColumns counts the columns at the start of two lines that agree.
// It counts only ASCII, in which a column is one byte.
func sharedColumns(a, b string) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] && a[count] < utf8.RuneSelf {
		count++
	}
	return count
}
