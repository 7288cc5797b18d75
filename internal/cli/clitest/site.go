package clitest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// Site is a repository, a registry that has all of [Published], and a user whose set-up leads there.
// Programs run as processes of their own in that user's environment, so tests can be parallel.
type Site struct {
	testing.TB
	Repo     Repo
	Registry *Registry
	Engine   Engine
}

// NewSite is for a test that runs no engine. It judges for [Terraform].
func NewSite(t testing.TB) *Site { return NewSiteFor(t, Engine{Release: Terraform}) }

// NewSiteFor makes a site that judges for an engine. If that has no program, no engine is on the site's PATH.
func NewSiteFor(t testing.TB, e Engine) *Site {
	registry := StartRegistry(t, Published)
	e.Env = registry.Env()
	if e.Program == "" {
		e.Env = append(e.Env, "PATH="+PathWithoutEngines())
	}
	return &Site{t, Repo{t.TempDir(), t, e.Name}, registry, e}
}

// In returns a site with the same registry and user, for another test or another folder.
func (s *Site) In(t testing.TB, dir string) *Site {
	return &Site{t, Repo{dir, t, s.Engine.Name}, s.Registry, s.Engine}
}

// Export sets variables, each given as NAME=VALUE, for the programs that the site runs from now on.
func (s *Site) Export(variables ...string) { s.Engine.Env = slices.Concat(s.Engine.Env, variables) }

// LeanGit starts a shell script. It spares the script's git commands the sample hooks of a new
// repository, and a further process after each commit.
const LeanGit = "export GIT_TEMPLATE_DIR= GIT_CONFIG_COUNT=1 " +
	"GIT_CONFIG_KEY_0=maintenance.auto GIT_CONFIG_VALUE_0=false; "

// Sh runs a shell script that must succeed in the repository, and returns its output. $ENGINE is the real engine.
func (s *Site) Sh(script string) string {
	s.Helper()
	systemtest.NeedPrograms(s, "sh", "git")
	output, err := s.Engine.Exec(s.Repo.Dir, "sh", "-ec", LeanGit+"ENGINE=$0; "+script, s.Engine.Program)
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(output)
}

// Commit makes the branch main of all that the repository holds, and leaves it on the branch change.
func (s *Site) Commit() {
	s.Helper()
	s.Sh("git init -q; git checkout -qB main; git add -A; git commit -qm base; git checkout -qb change")
}

// Command prepares a run of lockaudit, which [Main] has put on PATH.
func (s *Site) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "lockaudit", args...)
	cmd.Dir, cmd.Env = s.Repo.Dir, s.Engine.Env
	return cmd
}

// Run runs lockaudit.
func (s *Site) Run(args ...string) Result {
	s.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		Must(s, err)
	}
	result := Result{cli.Status(cmd.ProcessState.ExitCode()), stdout.String(), stderr.String()}
	if result.Status > cli.ExitIncomplete { // as when the race detector has found something
		s.Fatalf("lockaudit %s: %v\n%s", strings.Join(args, " "), result.Status, result.Stderr)
	}
	return result
}

// Expect runs lockaudit, demands an exit status, and returns all that was printed.
func (s *Site) Expect(want cli.Status, args ...string) string {
	s.Helper()
	got := s.Run(args...)
	if got.Status != want {
		s.Fatalf("lockaudit %s: %v, want %d\n%s%s", strings.Join(args, " "), got.Status, want, got.Stdout, got.Stderr)
	}
	return got.Stdout + got.Stderr
}

// Audit returns the report for the site's engine.
func (s *Site) Audit(args ...string) *report.Report {
	s.Helper()
	return s.Run(slices.Concat([]string{"--format=json"}, s.Engine.Flags(), args)...).Report(s)
}

// Finds audits, and demands an [Outcome].
func (s *Site) Finds(want string, args ...string) *report.Report {
	s.Helper()
	result := s.Audit(args...)
	CheckOutcome(s, result, want)
	return result
}

// Judges audits, and demands exactly these roots, each with its [RootOutcome].
func (s *Site) Judges(want map[string]string, args ...string) *report.Report {
	s.Helper()
	result := s.Audit(args...)
	if len(result.Roots) != len(want) {
		s.Errorf("%v: %d roots, want %d", args, len(result.Roots), len(want))
	}
	for _, root := range result.Roots {
		if got := strings.Join(RootOutcome(root, result.Findings), " "); got != want[root.Path] {
			s.Errorf("%v: %s: got %s, want %s\n%+v", args, root.Path, got, want[root.Path], root.Gaps)
		}
	}
	return result
}

// Fix is [Site.Expect] for fix, with the site's engine, and on [Linux] unless the arguments name platforms.
func (s *Site) Fix(want cli.Status, args ...string) string {
	s.Helper()
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--platform") }) {
		args = append(args, PlatformFlag(Linux))
	}
	return s.Expect(want, slices.Concat([]string{"fix"}, s.Engine.Flags(), args)...)
}

// FixLeaves is [Site.Fix], and demands that the lock file of a folder is not written.
func (s *Site) FixLeaves(dir string, want cli.Status, args ...string) string {
	s.Helper()
	name := s.Repo.Path(dir + "/" + lockfile.Name)
	before, err := os.Stat(name)
	Must(s, err)
	output := s.Fix(want, args...)
	if after, err := os.Stat(name); err != nil || !os.SameFile(before, after) {
		s.Errorf("the lock in %s was written: %v\n%s", dir, err, output)
	}
	return output
}

// MakeLock returns the lock file that fix makes for some needs, with hashes for some platforms. It
// leaves nothing in the repository or the cache, and forgets all requests.
func (s *Site) MakeLock(needs string, platforms ...platform.Platform) string {
	s.Helper()
	other := s.In(s.TB, s.TempDir())
	other.Repo.WriteRoot(".", needs)
	other.Fix(cli.ExitClean, "--no-cache", PlatformFlag(platforms...))
	s.Registry.ForgetRequests()
	return other.Repo.Lock(".")
}

// LockModules is [Site.Expect] for lock-modules, with the site's engine.
func (s *Site) LockModules(want cli.Status, args ...string) string {
	s.Helper()
	return s.Expect(want, slices.Concat([]string{"lock-modules"}, s.Engine.Flags(), args)...)
}

// Shows demands each of some pieces of text in an output, as [Contains] finds them.
func (s *Site) Shows(output string, pieces ...string) {
	s.Helper()
	for _, piece := range pieces {
		if !Contains(output, piece) {
			s.Errorf("no %q in\n%s", piece, output)
		}
	}
}

// Contains reports whether an output has a piece of text, however its lines are wrapped and its columns padded.
func Contains(output, piece string) bool {
	return strings.Contains(strings.Join(strings.Fields(output), " "), piece)
}
