package git

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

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
	var includes []string
	for _, file := range r.Includes {
		includes = append(includes, "-c", "include.path="+file)
	}
	cmd := command(ctx, filepath.Join(r.Scratch, dir), slices.Concat(includes, args)...)
	cmd.Stderr = r.Progress
	cmd.Env = append(cmd.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(r.Scratch))
	if r.KeyFile != "" {
		ssh := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), "ssh")
		key := render.POSIX.Word(filepath.ToSlash(r.KeyFile)) // git runs it with sh, on Windows too
		cmd.Env = append(cmd.Env, "GIT_SSH_COMMAND="+ssh+" -i "+key)
	}
	return output(cmd)
}

// lsRemote runs git ls-remote. It sets the URL as a clone would, so that settings which depend on it apply.
func (r Remote) lsRemote(ctx context.Context, option string) (string, error) {
	return r.Run(ctx, ".", "-c", "remote.origin.url="+r.URL, "ls-remote", option, "--", r.URL)
}

// EffectiveURL returns the URL that git really contacts, after the user's insteadOf settings. It uses no network.
func (r Remote) EffectiveURL(ctx context.Context) (string, error) {
	return r.lsRemote(ctx, "--get-url")
}

// Refs lists the branches and tags.
func (r Remote) Refs(ctx context.Context) (*Refs, error) {
	listed, err := r.lsRemote(ctx, "--symref")
	return parseRefs(listed), err
}
