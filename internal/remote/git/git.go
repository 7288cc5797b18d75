// Package git runs the user's git so that it never prompts, and never runs a program that a repository names.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/process"
)

// ErrMissing means that there is no git to run.
var ErrMissing = errors.New("git is not on PATH")

// safeSettings switch off the ways in which a repository can have git run a program.
var safeSettings = []string{
	"-c", "core.fsmonitor=false",
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "protocol.ext.allow=never",
}

// safeEnvironment keeps git from prompting, and from changing a repository that it only reads.
var safeEnvironment = []string{
	"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never",
	"GIT_OPTIONAL_LOCKS=0", // a read must not rewrite the index
	"GIT_NO_LAZY_FETCH=1",  // a read must not use the network in a partial clone
}

// repositoryVariable matches the variables that git sets for a hook. They would point every command at the
// repository that the hook belongs to.
var repositoryVariable = lazyregexp.New(
	`^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|NAMESPACE)=`)

// command prepares git to run in dir, a path of the operating system.
func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := process.Command(ctx, "git", slices.Concat(safeSettings, args)...)
	cmd.Dir = dir
	cmd.Env = append(Environ(), "LC_ALL=C") // git's messages are matched in English

	if allowed, ok := os.LookupEnv("GIT_ALLOW_PROTOCOL"); ok { // this variable overrides protocol.ext.allow
		safe := slices.DeleteFunc(strings.Split(allowed, ":"), func(protocol string) bool { return protocol == "ext" })
		cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL="+strings.Join(safe, ":"))
	}
	return cmd
}

// Environ is the environment for git, and for a program that runs it.
func Environ() []string {
	env := append(slices.DeleteFunc(os.Environ(), repositoryVariable.MatchString), safeEnvironment...)
	if os.Getenv("SSH_ASKPASS") == "" { // with no terminal, ssh would open the desktop's own prompt
		env = append(env, "SSH_ASKPASS_REQUIRE=never")
	}
	return env
}

// Run returns what git prints, without the last line end. Its error holds git's own message.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return output(command(ctx, dir, args...))
}

// output is [Run] for a command that the caller has adjusted.
func output(cmd *exec.Cmd) (string, error) {
	explain := keepErrors(cmd)
	out, err := cmd.Output()
	if err := explain(err); err != nil {
		return "", err
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// stream is [output] for a caller that reads while git writes. What git says of its own failure comes before the error
// of read, which has then only met the end of its input.
func stream(cmd *exec.Cmd, read func(io.Reader) error) error {
	explain := keepErrors(cmd)
	stdout, err := cmd.StdoutPipe()
	if err := explain(cmp.Or(err, cmd.Start())); err != nil {
		return err
	}
	readErr := read(stdout)
	if readErr != nil && !errors.Is(readErr, io.ErrUnexpectedEOF) {
		_ = cmd.Cancel() // git may have ended already
		_ = cmd.Wait()   // the error only says that git was killed
		return readErr
	}
	_, _ = io.Copy(io.Discard, stdout) // git cannot end while its output is unread
	return cmp.Or(explain(cmd.Wait()), readErr)
}

// keepErrors records a command's stderr, and returns a function that puts git's own message in the place of its error.
func keepErrors(cmd *exec.Cmd) (explain func(error) error) {
	var stderr bytes.Buffer
	cmd.Stderr = io.MultiWriter(&stderr, cmp.Or(cmd.Stderr, io.Discard))
	return func(err error) error {
		switch {
		case errors.Is(err, exec.ErrNotFound):
			return ErrMissing
		case err != nil && !errors.Is(err, exec.ErrWaitDelay):
			return errors.New(cmp.Or(errorMessage(stderr.String()), err.Error()))
		}
		return nil
	}
}

// errorLine matches a line in which git or ssh says what went wrong.
var errorLine = lazyregexp.New(`(?im)^(?:fatal|error): (.*)$|` +
	`^(ssh: .*|kex_exchange_.*|Connection timed out.*|.*Permission denied.*|Host key verification failed.*)$`)

// errorMessage returns the first error in git's stderr, or "". Earlier lines are progress, and later ones are advice.
func errorMessage(stderr string) string {
	if match := errorLine.FindStringSubmatch(strings.ReplaceAll(stderr, "\r", "\n")); match != nil {
		return strings.TrimSpace(match[1] + match[2])
	}
	return ""
}
