package clitest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/inuse"
)

// Testdata is the module's testdata folder, as a test's working directory sees it.
const Testdata = "../../testdata"

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WriteFile writes a file, and makes the folders above it.
func WriteFile(t testing.TB, name, content string) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	Must(t, os.WriteFile(name, []byte(content), 0o644))
}

// ReadFile returns the content of a file that must be there.
func ReadFile(t testing.TB, name string) string {
	t.Helper()
	var content []byte
	Must(t, inuse.Retry(func() (err error) { // a run may be replacing it just now
		content, err = os.ReadFile(name)
		return err
	}))
	return string(content)
}

// Exists reports whether a file or a folder is there.
func Exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
