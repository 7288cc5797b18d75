package scan

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

// extent is a stretch of the text, in bytes.
type extent struct{ start, end int }

// cursor turns offsets into lines and columns. It only moves forward.
type cursor struct {
	filename string
	src      []byte
	last     hcl.Pos
	gaveUp   bool // the text is left to hcl/v2
}

func (c *cursor) text(e extent) []byte { return c.src[e.start:e.end] }

func (c *cursor) rangeOf(e extent) hcl.Range {
	return hcl.Range{Filename: c.filename, Start: c.position(e.start), End: c.position(e.end)}
}

// position returns the line and the column of an offset, which must not be before the last one asked for.
func (c *cursor) position(offset int) hcl.Pos {
	passed := c.src[c.last.Byte:offset]
	line, bits := len(passed), byte(0)
	for ; line > 0 && passed[line-1] != '\n'; line-- {
		bits |= passed[line-1]
	}
	if line > 0 {
		c.last.Line, c.last.Column = c.last.Line+bytes.Count(passed[:line], []byte("\n")), 1
	}
	c.last.Byte = offset
	if bits < utf8.RuneSelf {
		c.last.Column += len(passed) - line
		return c.last
	}
	for _, r := range string(passed[line:]) {
		c.last.Column++
		c.gaveUp = c.gaveUp || !unicode.Is(singleColumn, r)
	}
	return c.last
}

// singleColumn holds common characters that never join one another. hcl/v2 counts a column for each grapheme cluster,
// which is one for each of these. The scanner gives up on a position that follows any other character on its line.
var singleColumn = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0000, Hi: 0x02FF, Stride: 1}, // Latin
		{Lo: 0x0370, Hi: 0x0482, Stride: 1}, // Greek and Cyrillic
		{Lo: 0x1E00, Hi: 0x200B, Stride: 1}, // more Latin and Greek, and spaces
		{Lo: 0x2010, Hi: 0x20CF, Stride: 1}, // punctuation and currencies
		{Lo: 0x2100, Hi: 0x2BFF, Stride: 1}, // symbols
		{Lo: 0x3000, Hi: 0x3029, Stride: 1}, // Chinese and Japanese punctuation
		{Lo: 0x3041, Hi: 0x3096, Stride: 1}, // hiragana
		{Lo: 0x30A0, Hi: 0x9FFF, Stride: 1}, // katakana and ideographs
		{Lo: 0xAC00, Hi: 0xD7A3, Stride: 1}, // Korean syllables
		{Lo: 0xFF01, Hi: 0xFF9D, Stride: 1}, // wide forms
	},
	R32: []unicode.Range32{
		{Lo: 0x1F300, Hi: 0x1F3FA, Stride: 1}, // emoji, up to the skin tones
		{Lo: 0x1F400, Hi: 0x1FAFF, Stride: 1},
	},
}
