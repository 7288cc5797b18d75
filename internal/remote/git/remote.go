package git

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/render"
)

// Remote is a repository on a server, with all that git needs to reach it.
type Remote struct {
	URL      string
	Includes []string // further config files
	KeyFile  string   // an ssh key, or ""

	Scratch  string    // a folder of the caller's, in which git finds no repository and so no repository's settings
	Progress io.Writer // gets git's stderr; it may be nil
}

// Run is the function [Run] for a command that may contact the remote. dir is relative to Scratch.
func (r Remote) Run(ctx context.Context, dir string, args ...string) (string, error) {
	return output(r.command(ctx, dir, args...))
}

// Feed is [Remote.Run] for a command that reads lines from its stdin.
func (r Remote) Feed(ctx context.Context, dir string, lines []string, args ...string) (string, error) {
	cmd := r.command(ctx, dir, args...)
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	return output(cmd)
}

// Stream is [Remote.Run] for output that is too large for memory. If read fails, it ends git.
func (r Remote) Stream(ctx context.Context, dir string, read func(io.Reader) error, args ...string) error {
	return stream(r.command(ctx, dir, args...), read)
}

func (r Remote) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	var includes []string
	for _, file := range r.Includes {
		includes = append(includes, "-c", "include.path="+file)
	}
	cmd := command(ctx, filepath.Join(r.Scratch, dir), slices.Concat(includes, args)...)
	cmd.Stderr = r.Progress
	cmd.Env = append(cmd.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(r.Scratch))
	cmd.Env = append(cmd.Env, "GIT_DEFAULT_REF_FORMAT=files") // so that a clone's HEAD is a file which can be written
	if r.KeyFile != "" {
		ssh := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), "ssh")
		key := render.POSIX.Word(filepath.ToSlash(r.KeyFile)) // git runs it with sh, on Windows too
		cmd.Env = append(cmd.Env, "GIT_SSH_COMMAND="+ssh+" -i "+key)
	}
	return cmd
}

// lsRemote runs git ls-remote. It sets the URL as a clone would, so that settings which depend on it apply.
func (r Remote) lsRemote(ctx context.Context, options ...string) (string, error) {
	return r.Run(ctx, ".", append([]string{"-c", "remote.origin.url=" + r.URL, "ls-remote"}, options...)...)
}

// EffectiveURL returns the URL that git really contacts, after the user's insteadOf settings. It uses no network.
func (r Remote) EffectiveURL(ctx context.Context) (string, error) {
	return r.lsRemote(ctx, "--get-url")
}

// Refs lists the branches and tags, and with withHead the default branch too. git can ask for that only along with
// every ref on the server, where a forge keeps some for each pull request.
func (r Remote) Refs(ctx context.Context, withHead bool) (*Refs, error) {
	options := []string{"--heads", "--tags"}
	if withHead {
		options = []string{"--symref"}
	}
	var stderr strings.Builder
	r.Progress = io.MultiWriter(&stderr, cmp.Or(r.Progress, io.Discard))
	listed, err := r.lsRemote(ctx, options...)
	refs := parseRefs(listed)
	if match := fromLine.FindStringSubmatch(stderr.String()); match != nil {
		refs.From = match[1]
	}
	return refs, err
}

var fromLine = lazyregexp.New(`(?m)^From (.*?)\r?$`)
