package workspace

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"
)

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
}

func TestReal(t *testing.T) {
	tree := New(fstest.MapFS{
		"lib/a/main.tf": {}, "lib/b/main.tf": {},
		"live/a": link("../lib/a"), "live/absolute": link("/lib/b"), "live/chain": link("a/../b"),
		"live/loop": link("loop"), "live/dangling": link("gone"),
	})
	for name, want := range map[string]string{
		"live/a/main.tf": "lib/a/main.tf",
		"live/a/../b":    "lib/b",
		"live/absolute":  "lib/b",
		"live/chain":     "lib/b",
		"../lib":         "lib",
	} {
		if got, err := tree.Real(name); got != want {
			t.Errorf("Real(%s) = %s, %v; want %s", name, got, err, want)
		}
	}
	for name, want := range map[string]error{"live/loop": errLinkLoop, "live/dangling": fs.ErrNotExist} {
		if _, err := tree.Real(name); !errors.Is(err, want) {
			t.Errorf("Real(%s): %v, want %v", name, err, want)
		}
	}
}

func TestReadRefusesWhatCouldBlockOrFillMemory(t *testing.T) {
	tree := New(fstest.MapFS{"pipe": {Mode: fs.ModeNamedPipe}, "large": {Data: make([]byte, 11)}})
	for name, want := range map[string]error{"pipe": errNotRegular, "large": ErrTooLarge} {
		if _, err := tree.ReadUpTo(name, 10); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", name, err, want)
		}
	}
}

func TestRel(t *testing.T) {
	for _, test := range [][3]string{
		{"a", "a", "."}, {"a", "a/b", "b"}, {"a/b", "a", ".."}, {"a/b", "a/bc", "../bc"}, {".", "a", "a"},
		{"a", ".", ".."},
	} {
		if got := Rel(test[0], test[1]); got != test[2] {
			t.Errorf("Rel(%s, %s) = %s, want %s", test[0], test[1], got, test[2])
		}
	}
}
