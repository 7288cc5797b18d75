// Package systemtest skips the tests that this machine cannot run.
package systemtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// NeedPrograms skips a test unless some programs are on PATH.
func NeedPrograms(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
}

// NeedLinks skips a test unless symbolic links can be made. Windows needs Developer Mode for that, and Wine reports
// success and makes none.
func NeedLinks(t testing.TB) {
	t.Helper()
	link := filepath.Join(t.TempDir(), "link")
	_ = os.Symlink("target", link) // reading it back tells
	if _, err := os.Readlink(link); err != nil {
		t.Skip("symbolic links cannot be made here")
	}
}

// SkipOnWindows skips a test there. lacks completes the sentence "Windows has no ...".
func SkipOnWindows(t testing.TB, lacks string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no " + lacks)
	}
}
