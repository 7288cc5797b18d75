package baseline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// treeOf returns a tree whose folders have one line of code for each letter, and the names of those folders.
func treeOf(t *testing.T, folders map[string]string) (*workspace.Tree, []string) {
	t.Helper()
	volume := fstest.MapFS{}
	for dir, letters := range folders {
		var code strings.Builder
		for _, letter := range letters {
			fmt.Fprintf(&code, "variable \"%c\" {\n}\n", letter)
		}
		volume[dir+"/main.tf"] = &fstest.MapFile{Data: []byte(code.String())}
	}
	ws, err := workspace.At(volume, "/")
	if err != nil {
		t.Fatal(err)
	}
	return ws.Tree, slices.Sorted(maps.Keys(folders))
}

func TestMatchMoves(t *testing.T) {
	t.Parallel()
	type dirs = map[string]string
	for name, c := range map[string]struct{ gone, arrived, want dirs }{
		"the same code":               {dirs{"r/a": "abcd"}, dirs{"r/b": "abcd"}, dirs{"r/a": "r/b"}},
		"three lines of four":         {dirs{"r/a": "abcd"}, dirs{"r/b": "abcx"}, dirs{"r/a": "r/b"}},
		"half under another name":     {dirs{"r/a": "abcd"}, dirs{"r/b": "abxy"}, nil},
		"half under the same name":    {dirs{"r/a": "abcd"}, dirs{"s/a": "abxy"}, dirs{"r/a": "s/a"}},
		"less under the same name":    {dirs{"r/a": "abcd"}, dirs{"s/a": "axyz"}, nil},
		"no lines to compare":         {dirs{"r/a": ""}, dirs{"s/a": ""}, nil},
		"the code wins over the name": {dirs{"r/a": "abcd"}, dirs{"s/a": "abcx", "s/b": "abcd"}, dirs{"r/a": "s/b"}},
		"the name breaks a tie":       {dirs{"r/b": "ab"}, dirs{"s/a": "ab", "s/b": "ab"}, dirs{"r/b": "s/b"}},
		"a folder is taken once":      {dirs{"r/a": "ab", "r/b": "ab"}, dirs{"s/b": "ab"}, dirs{"r/b": "s/b"}},
	} {
		before, gone := treeOf(t, c.gone)
		after, arrived := treeOf(t, c.arrived)
		if got := matchMoves(before, gone, after, arrived); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestEndingMostAlike(t *testing.T) {
	t.Parallel()
	search := endingMostAlike([]folderLines{{dir: "r/new/a/prod"}, {dir: "r/new/b/prod"}, {dir: "r/new/a/preprod"}})
	for dir, want := range map[string][]string{
		"r/old/a/prod": {"r/new/a/prod"}, "r/old/c/prod": {"r/new/a/prod", "r/new/b/prod"}, "r/old/a/rod": nil,
	} {
		var got []string
		for _, f := range search(dir) {
			got = append(got, f.dir)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", dir, got, want)
		}
	}
}
