// Package internal_test holds the packages to the flow that docs/architecture.md describes.
package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/lockaudit/lockaudit/"

// flow lists the packages from the first step to the last. A name stands for the packages below it too, unless they
// have a row. A package may import only from earlier rows, and from its own folder. Names in one row may not import
// each other.
var flow = [][]string{
	{"internal/plumbing"},
	{
		"internal/render", "internal/workspace/filename", "internal/lang/syntax", "internal/lang/constraint",
		"internal/lang/platform",
	},
	{"internal/workspace", "internal/lang/eval"},
	{"lockfile"},
	{"internal/lang", "selections", "report", "internal/remote/release"},
	{"internal/policy"},
	{"internal/graph", "internal/config", "internal/remote"},
	{"internal/facts", "internal/checkout", "modules"},
	{"internal/discover", "internal/probe", "internal/rules"},
	{"internal/gather", "internal/judge"},
	{"internal/baseline"},
	{"internal/command", "audit"},
	{"cmd"},
}

// pure lists the packages that work on values alone.
var pure = []string{"internal/policy", "internal/facts", "internal/rules", "internal/judge"}

// reachOut lists the packages that lead to the disk, the network or another program.
var reachOut = []string{
	"os", "net", "io/fs", "io/ioutil", "syscall", "internal/remote/web", "internal/remote/git",
	"internal/remote/registry", "internal/remote/download",
	"internal/remote/cliconfig", "internal/plumbing/cache", "internal/plumbing/process", "internal/plumbing/safewrite",
}

func within(folder, pkg string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

// place returns the row of a package, and the name in that row which stands for it. The row is -1 if there is none.
func place(pkg string) (row int, name string) {
	row = -1
	for i, names := range flow {
		for _, candidate := range names {
			if within(candidate, pkg) && len(candidate) > len(name) {
				row, name = i, candidate
			}
		}
	}
	return row, name
}

// objection returns why one package may not import another, or "". Packages of this module are named from its top.
func objection(from, to string, own bool) string {
	fromRow, fromName := place(from)
	toRow, toName := place(to)
	switch {
	case fromRow < 0:
		return "it has no place in the flow"
	case slices.Contains(pure, from) && to != "net/url" && slices.ContainsFunc(reachOut, func(folder string) bool {
		return within(folder, to)
	}):
		return "it must do no I/O"
	case own && toRow >= fromRow && toName != fromName:
		return "that goes against the flow"
	}
	return ""
}

func TestImportsFollowTheFlow(t *testing.T) {
	checked := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			to, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			checked++
			if objection(path.Dir(name), to, own) != "" {
				t.Errorf("%s imports %s, but %s", name, to, objection(path.Dir(name), to, own))
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Errorf("%d imports were checked: %v", checked, err)
	}
}

func TestTheFlowRefusesWhatItShould(t *testing.T) {
	for _, wrong := range [][2]string{
		{"internal/rules", "internal/gather"},
		{"internal/rules", "internal/discover"},
		{"internal/lang/tffile", "internal/lang/modlock"},
		{"internal/lang/syntax", "internal/lang/tffile"},
		{"internal/gather", "internal/command/fix"},
		{"internal/judge", "internal/remote/web"},
		{"internal/facts", "os/exec"},
		{"internal/novel", "fmt"},
	} {
		if objection(wrong[0], wrong[1], strings.HasPrefix(wrong[1], "internal/")) == "" {
			t.Errorf("%s may import %s", wrong[0], wrong[1])
		}
	}
}
