package tgconfig

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestGlob(t *testing.T) {
	store := storeOf(fstest.MapFS{
		"repo/d/a.yaml": {}, "repo/d/b.yml": {}, "repo/d/private.yaml": {}, "repo/d/deep/c.yaml": {},
		"repo/d/.terraform/e.yaml": {}, "repo/.git/config": {}, "home/f.yaml": {},
		"repo/d/link.yaml": {Data: []byte("../../home/f.yaml"), Mode: fs.ModeSymlink},
	})
	for pattern, want := range map[string]struct{ files, listed string }{
		"repo/d/*.yaml":       {"repo/d/a.yaml", "repo/d repo/d/private.yaml"},
		"repo/d/{a,b}.y*ml":   {"repo/d/a.yaml repo/d/b.yml", "repo/d"},
		"repo/d/**/[ce].yaml": {"repo/d/deep/c.yaml", "repo/d"},
		"repo/d/[":            {"", "repo/d"},
		"repo/none/*":         {},
		"repo/.git/*":         {},
		"home/*":              {},
	} {
		view, got := newView(store, "repo", nil), want
		view.Place = &Place{Dir: "repo"}
		got.files = strings.Join(view.glob(pattern), " ")
		got.listed = strings.Join(slices.Sorted(maps.Keys(view.used.listed)), " ")
		if got != want {
			t.Errorf("%s: got %+v, want %+v", pattern, got, want)
		}
	}
}
