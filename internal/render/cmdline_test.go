package render_test

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/render"
)

func TestManyFoldersBecomeTheOneThatHoldsThem(t *testing.T) {
	for folders, want := range map[string]string{
		".":                                "",
		".,a b,-x":                         " . " + render.ShellWord("a b") + " ./-x",
		"e/a,e/b,e/c,e/d,e/e,e/f/g":        " e",
		"e/a,e/b,e/c,e/d,e/e,ef":           "",
		"e/a,e/b,e/c,e/d,e/e,e":            " e",
		"a,b,c,d,e,../f":                   " ..",
		"../e/a,../e/b,../e/c,../e/d,.,..": " ..",
		"../e,../e/b,../e/c,../e/d,../e/e,../e/f": " ../e",
		"../a,b,c,d,e,../../f":                    " ../..",
		"a../,b,c,d,e,f":                          "",
	} {
		if got := render.CommandFor(render.Command("fix"), strings.Split(folders, ",")); got != "lockaudit fix"+want {
			t.Errorf("%s: got %s", folders, got)
		}
	}
}
