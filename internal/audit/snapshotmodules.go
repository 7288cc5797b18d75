package audit

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/digest"
	"github.com/lockaudit/lockaudit/modules"
)

// modules returns every call to a remote module, even if some download cannot be hashed.
func (rec *recorder) modules(ctx context.Context, r *facts.Root) (calls []snapshot.Module, failed error) {
	for _, call := range r.Calls {
		m := rec.describe(call.Call)
		if m.Installed = call.Target != nil; m.Installed {
			pkg := call.Target.Package
			if !call.OfUnit() { // Terragrunt's copy also holds generated files, with each machine's own values
				hash, err := rec.moduleHashes.Get(pkg.Dir, func() (digest.Module, error) { return digest.Dir(rec.tree, pkg.Dir) })
				if failed = errors.Join(failed, err); err == nil {
					m.Hash = string(hash)
				}
			}
			if m.Version = pkg.Version; m.Kind == modules.Git {
				m.Commit = rec.commitOf(ctx, pkg.Dir)
			}
		}
		calls = append(calls, m)
	}
	shareCommits(calls)
	return calls, failed
}

func (rec *recorder) describe(call *modules.Call) snapshot.Module {
	m := snapshot.Module{Call: pathOf(call), Kind: call.Source.Kind}
	m.Pin, _ = call.Pin()
	if !call.Source.Computed() {
		m.Source, m.Constraint = withoutFolders(call.Source.String()), call.Version.Text
	}
	switch version, isVersion := strings.CutPrefix(call.Outdated, "version "); {
	case isVersion:
		m.Outdated = version
	case call.Outdated != "" && call.Source.Computed():
		m.Outdated = "another source"
	default:
		m.Outdated = withoutFolders(call.Outdated)
	}
	own := call
	for ; own.Caller.Package != nil && own.Caller.Via != nil; own = own.Caller.Via {
		if via := own.Caller.Via; m.Inside == "" && via.Source.Kind != modules.Local {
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

func pathOf(call *modules.Call) string {
	return strings.TrimPrefix(call.Caller.Path()+"."+call.Name, ".")
}

var onThisMachine = regexp.MustCompile(`^(\w+::)?(?:file:/*|/|[A-Za-z]:[/\\]|\\\\)(?:[^/\\?]+[/\\])*([^/\\?]+)`)

// withoutFolders keeps only the last name of a source that is an absolute path.
func withoutFolders(source string) string {
	return onThisMachine.ReplaceAllString(source, "${1}file:.../$2")
}

// commitOf returns the commit of a download, or "" if it is no clone.
func (rec *recorder) commitOf(ctx context.Context, dir string) string {
	if !rec.tree.Has(dir, ".git") {
		return ""
	}
	// With the folder named, git cannot pass over a damaged clone and answer for the repository around it.
	commit, _ := git.Run(ctx, rec.disk.Path(dir), "--git-dir="+rec.disk.Path(path.Join(dir, ".git")), "rev-parse", "--verify", "HEAD")
	return commit
}

// shareCommits fills in the copies: init clones a package for one call, and copies it without .git for the others.
func shareCommits(calls []snapshot.Module) {
	for i, copied := range calls {
		if copied.Kind != modules.Git || copied.Commit != "" || copied.Hash == "" {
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
