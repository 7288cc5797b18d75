package render

import (
	"os/exec"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
)

func TestShellQuotingSurvivesAShell(t *testing.T) {
	systemtest.NeedPrograms(t, "bash")
	for _, word := range []string{
		"plain/path", "", "a b", "it's", "é", "$(exit 1)", "`x`;y", "*", "~", "a\nb", "\x1b[2J", `back\slash'` + "\t",
		"\xff", "\u202e", "#", "a=b", "a##[error]b", "::error::",
	} {
		quoted := POSIX.Word(word)
		echoed, err := exec.CommandContext(t.Context(), "bash", "-c", "printf %s "+quoted).Output()
		if err != nil || string(echoed) != word || Line(quoted) != quoted {
			t.Errorf("%q is quoted as %s, which bash reads as %q (%v)", word, quoted, echoed, err)
		}
	}
}

func TestWordsForWindows(t *testing.T) {
	for word, want := range map[string]string{
		"envs/dev":         "envs/dev",
		"../aws@5.1.0":     "../aws@5.1.0",
		"":                 `""`,
		"it's a & b":       `"it's a & b"`,
		"a,b":              `"a,b"`,
		"@a":               `"@a"`,
		"-a.b":             `"-a.b"`,
		`C:\a b\`:          `"C:\a b\\"`,
		"a\nb":             `"a\nb"`,
		"it's $(calc)":     `'it''s $(calc)'`,
		"`a&calc":          "'`a\\x26calc'",
		`a" & calc & "b’;`: `'a\x22 \x26 calc \x26 \x22b’’;'`,
	} {
		if got := Windows.Word(word); got != want {
			t.Errorf("%q is quoted as %s, want %s", word, got, want)
		}
	}
	for value, want := range map[string]string{"envs/dev": "-chdir=envs/dev", "../dev": `-chdir="../dev"`} {
		if got := Windows.Flag("-chdir", value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
