package snapshot

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// modules returns every call to a remote module, even if some download cannot be hashed.
func (rec *recorder) modules(ctx context.Context, r *facts.Root) (calls []Module, failed error) {
	for _, call := range r.Calls {
		m := rec.describe(call.Call)
		m.Installed = call.Target != nil
		if m.Installed {
			pkg := call.Target.Package
			// A copy that serves as the root also holds generated files, which differ from machine to machine.
			if !call.AsRoot {
				hash, err := rec.moduleHashes.Get(pkg.Dir, func() (workspace.ModuleHash, error) {
					return workspace.HashModule(rec.ws, pkg.Dir)
				})
				failed = errors.Join(failed, err)
				if err == nil {
					m.Hash = string(hash)
				}
			}
			m.Version = pkg.Version
			if m.Kind.HasTags() {
				var err error
				m.Commit, err = rec.commitOf(ctx, pkg.Dir)
				failed = errors.Join(failed, err)
			}
		}
		calls = append(calls, m)
	}
	shareCommits(calls)
	return calls, failed
}

func (rec *recorder) describe(call *modules.Call) Module {
	m := Module{Call: pathOf(call), Kind: call.Source.Kind}
	m.Pin, _ = call.Pin()
	if !call.Source.Computed() {
		m.Source, m.Constraint = withoutFolders(call.Source.String()), call.Version.Text
	}
	switch version, isVersion := strings.CutPrefix(call.Outdated, "version "); {
	case isVersion:
		m.Outdated = version
	default:
		m.Outdated = withoutFolders(call.Outdated)
	}
	own := call
	for ; own.Caller.Package != nil && own.Caller.Via != nil; own = own.Caller.Via {
		if via := own.Caller.Via; m.Inside == "" && via.Source.Kind != source.Local {
			m.Inside = pathOf(via)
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

func pathOf(call *modules.Call) string {
	return strings.TrimPrefix(call.Caller.Path()+"."+call.Name, ".")
}

var onThisMachine = regexp.MustCompile(`^(\w+::)?(?:file:/*|/|[A-Za-z]:[/\\]|\\\\)(?:[^/\\?]+[/\\])*([^/\\?]+)`)

// withoutFolders cuts a source that is an absolute path down to its last name, to keep this machine's folders out of
// the snapshot.
func withoutFolders(written string) string {
	return onThisMachine.ReplaceAllString(written, "${1}file:.../$2")
}

// commitOf returns the commit of a downloaded module, or "" if the download is not a git clone.
func (rec *recorder) commitOf(ctx context.Context, dir string) (string, error) {
	if !rec.ws.Has(dir, filename.GitDir) {
		return "", nil
	}
	// Without --git-dir, git would skip a damaged clone and give the commit of the repository around it.
	return git.Run(ctx, rec.ws.Disk.Path(dir), "--git-dir="+rec.ws.Disk.Path(path.Join(dir, filename.GitDir)),
		"rev-parse", "--verify", "HEAD")
}

// shareCommits gives each copy of a package the commit of its clone.
// init clones a package for one call, and copies it without .git for the others.
func shareCommits(calls []Module) {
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
