package cli_test

import (
	"errors"
	"flag"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/report"
)

// The script commands that run programs.

// lockaudit runs that program, and returns its exit status. An argument that holds several flags, as
// $TF does, is split.
func (s *script) lockaudit(args ...string) cli.Status {
	var split []string
	for _, arg := range args {
		if strings.HasPrefix(arg, "--") && strings.Contains(arg, " --") {
			split = append(split, strings.Fields(arg)...)
		} else {
			split = append(split, arg)
		}
	}
	err := s.Exec("lockaudit", split...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		return cli.Status(exit.ExitCode())
	}
	s.Check(err)
	return cli.ExitClean
}

var warnings = regexp.MustCompile(`(?m)^lockaudit: warning: .*\n`)

// status [-warns|-stderr] N ARGS... runs lockaudit and demands that exit status. A plain "!" could not
// tell findings from a crash.
func status(s *script, args []string) {
	var warns, anyStderr bool
	args = s.parseFlags(args, func(f *flag.FlagSet) {
		f.BoolVar(&warns, "warns", false, "demand a warning")
		f.BoolVar(&anyStderr, "stderr", false, "allow anything on stderr")
	})
	s.before = s.readRepository()
	got := s.lockaudit(args[1:]...)
	if strconv.Itoa(int(got)) != args[0] {
		s.Fatalf("exit status %d, want %s", got, args[0])
	}
	s.checkWidth(args[1:])
	if anyStderr {
		return
	}
	stderr := s.ReadFile("stderr")
	if warnings.MatchString(stderr) != warns {
		s.Fatalf("stderr must have a warning with -warns, and else none")
	}
	stderr = warnings.ReplaceAllString(stderr, "")
	if (got == cli.ExitCannotRun) != (stderr != "") || strings.Count(stderr, "\n") > 1 {
		s.Fatalf("besides warnings, stderr must be one line for exit status 2, and else empty")
	}
}

// staysWhole matches the lines that are never wrapped: a message after its label, and a remedy with its further steps.
var staysWhole = regexp.MustCompile(`^([a-z -]+(\[[a-z-]+\]| \([a-z, ]+\))?: |Remedy: |  remedy: | {10}\S)`)

// hasNoTables matches the arguments with which the output is not a table for a screen.
var hasNoTables = regexp.MustCompile(`--format|^(-h|--help|help|snapshot|setup)$`)

// checkWidth demands that the last command's output fits a screen, unless it is a patch or in another format.
func (s *script) checkWidth(args []string) {
	stdout := s.ReadFile("stdout")
	if slices.ContainsFunc(args, hasNoTables.MatchString) || strings.Contains(stdout, "\n@@ ") {
		return
	}
	for line := range strings.SplitSeq(stdout, "\n") {
		if twwidth.Width(line) > screen.Width && !staysWhole.MatchString(line) {
			s.Fatalf("this line has more than %d columns: %s", screen.Width, line)
		}
	}
}

// audit ARGS... runs an audit with --format=json, and demands only that it gives a report.
func audit(s *script, args []string) {
	got := s.lockaudit(append([]string{"--format=json"}, args...)...)
	if !slices.Contains([]cli.Status{cli.ExitClean, cli.ExitFound, cli.ExitIncomplete}, got) {
		s.Fatalf("%v", got)
	}
	s.report()
}

// report decodes the output of the last command.
func (s *script) report() *report.Report {
	return clitest.Result{Stdout: s.ReadFile("stdout"), Stderr: s.ReadFile("stderr")}.Report(s.site)
}

var nextLine = regexp.MustCompile(`(?m)^next: (lockaudit .*)\n\z`)

// follow COMMANDS ARGS... audits and runs the "next:" line as it is printed, until there is none. Those lines must have
// named these commands.
func follow(s *script, args []string) {
	systemtest.NeedPrograms(s.site, "sh")
	want := strings.Fields(args[0])
	var got []string
	for len(got) <= len(want) {
		_ = s.lockaudit(args[1:]...) // any status may come with a next line
		match := nextLine.FindStringSubmatch(s.ReadFile("stdout"))
		if match == nil {
			break
		}
		sh(s, match[1:])
		got = append(got, strings.Fields(match[1])[1])
	}
	if !slices.Equal(got, want) {
		s.Fatalf("the next lines name %v", got)
	}
}

// sh LINE runs a command line that must succeed.
func sh(s *script, args []string) {
	if len(args) > 1 {
		s.Fatalf("put the command line in quotes")
	}
	systemtest.NeedPrograms(s.site, "sh", "git")
	s.Check(s.Exec("sh", "-ec", clitest.LeanGit+args[0]))
}
