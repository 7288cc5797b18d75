package tgeval

import (
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

func TestTrimDropsTheEndOfAPieceThatItMoves(t *testing.T) {
	pos := diag.Span{Filename: "a", Line: 1, Column: 20, EndLine: 3, EndColumn: 2}
	for text, want := range map[string]diag.Span{
		"a\n\nb": pos,
		"\n\nb":  {Filename: "a", Line: 3, Column: 20},
	} {
		if got := (Text{{Text: text, Pos: pos, Verbatim: true}}).Trim(Whitespace, "")[0].Pos; got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}
