package config_test

import (
	"slices"
	"testing"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

func TestCovers(t *testing.T) {
	rules := []string{"a-rule"}
	const settings = "ignore \"a-rule\" {\nreason = \"why\"\npaths = [\"old\"]\n}"
	c, err := config.Parse(config.Name, "repo/"+config.Name, []byte(settings), rules)
	if err != nil {
		t.Fatal(err)
	}
	const code = "# lockaudit:ignore a-rule why\nmodule \"a\" {\n}\nlocals {}\n"
	comments, err := config.Comments("main.tf", "repo/old/main.tf", []byte(code), rules)
	if err != nil {
		t.Fatal(err)
	}
	var index config.IgnoreIndex
	index.Add(&c.Ignores[0])
	index.Add(&comments[0])
	for dir, want := range map[string]bool{"repo/old": true, "repo/old/a": true, "repo": false, "repo/new": false} {
		if about := index.About([]string{dir}); about[0] != want || about[1] != want {
			t.Errorf("%s: got %v", dir, about)
		}
	}
	line := func(n int) []diag.Span { return []diag.Span{{Filename: "repo/old/main.tf", Line: n}} }
	for name, want := range map[string]struct {
		site           config.Site
		block, comment bool
	}{
		"another root":            {config.Site{Root: "repo/new"}, false, false},
		"a root in the paths":     {config.Site{Root: "repo/old/a"}, true, false},
		"a line of the block":     {config.Site{Root: "repo/new", Lines: line(3)}, true, true},
		"a line after it":         {config.Site{Root: "repo/new", Lines: line(4)}, true, false},
		"a call that leads there": {config.Site{Root: "repo/new", Calls: line(2)}, false, true},
		"a finding with no root":  {config.Site{Lines: line(3)}, true, false},
	} {
		block, comment := c.Ignores[0].Covers(want.site), comments[0].Covers(want.site)
		found := index.Covering(want.site)
		if slices.Contains(found, 0) != block || slices.Contains(found, 1) != comment {
			t.Errorf("%s: the index finds %v", name, found)
		}
		if block != want.block || comment != want.comment {
			t.Errorf("%s: covered by the block %t, by the comment %t", name, block, comment)
		}
	}
}
