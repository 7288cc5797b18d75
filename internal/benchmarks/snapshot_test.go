//go:build linux || darwin

package benchmarks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// BenchmarkSnapshotAgainstAskingEachRoot hides the engine behind a wrapper for the rival, since a wrapper is asked in
// every root.
func BenchmarkSnapshotAgainstAskingEachRoot(b *testing.B) {
	const roots, distinctLocks = 300, 5
	engine, err := exec.LookPath("terraform")
	if err != nil {
		b.Skip(err)
	}
	dir, out, lockaudit := generate(b, roots), b.TempDir(), built(b)
	locks, _ := filepath.Glob(filepath.Join(dir, "teams", "*", "*", lockfile.Name))
	for i, name := range locks {
		clitest.WriteFile(b, name,
			clitest.Expand(b, fmt.Sprintf("@lock hashicorp/aws 5.%d.0\n@lock hashicorp/null 3.2.1\n", i%distinctLocks),
				"terraform"))
	}
	wrapper := filepath.Join(b.TempDir(), "terraform")
	clitest.Must(b, os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\"\n", engine), 0o755))
	snapshot := func(name, engine string) func() float64 {
		path := "PATH=" + filepath.Dir(engine) + ":" + os.Getenv("PATH")
		return program(b, dir, "env", path, lockaudit, "snapshot", "--no-cache", "--output", filepath.Join(out, name))
	}
	recorded := func(name string) string {
		content, err := os.ReadFile(filepath.Join(out, name))
		clitest.Must(b, err)
		return regexp.MustCompile(`"time": *"[^"]*"`).ReplaceAllString(string(content), "")
	}
	for b.Loop() {
		costs := alternate(3, snapshot("each", wrapper), snapshot("shared", engine))
		if recorded("each") != recorded("shared") {
			b.Fatal("the two snapshots differ")
		}
		b.ReportMetric(costs[0].seconds/costs[1].seconds, "times-as-fast")
		b.Logf("in each root, for each lock: %.2f", costs)
	}
}
