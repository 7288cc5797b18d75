package cli

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
)

// The tests in package cli_test go through Run, apart from these.
var (
	CheckDoc = checkDoc
	Update   = update
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts and docs")

// checkDoc demands that a file is what rewrite makes of it. With -update, it writes that instead.
func checkDoc(t *testing.T, name string, rewrite func(old string) string) {
	old, _ := os.ReadFile(name) // a missing page differs, and -update writes it
	switch want := rewrite(string(old)); {
	case *update:
		must(t, os.WriteFile(name, []byte(want), 0o644))
	case want != string(old):
		t.Errorf("%s is out of date: run go test ./internal/cli -run Docs -update, and read the change",
			filepath.Base(name))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
