package text

import "testing"

func TestPlural(t *testing.T) {
	for noun, want := range map[string]string{
		"root": "roots", "hash": "hashes", "library": "libraries", "day": "days", "key": "keys",
	} {
		if one, many := Plural(1, noun), Plural(2, noun); one != noun || many != want {
			t.Errorf("got %s and %s, want %s and %s", one, many, noun, want)
		}
	}
}
