package constraint

import (
	"slices"
	"strings"
	"testing"
)

func describe(d Dialect, text string) string {
	c, err := Parse(d, text)
	if err != nil {
		return "invalid"
	}
	return c.Range().String()
}

func TestDialects(t *testing.T) {
	const same = ""
	for _, test := range []struct{ text, provider, module, engine string }{
		{"~> 1", ">= 1.0.0, < 2.0.0", ">= 1.0.0", ">= 1.0.0"},
		{"~> 0.12", ">= 0.12.0, < 1.0.0", same, same},
		{"~> 1.2.3", ">= 1.2.3, < 1.3.0", same, same},
		{"1.2", "only 1.2.0", same, same},
		{"= 1.2.0, < 2.0.0", "only 1.2.0", same, same},
		{"> 5.0.0, < 5.0.1", "nothing", same, same},
		{">= 5.0.0, <= 5.0.1, != 5.0.0, != 5.0.1", "nothing", same, same},
		{"!= 1.0.0", "!= 1.0.0", same, same},
		{"v1.2.3", "invalid", "only 1.2.3", "only 1.2.3"},
		{">=  1.0", "invalid", ">= 1.0.0", ">= 1.0.0"},
		{"1.3.0-beta1", "only 1.3.0-beta1", same, "invalid"},
		{"= 1.3.0-beta1", "only 1.3.0-beta1", "nothing", "invalid"},
		{">= 1.0.0-beta1", ">= 1.0.0", same, "invalid"},
		{"~> 0.0.0-beta1", ">= 0.0.0, < 0.1.0", "nothing", "invalid"},
		{"1.2.3+build5", "only 1.2.3+build5", "only 1.2.3", "only 1.2.3"},
		{">= 1.0,", "invalid", same, same},
		{"", "invalid", same, same},
		{"99999999999999999999", "invalid", same, same},
	} {
		for d, want := range map[Dialect]string{Provider: test.provider, Module: test.module, Engine: test.engine} {
			if want == same {
				want = test.provider
			}
			if got := describe(d, test.text); got != want {
				t.Errorf("%q in dialect %d is %q, want %q", test.text, d, got, want)
			}
		}
	}
}

func TestSuggestValid(t *testing.T) {
	for text, want := range map[string]string{
		"^1.2.3":       ">= 1.2.3, < 2.0.0",
		"^0.2.3":       ">= 0.2.3, < 0.3.0",
		"~1.2":         "~> 1.2.0",
		"~= 1.2":       "~> 1.2",
		"1.x":          "~> 1.0",
		"1.2.*":        "~> 1.2.0",
		"== 1.2.3":     "= 1.2.3",
		">= 1.0 < 2.0": ">= 1.0, < 2.0",
		"1.0 - 2.0":    ">= 1.0, <= 2.0",
		">= 1.0,":      ">= 1.0",
		"v1.2.3":       "1.2.3",
		"1.0 || 2.0":   "",
		"latest":       "",
	} {
		if got := SuggestValid(Provider, text); got != want {
			t.Errorf("Respell(%q) = %q, want %q", text, got, want)
		}
	}
}

func parseAll(t *testing.T, texts string) Set {
	var set Set
	for text := range strings.SplitSeq(texts, "; ") {
		c, err := Parse(Provider, text)
		if err != nil {
			t.Fatal(err)
		}
		set = append(set, c)
	}
	return set
}

func TestNormal(t *testing.T) {
	for texts, want := range map[string]string{
		"<6,>=5.1; >= 5.1.0, ~> 5":                  "~> 5.0, >= 5.1.0, < 6.0.0",
		"!= 1; < 1; <= 1; ~> 1; ~> 1.0.0; = 1; > 1": "> 1.0.0, 1.0.0, ~> 1.0.0, ~> 1.0, <= 1.0.0, < 1.0.0, != 1.0.0",
	} {
		if got := parseAll(t, texts).Normal(); got != want {
			t.Errorf("%q: got %q, want %q", texts, got, want)
		}
	}
}

func TestConflict(t *testing.T) {
	for texts, want := range map[string][]int{
		">= 3.0; ~> 4.0; >= 5.0; < 7.0":        {1, 2},
		">= 1.0; >= 6.0, < 5.0":                {1},
		">= 5.0.0; != 5.0.0; <= 5.0.0; < 9":    {0, 1, 2},
		"6.0.0-beta1; >= 5.0":                  nil,
		">= 5.0; 6.0.0-beta1; < 6.0.0; >= 6.0": {1, 3},
	} {
		if got := parseAll(t, texts).Conflict(); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", texts, got, want)
		}
	}
}
