package text

import (
	"strings"
	"testing"
)

func TestCommitShortener(t *testing.T) {
	a, likeA, b := strings.Repeat("0123abcd", 5), "0123abcd01"+strings.Repeat("f", 30), strings.Repeat("9", 64)
	for _, c := range []struct{ text, others, want string }{
		{a, "", "0123abc"},
		{Tagged(a, "v1.2.0") + " -> " + Tagged(b, ""), "", "v1.2.0 (0123abc) -> 9999999"},
		{`"ref=` + a + `" net.git@` + a + "/main.tf:1", "", `"ref=0123abc" net.git@0123abc/main.tf:1`},
		{a + " " + likeA, "", "0123abcd012 0123abcd01f"},
		{a, likeA, "0123abcd012"},
		{a + " 0123abc", "", "0123abcd 0123abc"},
		{"v" + a + " live/" + a + " sha256:" + b + " 20240101120000", "", ""},
	} {
		if c.want == "" {
			c.want = c.text
		}
		if got := CommitShortener(ShortCommit, c.text, c.others)(c.text); got != c.want {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}
