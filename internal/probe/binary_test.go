//go:build unix

package probe

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestOnlyAnEngineIsIdentified(t *testing.T) {
	for _, other := range []string{os.Args[0], "/bin/sh", "binary_test.go", "nowhere"} {
		if id := identify(other); id != "" {
			t.Errorf("%s is taken for the engine %s", other, id)
		}
	}
	for _, engine := range []string{"terraform", "tofu"} {
		program, _ := exec.LookPath(engine)
		const largestShim = 60 << 20
		if info, err := os.Stat(program); err == nil && info.Size() > largestShim && identify(program) == "" {
			t.Errorf("%s is taken for a shim", program)
		}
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
