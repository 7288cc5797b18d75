package syntax

import (
	"strings"
	"testing"
)

func TestParseNamesTheCause(t *testing.T) {
	for _, c := range []struct {
		name, src string
		line      int
		want      string
	}{
		{"a.tf", "\xff\xfea\x00", 1, "the file is UTF-16"},
		{"a.tf", "a = 1\rb = 2\r", 1, "the file's lines end in CR alone"},
		{"a.tf", "a = 1\n<<<<<<< HEAD\n", 2, "the file holds an unresolved merge conflict"},
		{"a.tf", "a = 1\na = 2\n", 2, "was already set on line 1"},
		{"a.tf.json", "\uFEFF{}", 1, "the file starts with a byte order mark"},
	} {
		_, fault := Parse(c.name, []byte(c.src), strings.HasSuffix(c.name, ".json"))
		if fault == nil || fault.Pos.Line != c.line || !strings.Contains(fault.Message, c.want) {
			t.Errorf("%q: got %#v", c.src, fault)
		}
	}
}

func TestACommentThatSwallowsCode(t *testing.T) {
	for src, line := range map[string]int{
		"\uFEFFa = 1\n# b\rc = 2\n": 2, "# a\r\nb = 1\r\n": 0, "/* a\rb */\n": 0, "# a\r# b\n": 0,
	} {
		fault := SwallowedByComment("a.tf", []byte(src))
		if (fault == nil) != (line == 0) || fault != nil && fault.Pos.Line != line {
			t.Errorf("%q: got %#v", src, fault)
		}
	}
}

func TestInLineEndsOf(t *testing.T) {
	for old, want := range map[string]string{"": "x\n", "a\r\nb\r\nc\n": "x\r\n", "a\r\nb\nc\n": "x\n"} {
		if got := InLineEndsOf([]byte(old), []byte("x\n")); string(got) != want {
			t.Errorf("after %q: got %q, want %q", old, got, want)
		}
	}
}
