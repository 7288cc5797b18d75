package snapshot

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// modules returns every call to a remote module, even if some download cannot be read.
func (rec *recorder) modules(ctx context.Context, r *facts.Root) (calls []Module, errs error) {
	for _, call := range r.Calls {
		m := rec.describeCall(call.Call)
		if call.Target != nil {
			pkg := call.Target.Package
			m.Installed = true
			m.Version = pkg.Version
			var hashErr, commitErr error
			// A copy that serves as the root also holds generated files, which differ from machine to machine.
			if !call.AsRoot {
				m.Hash, hashErr = rec.hashModule(pkg.Dir)
			}
			if m.Kind.HasTags() {
				m.Commit, commitErr = rec.commitOf(ctx, pkg.Dir)
			}
			errs = errors.Join(errs, hashErr, commitErr)
		}
		calls = append(calls, m)
	}
	fillMissingCommits(calls)
	return calls, errs
}

// hashModule returns the hash of the module that is installed in dir, or "" with an error.
func (rec *recorder) hashModule(dir string) (string, error) {
	hash, err := rec.moduleHashes.Get(dir, func() (workspace.ModuleHash, error) {
		return workspace.HashModule(rec.ws, dir)
	})
	if err != nil {
		return "", err
	}
	return string(hash), nil
}

// describeCall returns the record of a call with what it asks for and where it is written, and with none of the fields
// of a module that init would keep.
func (rec *recorder) describeCall(call *modules.Call) Module {
	m := Module{Call: callAddress(call), Kind: call.Source.Kind}
	m.Pin, _ = call.Pin()
	if !call.Source.Computed() {
		m.Source, m.Constraint = withoutFolders(call.Source.String()), call.Version.Text
	}
	m.Outdated = cmp.Or(call.OutdatedVersion, withoutFolders(call.Outdated))
	own := call // this becomes the repository's own call, where the call is in a downloaded module
	for own.Caller.Package != nil && own.Caller.Via != nil {
		own = own.Caller.Via
		if m.Inside == "" && !own.Source.Kind.IsLocal() {
			m.Inside = callAddress(own)
		}
	}
	at := own.Pos
	if own.Version.Text != "" {
		at = own.Version.Pos
	}
	// The path to a file outside the repository would reveal this machine's folders.
	if workspace.Within(rec.top, at.Filename) {
		m.File, m.Line = workspace.Rel(rec.top, at.Filename), at.Line
	}
	return m
}

// callAddress returns the address of a call from the root, such as module.platform.module.eks.
func callAddress(call *modules.Call) string {
	return strings.TrimPrefix(call.Caller.Path()+"."+call.Name, ".")
}

var absolutePath = lazyregexp.New(`^(\w+::)?(?:file:/*|/|[A-Za-z]:[/\\]|\\\\)(?:[^/\\?]+[/\\])*([^/\\?]+)`)

// withoutFolders cuts a source that is an absolute path down to its last name, to keep this machine's folders out of
// the snapshot.
func withoutFolders(written string) string {
	return absolutePath.ReplaceAllString(written, "${1}file:.../$2")
}

// commitOf returns the commit of a downloaded module, or "" if the download is not a git clone.
// Terragrunt 1.1 keeps no clone in its cache, so a git source there has no commit.
func (rec *recorder) commitOf(ctx context.Context, dir string) (string, error) {
	if !rec.ws.Has(dir, filename.GitDir) {
		return "", nil
	}
	// Without --git-dir, git would skip a damaged clone and give the commit of the repository around it.
	gitDir := rec.ws.Disk.Path(path.Join(dir, filename.GitDir))
	return git.Run(ctx, rec.ws.Disk.Path(dir), "--git-dir="+gitDir, "rev-parse", "--verify", "HEAD")
}

// fillMissingCommits gives a call that has no commit that of the clones with the same hash, if they all agree.
// init clones a package for one call, and copies it without .git for the others.
func fillMissingCommits(calls []Module) {
	for i, copied := range calls {
		if !copied.Kind.HasTags() || copied.Commit != "" || copied.Hash == "" {
			continue
		}
		var commits []string
		for _, clone := range calls {
			if clone.Commit != "" && clone.Hash == copied.Hash {
				commits = append(commits, clone.Commit)
			}
		}
		if len(slices.Compact(commits)) == 1 {
			calls[i].Commit = commits[0]
		}
	}
}
