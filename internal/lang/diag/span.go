package diag

import (
	"bytes"
	"go/token"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

// Span is a stretch of a file. Lines and columns start at 1, and the end is the place after the last character.
// The end is zero for something that concerns a whole file, or whose extent is not known.
type Span struct {
	Filename           string
	Line, Column       int
	EndLine, EndColumn int32 // these share one word, since spans take much of the memory of a large audit
}

// SpanOf converts a range of the parser.
func SpanOf(r hcl.Range) Span {
	return Span{r.Filename, r.Start.Line, r.Start.Column, int32(r.End.Line), int32(r.End.Column)}
}

// Between returns the span from one position to another.
func Between(start, end token.Position) Span {
	return Span{start.Filename, start.Line, start.Column, int32(end.Line), int32(end.Column)}
}

// Start returns the place of a diagnostic that concerns a whole file.
func Start(name string) Span { return Span{Filename: name, Line: 1, Column: 1} }

// WholeLine returns the span of a line, given its number and its text.
func WholeLine(name string, number int, text string) Span {
	return Span{Filename: name, Line: number, Column: 1}.To(1 + utf8.RuneCountInString(text))
}

// At returns the line and the column of the byte at an offset in src.
func At(name string, src []byte, offset int) Span {
	before := src[:min(offset, len(src))]
	return Span{
		Filename: name,
		Line:     1 + bytes.Count(before, []byte("\n")),
		Column:   len(before) - bytes.LastIndexByte(before, '\n'),
	}
}

// String returns where the span starts, as FILE:LINE:COLUMN.
func (s Span) String() string { return s.Begin().String() }

// IsValid reports whether the span has a line.
func (s Span) IsValid() bool { return s.Line > 0 }

// To returns the span with its end on its first line, just before a column.
func (s Span) To(column int) Span {
	s.EndLine, s.EndColumn = int32(s.Line), int32(column)
	return s
}

// Begin returns where the span starts, in the form that the public packages use.
func (s Span) Begin() token.Position {
	return token.Position{Filename: s.Filename, Line: s.Line, Column: s.Column}
}

// End returns where the span ends, or the zero position if that is not known.
func (s Span) End() token.Position {
	if s.EndLine == 0 {
		return token.Position{}
	}
	return token.Position{Filename: s.Filename, Line: int(s.EndLine), Column: int(s.EndColumn)}
}

// CharacterAt is [At] with a column that counts characters, as an edit does, and not bytes.
func CharacterAt(name string, src []byte, offset int) Span {
	at := At(name, src, offset)
	at.Column = 1 + utf8.RuneCount(src[offset-at.Column+1:offset])
	return at
}
