// Package git runs the user's git: never prompting, and never running a program that a repository names.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"
)

// ErrMissing means that there is no git to run.
var ErrMissing = errors.New("git is not on PATH")

var settings = []string{
	"-c", "core.fsmonitor=false",
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "protocol.ext.allow=never",
	"-c", "credential.interactive=false",
}

var environment = []string{
	"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never",
	"GIT_OPTIONAL_LOCKS=0", // a read must not rewrite the index
	"GIT_NO_LAZY_FETCH=1",  // nor reach for the network in a partial clone
	"LC_ALL=C",             // its messages are matched
}

// Command prepares git to run in dir, a path of the operating system.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append(settings[:len(settings):len(settings)], args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), environment...)
	cmd.WaitDelay = time.Second // ssh may outlive it, and hold its output open
	return cmd
}

// Run returns what git prints, without the last line end. Its error is git's own complaint.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return Output(Command(ctx, dir, args...))
}

// Output is [Run] for a command that the caller has adjusted.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", ErrMissing
	case err != nil:
		return "", errors.New(cmp.Or(complaint(stderr.String()), err.Error()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// complaint returns the first line that says what went wrong. The later ones are mostly general advice.
func complaint(stderr string) string {
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(strings.ToLower(line), "warning:") && !strings.HasPrefix(line, "hint:") {
			return strings.TrimPrefix(strings.TrimPrefix(line, "fatal: "), "error: ")
		}
	}
	return ""
}
