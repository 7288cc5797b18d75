package workspace

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

func hashOf(t *testing.T, files fstest.MapFS) ModuleHash {
	t.Helper()
	sum, err := HashModule(files, "m")
	if err != nil {
		t.Fatal(err)
	}
	return sum
}

func file(content string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(content)} }

// The hash is stored in module locks and snapshots, so it must never change.
func TestTheHashIsStable(t *testing.T) {
	files := fstest.MapFS{"m/main.tf": file("a\n"), "m/x/y.tf": file("b")}
	if got := hashOf(t, files); got != "m1:mnqs+3rFbuiqaB+jkSWSjH+apR6OmiUDHdo+7Hyr/4w=" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyContentCounts(t *testing.T) {
	long := strings.Repeat("x", 4095) // so that its line end lies across two reads
	plain := fstest.MapFS{"m/main.tf": file(long + "\nb\n"), "m/link": {Data: []byte("main.tf"), Mode: fs.ModeSymlink}}
	windows := fstest.MapFS{
		"m/main.tf":    file(long + "\r\nb\r\n"),
		"m/link":       file("main.tf"),
		"m/.git/HEAD":  file("x"),
		"m/.gitignore": file("x"),
		"m/empty":      {Mode: fs.ModeDir},
	}
	if hashOf(t, plain) != hashOf(t, windows) {
		t.Error("a checkout on Windows has another hash")
	}
	for _, other := range []fstest.MapFS{
		{"m/main.tf": file(long + "\nc\n"), "m/link": file("main.tf")},
		{"m/main.tf": file(long + "\rb\n"), "m/link": file("main.tf")},
		{"m/other.tf": file(long + "\nb\n"), "m/link": file("main.tf")},
	} {
		if hashOf(t, plain) == hashOf(t, other) {
			t.Errorf("a change was not noticed in %v", other)
		}
	}
}
