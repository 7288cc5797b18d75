package download

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// folder is the name of a clone in its remote's scratch folder.
type folder string

// clone is a repository with no files checked out.
type clone struct {
	remote git.Remote
	dir    folder
}

// inClone is [cloner.withRemote] for the commands that make or read a clone.
func (c *cloner) inClone(ctx context.Context, r repository, dir folder, work func(context.Context, clone) error) error {
	return c.withRemote(ctx, r, 30*c.web.Timeout, func(ctx context.Context, remote git.Remote) error {
		// git includes these files by itself here, and including one twice would send its HTTP headers twice.
		own := c.conditionalIncludes(ctx).For(remote.Scratch, string(dir))
		remote.Includes = slices.DeleteFunc(slices.Clone(remote.Includes), func(file string) bool {
			return slices.Contains(own, file)
		})
		return work(ctx, clone{remote, dir})
	})
}

// path returns where a file of the clone is on the disk.
func (c clone) path(elements ...string) string {
	return filepath.Join(c.remote.Scratch, string(c.dir), filepath.Join(elements...))
}

func (c clone) run(ctx context.Context, args ...string) (string, error) {
	return c.remote.Run(ctx, string(c.dir), args...)
}

// throwaway are the settings for a transfer into a clone that the run removes again.
var throwaway = []string{
	"-c", "core.fsync=none", "-c", "fetch.unpackLimit=1", "-c", "pack.writeReverseIndex=false",
	"-c", "fetch.writeCommitGraph=false", "-c", "maintenance.auto=false",
}

// create runs a command that makes the clone, in the place of any earlier one. The folder is its last argument.
func (c clone) create(ctx context.Context, command string, args ...string) error {
	if err := os.RemoveAll(c.path()); err != nil {
		return err
	}
	args = slices.Concat(throwaway, []string{command, "--template="}, args, []string{c.path()})
	_, err := c.remote.Run(ctx, ".", args...)
	return err
}

// createEmpty makes a clone with no objects.
func (c clone) createEmpty(ctx context.Context, objectFormat string) error {
	if err := c.create(ctx, "init", "--object-format="+objectFormat); err != nil {
		return err
	}
	_, err := c.run(ctx, "config", "--", "remote.origin.url", c.remote.URL)
	return err
}

// createFromRemote runs git clone.
func (c clone) createFromRemote(ctx context.Context, options ...string) error {
	options = append(options, "--no-checkout", "--progress", "--origin=origin", "--", c.remote.URL)
	return c.create(ctx, "clone", options...)
}

// keepEveryFile makes git archive give the files of a checkout, whatever the repository has set for its releases.
const keepEveryFile = "* -export-ignore -export-subst\n"

// at returns a new clone that borrows the objects of this one, and whose HEAD is a commit. Each commit needs its own:
// Git LFS reads its settings from HEAD, and git submodule writes to the clone's config. Its few files are written as
// gitrepository-layout(5) has them, since git would take several processes for that.
func (c clone) at(commit string) (clone, error) {
	config, err := os.ReadFile(c.path(filename.GitDir, "config"))
	if err != nil {
		return clone{}, err
	}
	dir, err := os.MkdirTemp(c.remote.Scratch, "")
	if err != nil {
		return clone{}, err
	}
	own := clone{c.remote, folder(filepath.Base(dir))}
	err = os.MkdirAll(own.path(filename.GitDir, "refs"), 0o700)
	for name, content := range map[string]string{
		"HEAD":                    commit + "\n",
		"config":                  string(config),
		"info/attributes":         keepEveryFile,
		"objects/info/alternates": filepath.ToSlash(c.path(filename.GitDir, "objects")) + "\n",
	} {
		err = cmp.Or(err, writeFile(own.path(filename.GitDir, name), content))
	}
	return own, err
}
