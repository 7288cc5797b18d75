// Package internal_test checks that imports follow the flow which docs/internals/architecture.md describes.
package internal_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
)

const module = "github.com/lockaudit/lockaudit/"

// flow lists the packages from the first step to the last. A name stands for the packages below it too, unless they
// have a row. A package may import only from earlier rows, and from its own folder. Names in one row may not import
// each other.
var flow = [][]string{
	{"internal/plumbing", "internal/lang/diag", "internal/version"},
	{
		"internal/render", "internal/workspace/filename", "internal/lang/syntax", "internal/lang/constraint",
		"internal/lang/platform",
	},
	{"internal/workspace", "internal/lang/eval"},
	{"lockfile"},
	{"internal/lang", "selections", "report", "internal/remote/release"},
	{"modules", "internal/policy", "internal/remote", "internal/solver"},
	{"internal/config"},
	{"internal/facts"},
	{"internal/discover", "internal/probe", "internal/rules"},
	{"internal/gather", "internal/judge"},
	{"internal/baseline", "internal/edit"},
	{"internal/dependency"},
	{"internal/command", "audit"},
	{"internal/cli"},
	{"cmd", "scripts", "internal/enginetest", "internal/benchmarks"},
}

// pure lists the packages that work on values alone.
var pure = []string{"internal/policy", "internal/facts", "internal/rules", "internal/judge", "internal/solver"}

// imports is what go list says of one package. Packages of this module are named from its top.
type imports struct {
	direct, all []string
}

func listPackages(t *testing.T) map[string]imports {
	systemtest.NeedPrograms(t, "go")
	const format = `{{.ImportPath}}|{{join .Imports " "}}|{{join .Deps " "}}`
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string]imports{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		fields := strings.Split(line, "|")
		packages[fields[0]] = imports{strings.Fields(fields[1]), strings.Fields(fields[2])}
	}
	return packages
}

// rowOf returns the row of a package, and the name in that row which stands for it. The row is -1 if there is none.
func rowOf(pkg string) (row int, name string) {
	row = -1
	for i, names := range flow {
		for _, folder := range names {
			if strings.HasPrefix(pkg+"/", folder+"/") && len(folder) > len(name) {
				row, name = i, folder
			}
		}
	}
	return row, name
}

// mayImport reports whether the flow lets one package of this module import another.
func mayImport(from, to string) bool {
	fromRow, fromName := rowOf(from)
	toRow, toName := rowOf(to)
	return toRow >= 0 && (toRow < fromRow || toName == fromName)
}

func TestImportsFollowTheFlow(t *testing.T) {
	packages := listPackages(t)
	if !slices.Contains(packages["internal/cli"].direct, "audit") {
		t.Fatalf("go list was not understood: %v", packages["internal/cli"])
	}
	for from, imported := range packages {
		for _, to := range imported.direct {
			if _, own := packages[to]; own && !mayImport(from, to) {
				t.Errorf("%s imports %s, which goes against the flow", from, to)
			}
		}
	}
}

func TestTheFlowRefusesWhatItShould(t *testing.T) {
	for _, wrong := range [][2]string{
		{"internal/rules", "internal/gather"},
		{"internal/rules", "internal/discover"},
		{"internal/lang/tffile", "modules"},
		{"internal/lang/syntax", "internal/lang/tffile"},
		{"internal/gather", "internal/command/fix"},
		{"modules", "internal/remote/web"},
		{"internal/novel", "internal/plumbing/text"},
		{"internal/cli", "internal/novel"},
	} {
		if mayImport(wrong[0], wrong[1]) {
			t.Errorf("%s may import %s", wrong[0], wrong[1])
		}
	}
}

// Every way to the network leads through the package net, and every way to another program through os/exec.
func TestRulesReachNoProgramAndNoNetwork(t *testing.T) {
	packages := listPackages(t)
	for _, way := range []string{"os/exec", "net"} {
		if !slices.Contains(packages["internal/gather"].all, way) {
			t.Fatalf("gather uses %s, so go list was not understood", way)
		}
		for _, pkg := range append([]string{"modules"}, pure...) {
			if all := packages[pkg].all; len(all) == 0 || slices.Contains(all, way) {
				t.Errorf("%s is gone, or reaches %s: see go list -deps ./%[1]s", pkg, way)
			}
		}
	}
}

func TestRulesOpenNoFile(t *testing.T) {
	packages := listPackages(t)
	for _, pkg := range pure {
		for _, way := range []string{"os", "io/fs", "io/ioutil", "syscall"} {
			if slices.Contains(packages[pkg].direct, way) {
				t.Errorf("%s imports %s", pkg, way)
			}
		}
	}
}
