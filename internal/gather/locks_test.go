package gather_test

import (
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

func TestTheLockOfARoot(t *testing.T) {
	t.Parallel()
	type state struct {
		name                     string
		valid, borrowed, ignored bool
	}
	const own, unit = "a/" + lockFile, `terraform { source = "../m" }`
	entry := lock("null", "3.2.1")
	for name, c := range map[string]struct {
		files files
		want  state
	}{
		"there is none": {files{"a/main.tf": backend}, state{name: own}},
		"its own":       {files{"a/main.tf": "", own: entry}, state{name: own, valid: true}},
		"it is damaged": {files{"a/main.tf": "", own: "{"}, state{name: own}},
		"git ignores it": {
			files{"a/main.tf": "", own: entry, ".gitignore": lockFile},
			state{name: own, valid: true, ignored: true},
		},
		"a unit takes that of its source": {
			files{"a/terragrunt.hcl": unit, "m/main.tf": "", "m/" + lockFile: entry},
			state{name: "m/" + lockFile, valid: true, borrowed: true},
		},
		"a unit prefers its own": {
			files{"a/terragrunt.hcl": unit, "m/main.tf": "", "m/" + lockFile: entry, own: entry},
			state{name: own, valid: true},
		},
	} {
		r := c.files.Run(t, gathertest.Options()).Roots[0]
		got := state{workspace.Rel(r.WorkDir, r.Lock.Name), r.Lock.Valid(), r.Lock.Borrowed, r.Lock.Ignored != nil}
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestARootGetsTheNearestModuleLock(t *testing.T) {
	t.Parallel()
	const moduleLock = ".lockaudit.modules.hcl"
	repository := files{"a/x/main.tf": "", "a/" + moduleLock: "format_version = 1", "b/main.tf": ""}
	g := repository.Open(t, gathertest.Options())
	for dir, want := range map[string]string{"a/x": "a/" + moduleLock, "b": moduleLock} {
		got, err := g.Graphs.ModuleLock(workspace.Join(g.Workspace.Dir, dir))
		if err != nil || g.Workspace.Show(got.Name) != want || (got.Content != nil) != (dir == "a/x") {
			t.Errorf("%s: got %+v, %v", dir, got, err)
		}
	}
}
