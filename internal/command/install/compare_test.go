package install

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/unpack"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

func TestHolds(t *testing.T) {
	long := strings.Repeat("a", 40<<10)
	packed := registrytest.Zip(map[string]string{"main.tf": "locals {}", "bin/run": long, ".hidden/a": "a"})
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	write := func(name, content string) func(*os.Root) error {
		return func(dir *os.Root) error {
			return errors.Join(dir.MkdirAll(filepath.Dir(name), 0o755), dir.WriteFile(name, []byte(content), 0o755))
		}
	}
	hasNoModes := runtime.GOOS == "windows"
	for _, test := range []struct {
		name         string
		change       func(*os.Root) error
		exact, grown bool
	}{
		{"nothing", func(*os.Root) error { return nil }, true, true},
		{"a file that a plan has built", write("builds/a.zip", "a"), false, true},
		{"more configuration", write("more.tf", ""), false, false},
		{"a clone by init", write(".git/HEAD", ""), false, false},
		{"the last byte of a long file", write("bin/run", long[1:]+"b"), false, false},
		{"a hidden file", write(".hidden/a", "b"), false, false},
		{"a missing file", func(dir *os.Root) error { return dir.Remove(".hidden/a") }, false, false},
		{"a mode", func(dir *os.Root) error { return dir.Chmod("bin/run", 0o644) }, hasNoModes, hasNoModes},
	} {
		dir, err := os.OpenRoot(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		err = unpack.Zip(t.Context(), archive, dir, unpack.Options{})
		if err := errors.Join(err, test.change(dir), dir.Close()); err != nil {
			t.Fatal(err)
		}
		exact, grown := holds(dir.Name(), archive, false), holds(dir.Name(), archive, true)
		if exact != test.exact || grown != test.grown {
			t.Errorf("%s: got %t, and %t where it may have grown", test.name, exact, grown)
		}
	}
}
