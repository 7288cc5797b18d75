package text

import (
	"fmt"
	"testing"
)

func TestPlural(t *testing.T) {
	for noun, want := range map[string]string{
		"root": "roots", "hash": "hashes", "library": "libraries", "day": "days", "key": "keys",
	} {
		if one, many := Plural(1, noun), Plural(2, noun); one != noun || many != want {
			t.Errorf("got %s and %s, want %s and %s", one, many, noun, want)
		}
	}
}

func TestChoose(t *testing.T) {
	formats := []string{"text", "json", "sarif", "markdown", "github", "gitlab", "junit"}
	for word, want := range map[string]string{
		"json":     "json",
		"JSON":     `unknown format "JSON": did you mean json?`,
		"gitlba":   `unknown format "gitlba": did you mean gitlab?`,
		"protobuf": `unknown format "protobuf": choose from text, json, sarif, markdown, github, gitlab and 1 more`,
	} {
		got, err := Choose("format", word, formats)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestGroupsAreInTheOrderOfTheirFirstItems(t *testing.T) {
	groups := GroupBy([]string{"b1", "a1", "b2"}, func(word string) byte { return word[0] })
	if got := fmt.Sprint(groups); got != "[[b1 b2] [a1]]" {
		t.Errorf("got %s", got)
	}
}
