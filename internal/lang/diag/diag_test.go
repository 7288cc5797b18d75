package diag

import (
	"errors"
	"fmt"
	"go/token"
	"testing"
)

func TestAKindSurvivesWrapping(t *testing.T) {
	mismatch := HashMismatch.Errorf("lock it again", "%d hashes differ", 2)
	for _, c := range []struct {
		err      error
		kind     Kind
		message  string
		definite bool
	}{
		{mismatch, HashMismatch, "2 hashes differ", true},
		{fmt.Errorf("aws: %w", mismatch), HashMismatch, "2 hashes differ", true},
		{ErrOffline, Refused, "it cannot be mended without the network", true},
		{Unanswered.Errorf("", "no reply"), Unanswered, "no reply", false},
		{errors.New("timeout"), Unanswered, "timeout", false},
	} {
		if d := Of(c.err); d.Kind != c.kind || d.Error() != c.message || d.Definite() != c.definite {
			t.Errorf("%v: got %+v", c.err, *d)
		}
		if got := Is(c.err, HashMismatch); got != (c.kind == HashMismatch) {
			t.Errorf("%v: Is gives %v", c.err, got)
		}
	}
	if Is(errors.New("timeout"), Unanswered) || Is(nil, InvalidConfig) {
		t.Error("an error that wraps no diagnostic has a kind")
	}
}

func TestSpans(t *testing.T) {
	src := []byte("a\né = 1\n")
	start, end := token.Position{Filename: "f", Line: 2, Column: 3}, token.Position{Filename: "f", Line: 4, Column: 5}
	for name, c := range map[string]struct{ got, want Span }{
		"the first byte":    {At("f", src, 0), Start("f")},
		"a column of bytes": {At("f", src, 5), Span{"f", 2, 4, 0, 0}},
		"one of characters": {CharacterAt("f", src, 5), Span{"f", 2, 3, 0, 0}},
		"past the end":      {At("f", src, 99), Span{"f", 3, 1, 0, 0}},
		"a whole line":      {WholeLine("f", 2, "é = 1"), Span{"f", 2, 1, 2, 6}},
		"two positions":     {Between(start, end), Span{"f", 2, 3, 4, 5}},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %#v, want %#v", name, c.got, c.want)
		}
	}
	if s := Between(start, end); s.Begin() != start || s.End() != end || s.String() != "f:2:3" {
		t.Errorf("%s ends at %s", s, s.End())
	}
	if s := Start("f"); !s.IsValid() || s.End() != (token.Position{}) || (Span{Filename: "f"}).IsValid() {
		t.Errorf("%s ends at %s", s, s.End())
	}
}
