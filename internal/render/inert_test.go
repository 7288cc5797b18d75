package render

import (
	"os/exec"
	"testing"
)

func TestShellQuotingSurvivesAShell(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	for _, word := range []string{
		"plain/path", "", "a b", "it's", "é", "$(exit 1)", "`x`;y", "*", "~", "a\nb", "\x1b[2J", `back\slash'` + "\t",
		"\xff", "\u202e", "#", "a=b", "a##[error]b", "::error::",
	} {
		quoted := ShellWord(word)
		echoed, err := exec.CommandContext(t.Context(), "bash", "-c", "printf %s "+quoted).Output()
		if err != nil || string(echoed) != word || Line(quoted) != quoted {
			t.Errorf("%q is quoted as %s, which bash reads as %q (%v)", word, quoted, echoed, err)
		}
	}
}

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
