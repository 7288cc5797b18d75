package render

import (
	"testing"
)

func TestInert(t *testing.T) {
	if got, want := Line("é \x1b[2J\r\n\u009b\u202e\xff"), `é \x1b[2J\r\n\u009b\u202e\xff`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestInertDefusesLogCommands(t *testing.T) {
	for given, want := range map[string]string{
		"::error::x":             `\x3a:error::x`,
		" \u00a0::add-mask::x":   " \u00a0" + `\x3a:add-mask::x`,
		"a ###[error]b ##vso[c]": `a ###\x5berror]b ##vso\x5bc]`,
		"git::ssh://host/a#[b]":  "git::ssh://host/a#[b]",
	} {
		if got := Line(given); got != want || Line(got) != got {
			t.Errorf("%q gives %s, want %s", given, got, want)
		}
	}
}
