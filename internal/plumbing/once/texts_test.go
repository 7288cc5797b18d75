package once

import (
	"strconv"
	"strings"
	"testing"
)

func TestTextsRemembersUpToItsLimit(t *testing.T) {
	texts, computed := Texts[int]{Limit: 10 * entryCost}, 0
	get := func(text string) {
		t.Helper()
		if got := texts.Get(text, func(text string) int { computed++; return len(text) }); got != len(text) {
			t.Fatalf("got %d for a text of %d bytes", got, len(text))
		}
	}
	for range 3 {
		get("a")
	}
	if computed != 1 {
		t.Errorf("one text was computed %d times", computed)
	}
	for name, crowd := range map[string]func(){
		"one long text": func() { get(strings.Repeat("x", 10*entryCost)) },
		"many short texts": func() {
			for n := range 10 {
				get(strconv.Itoa(n))
			}
		},
	} {
		get("a")
		crowd()
		before := computed
		get("a")
		if computed == before {
			t.Errorf("after %s, the first is still remembered", name)
		}
	}
}
