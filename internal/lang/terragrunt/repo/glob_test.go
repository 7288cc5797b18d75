package repo

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

func TestGlob(t *testing.T) {
	store := NewStore(workspace.New(fstest.MapFS{
		"repo/d/a.yaml": {}, "repo/d/b.yml": {}, "repo/d/secret.yaml": {}, "repo/d/deep/c.yaml": {},
		"repo/d/.terraform/e.yaml": {}, "repo/.git/config": {}, "home/f.yaml": {},
		"repo/d/link.yaml": {Data: []byte("../../home/f.yaml"), Mode: fs.ModeSymlink},
	}))
	store.Private = func(file string) bool { return strings.Contains(file, "secret") }
	for pattern, want := range map[string]struct{ files, listed string }{
		"repo/d/*.yaml":       {"repo/d/a.yaml", "repo/d repo/d/secret.yaml"},
		"repo/d/{a,b}.y*ml":   {"repo/d/a.yaml repo/d/b.yml", "repo/d"},
		"repo/d/**/[ce].yaml": {"repo/d/deep/c.yaml", "repo/d"},
		"repo/d/[":            {"", "repo/d"},
		"repo/none/*":         {},
		"repo/.git/*":         {},
		"home/*":              {},
	} {
		view, got := store.View("repo", &Place{Dir: "repo"}), want
		got.files = strings.Join(view.Glob(pattern), " ")
		got.listed = strings.Join(slices.Sorted(maps.Keys(view.Used.Listed)), " ")
		if got != want {
			t.Errorf("%s: got %+v, want %+v", pattern, got, want)
		}
	}
}
