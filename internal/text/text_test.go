package text

import (
	"os/exec"
	"strings"
	"testing"
)

func TestShellQuotingSurvivesAShell(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	for _, word := range []string{"plain/path", "", "a b", "it's", "é", "$(exit 1)", "`x`;y", "*", "~", "a\nb", "\x1b[2J", `back\slash'` + "\t", "\xff", "\u202e", "#", "a=b"} {
		quoted := Shell(word)
		echoed, err := exec.CommandContext(t.Context(), "bash", "-c", "printf %s "+quoted).Output()
		if err != nil || string(echoed) != word || strings.ContainsFunc(quoted, active) {
			t.Errorf("%q is quoted as %s, which bash reads as %q (%v)", word, quoted, echoed, err)
		}
	}
}

func TestInert(t *testing.T) {
	if got, want := Inert("é \x1b[2J\r\n\u009b\u202e\xff"), `é \x1b[2J\r\n\u009b\u202e\xff`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
