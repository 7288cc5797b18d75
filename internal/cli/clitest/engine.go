package clitest

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Engines are the two that lockaudit knows.
var Engines = []lockfile.Engine{lockfile.Terraform, lockfile.OpenTofu}

// Release is an engine at one version.
type Release struct {
	Name    lockfile.Engine
	Version string
}

// The releases that a test is judged for, unless it is about others.
var (
	Terraform = Release{lockfile.Terraform, "1.15.5"}
	OpenTofu  = Release{lockfile.OpenTofu, "1.11.5"}
)

func (r Release) String() string { return string(r.Name) + "-" + r.Version }

// Flags returns the flags that make lockaudit judge for this release.
func (r Release) Flags() []string {
	return []string{"--engine=" + string(r.Name), "--engine-version=" + r.Version}
}

// Matches reports whether a selector such as "tofu" or "terraform < 1.10" takes in this release.
func (r Release) Matches(t testing.TB, selector string) bool {
	name, versions, limited := strings.Cut(selector, " ")
	if name != string(r.Name) || !limited {
		return name == string(r.Name)
	}
	allowed, err := constraint.Parse(constraint.Engine, versions)
	Must(t, err)
	version, err := constraint.ParseVersion(r.Version)
	Must(t, err)
	return allowed.Admits(version)
}

// Engine is a release, and the environment in which it and every other program of a test is run.
type Engine struct {
	Release
	Program string // the real binary, or "" in a test that runs none
	Env     []string
}

// Run runs the real binary in a folder, and returns all that it printed.
func (e Engine) Run(dir string, args ...string) (string, error) {
	return e.Exec(dir, e.Program, args...)
}

// Shell runs a command line as a user would paste it, with this engine first on PATH.
func (e Engine) Shell(dir, line string) (string, error) {
	return e.Exec(dir, "sh", "-c", `PATH="$0:$PATH"; `+line, filepath.Dir(e.Program))
}

// Exec runs any program in the engine's environment, and returns all that it printed.
func (e Engine) Exec(dir, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = dir, e.Env
	output, err := cmd.CombinedOutput()
	return string(output), err
}
