package tgeval

import (
	"fmt"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// copyingFunctions copy their arguments into a string unchanged, so the text around an unknown argument is still known.
// Such a function is called with a tag in place of each hole, and the tags in its result are turned back into holes.
var copyingFunctions = []string{"format", "indent", "join", "jsonencode"}

// holeTag matches the number of a hole between two characters that Unicode reserves for private use.
var holeTag = lazyregexp.New("\uE000([0-9]+)\uE001")

// tagHoles replaces each hole in some arguments with a tag, whose number is the hole's index in holes.
func tagHoles(args []cty.Value) (tagged []cty.Value, holes []Piece) {
	tuple, _ := cty.Transform(cty.TupleVal(args), func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsKnown() {
			return v, nil
		}
		var text []byte
		for _, p := range MarkedText(v) {
			text = append(text, p.Text...)
			if p.IsHole() {
				text = fmt.Appendf(text, "\uE000%d\uE001", len(holes))
				holes = append(holes, Piece{Reason: p.Reason, Pos: p.Pos})
			}
		}
		return cty.StringVal(string(text)), nil
	})
	return tuple.AsValueSlice(), holes
}

// restoreHoles turns the tags in the result of the call at pos back into holes.
func restoreHoles(text string, holes []Piece, pos diag.Span) (t Text) {
	done := 0
	for _, match := range holeTag.FindAllStringSubmatchIndex(text, -1) {
		if i, err := strconv.Atoi(text[match[2]:match[3]]); err == nil && i < len(holes) {
			t = append(t, Piece{Text: text[done:match[0]], Pos: pos}, holes[i])
			done = match[1]
		}
	}
	if t == nil {
		return Text{holes[0]} // the function has taken the tags apart, so its result means nothing
	}
	return append(t, Piece{Text: text[done:], Pos: pos})
}
