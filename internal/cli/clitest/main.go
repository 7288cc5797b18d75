// Package clitest is what the tests of the whole program share: those of the command line, those that compare it with
// the real engines, and the benchmarks.
//
// A test makes a [Site], writes files into its [Repo], publishes to its [Registry], and runs lockaudit there as a
// process of its own. Nothing that a site runs can reach another host. Paths into testdata are relative, so a package
// that uses this one lies two folders below the top of the module.
package clitest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/internal/render"
)

// gcPercent suits the tests and the programs that they start. So little is live in them that Go's default would collect
// all the time, which is a quarter of what a short run of an engine costs.
const gcPercent = 800

// CollectSeldom is the variable that gives lockaudit, the engines and Terragrunt that pace.
var CollectSeldom = "GOGC=" + strconv.Itoa(gcPercent)

// scratch is a folder that lasts as long as the test binary runs.
var scratch string

// Main is the body of TestMain. It puts the test binary first on PATH as lockaudit, and acts as that command when it is
// started under that name. So no test has to build the program.
func Main(m *testing.M) {
	render.UserShell = render.POSIX // as the expected outputs have it
	testscript.Main(suite{m}, map[string]func(){"lockaudit": func() {
		registrytest.ObeyCertificateFile()
		os.Exit(int(cli.Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)))
	}})
}

// suite runs the tests with a cache of their own, since those that call [cli.Run] would otherwise use the user's.
type suite struct{ *testing.M }

func (m suite) Run() int {
	dir, err := os.MkdirTemp("", "lockaudit-test-")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	scratch = dir
	check(os.Setenv("XDG_CACHE_HOME", filepath.Join(dir, "cache")))
	debug.SetGCPercent(gcPercent)
	return m.M.Run()
}

// PathWithoutEngines returns a PATH with every program but terraform, tofu and terragrunt. With it, lockaudit
// cannot ask an installed engine for its version, which is slow and differs by machine.
func PathWithoutEngines() string { return pathWithoutEngines() }

var pathWithoutEngines = sync.OnceValue(func() string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for i, dir := range dirs {
		dirs[i] = hideEngines(dir)
	}
	return strings.Join(dirs, string(os.PathListSeparator))
})

// hideEngines returns dir if it holds no engine, and otherwise a new folder with links to its other programs.
func hideEngines(dir string) string {
	hidden := []string{"terraform", "tofu", "terragrunt"}
	isInstalled := func(program string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return err == nil
	}
	if !slices.ContainsFunc(hidden, isInstalled) {
		return dir
	}
	links, err := os.MkdirTemp(scratch, "bin")
	check(err)
	entries, err := os.ReadDir(dir)
	check(err)
	for _, entry := range entries {
		if !slices.Contains(hidden, entry.Name()) {
			check(os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(links, entry.Name())))
		}
	}
	return links
}

// check panics on an error, where there is no test to fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}
