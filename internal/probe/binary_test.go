//go:build unix

package probe

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// writeProgram makes a sparse file of a size, and returns its path.
func writeProgram(t *testing.T, dir, name string, size int64) string {
	t.Helper()
	program := filepath.Join(dir, name)
	if err := errors.Join(os.WriteFile(program, nil, 0o755), os.Truncate(program, size)); err != nil {
		t.Fatal(err)
	}
	return program
}

func TestOnlyAnEngineIsIdentified(t *testing.T) {
	for _, test := range []struct {
		what, name string
		size       int64
		isEngine   bool
	}{
		{"a link to an engine", "terraform", 60 << 20, true},
		{"a link of tfswitch", "terraform_1.9.8", 85 << 20, true},
		{"a script", "terraform", 300, false},
		{"a proxy", "terraform", 15 << 20, false},
		{"a shim of mise", "mise", 90 << 20, false},
	} {
		program := filepath.Join(t.TempDir(), "terraform")
		if err := os.Symlink(writeProgram(t, t.TempDir(), test.name, test.size), program); err != nil {
			t.Fatal(err)
		}
		if id := engineIdentity(program); (id != "") != test.isEngine {
			t.Errorf("%s has the identity %q", test.what, id)
		}
	}
	for _, other := range []string{"/bin/sh", "binary_test.go", "nowhere"} {
		if id := engineIdentity(other); id != "" {
			t.Errorf("%s is taken for the engine %s", other, id)
		}
	}
}

func TestAReplacedEngineHasAnotherIdentity(t *testing.T) {
	dir, built := t.TempDir(), time.Date(2024, time.October, 16, 0, 0, 0, 0, time.UTC)
	seen := map[string]bool{}
	for _, build := range []struct {
		size int64
		at   time.Time
	}{
		{minEngineSize, built},
		{minEngineSize, built.Add(time.Second)},
		{minEngineSize + 1, built},
	} {
		program := writeProgram(t, dir, "tofu", build.size)
		if err := os.Chtimes(program, build.at, build.at); err != nil {
			t.Fatal(err)
		}
		id := engineIdentity(program)
		if id == "" || seen[id] || id != engineIdentity(program) {
			t.Errorf("%+v has the identity %q, after %v", build, id, seen)
		}
		seen[id] = true
	}
}

func TestAnEngineIsAskedOnceForEachLockAndAShimInEachFolder(t *testing.T) {
	const script = `#!/bin/sh
echo >>../asked
echo "{\"terraform_version\": \"$(cat .terraform.lock.hcl)\"}"
`
	for id, want := range map[string]int{"an engine": 2, "": 6} {
		dir := t.TempDir()
		program := filepath.Join(dir, "terraform")
		ws, err := workspace.At(workspace.DiskOf(dir), dir)
		if err != nil || os.WriteFile(program, []byte(script), 0o755) != nil {
			t.Fatal(err)
		}
		p := NewProber(ws, "")
		p.binaries.Get(program, func() string { return id })
		for n := range 6 {
			root, version := path.Join(ws.Dir, fmt.Sprint(n)), fmt.Sprintf("1.%d.0", n%2)
			if os.Mkdir(ws.Disk.Path(root), 0o755) != nil ||
				os.WriteFile(ws.Disk.Path(path.Join(root, lockfile.Name)), []byte(version), 0o644) != nil {
				t.Fatal("the root cannot be written")
			}
			if reported, err := p.answerIn(t.Context(), shim{program: program}, root); err != nil ||
				reported.Version.String() != version {
				t.Fatalf("got %v, %v; want %s", reported, err, version)
			}
		}
		if asked, _ := os.ReadFile(filepath.Join(dir, "asked")); strings.Count(string(asked), "\n") != want {
			t.Errorf("%q was asked %d times, want %d", id, len(asked), want)
		}
	}
}
