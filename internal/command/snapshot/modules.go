package snapshot

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/graph"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/digest"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// modules returns every call to a remote module, even if some download cannot be hashed.
func (rec *recorder) modules(ctx context.Context, r *facts.Root) (calls []Module, failed error) {
	for _, call := range r.Calls {
		m := rec.describe(call.Call)
		if m.Installed = call.Target != nil; m.Installed {
			pkg := call.Target.Package
			if !call.AsRoot { // the copy that a root is made from also holds generated files, with each machine's own values
				hash, err := rec.moduleHashes.Get(pkg.Dir, func() (digest.Module, error) { return digest.Dir(rec.ws, pkg.Dir) })
				if failed = errors.Join(failed, err); err == nil {
					m.Hash = string(hash)
				}
			}
			if m.Version = pkg.Version; m.Kind == source.Git {
				m.Commit = rec.commitOf(ctx, pkg.Dir)
			}
		}
		calls = append(calls, m)
	}
	shareCommits(calls)
	return calls, failed
}

func (rec *recorder) describe(call *graph.Call) Module {
	m := Module{Call: pathOf(call), Kind: call.Source.Kind}
	m.Pin, _ = call.Pin()
	if !call.Source.Computed {
		m.Source, m.Constraint = withoutFolders(call.Source.String()), call.Version.Text
	}
	switch version, isVersion := strings.CutPrefix(call.Outdated, "version "); {
	case isVersion:
		m.Outdated = version
	case call.Outdated != "" && call.Source.Computed:
		m.Outdated = "another source"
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
	if workspace.Within(rec.top, at.Filename) { // the way to any other file would spell out this machine's folders
		m.File, m.Line = workspace.Rel(rec.top, at.Filename), at.Line
	}
	return m
}

func pathOf(call *graph.Call) string {
	return strings.TrimPrefix(call.Caller.Path()+"."+call.Name, ".")
}

var onThisMachine = regexp.MustCompile(`^(\w+::)?(?:file:/*|/|[A-Za-z]:[/\\]|\\\\)(?:[^/\\?]+[/\\])*([^/\\?]+)`)

// withoutFolders keeps only the last name of a source that is an absolute path.
func withoutFolders(written string) string {
	return onThisMachine.ReplaceAllString(written, "${1}file:.../$2")
}

// commitOf returns the commit of a download, or "" if it is no clone.
func (rec *recorder) commitOf(ctx context.Context, dir string) string {
	if !rec.ws.Has(dir, filename.GitDir) {
		return ""
	}
	// With the folder named, git cannot pass over a damaged clone and answer for the repository around it.
	commit, _ := git.Run(ctx, rec.ws.Disk.Path(dir), "--git-dir="+rec.ws.Disk.Path(path.Join(dir, filename.GitDir)), "rev-parse", "--verify", "HEAD")
	return commit
}

// shareCommits gives each copy of a package the commit of its clone.
// init clones a package for one call, and copies it without .git for the others.
func shareCommits(calls []Module) {
	for i, copied := range calls {
		if copied.Kind != source.Git || copied.Commit != "" || copied.Hash == "" {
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
