package gather

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/report"
)

// searched returns the names of the paths that discovery has searched. With --root, it has searched none.
func (g *Gatherer) searched() (names []string) {
	if len(g.Request.Roots) > 0 {
		return nil
	}
	for _, given := range g.Request.Given() {
		if name, err := g.Workspace.Resolve(given); err == nil {
			names = append(names, name)
		}
	}
	return text.Distinct(names)
}

// Searches reports whether a folder lies below one of the given paths, and is not excluded.
func (g *Gatherer) Searches(dir string) bool {
	return !g.config.Excludes(dir) && slices.ContainsFunc(g.searched(), func(name string) bool {
		return workspace.Within(name, dir)
	})
}

// Unclaimed returns the lock files below the given folders that belong to no root. Passing the roots that are known
// saves work.
func (g *Gatherer) Unclaimed(roots []*facts.Root) (locks []facts.Unclaimed) {
	audited := map[string]bool{}
	for _, r := range roots {
		audited[r.Dir] = true
	}
	for _, name := range g.searched() {
		if g.Workspace.IsDir(name) {
			found := g.Finder.Repository(name).Unclaimed(name, audited)
			locks = append(locks, slices.DeleteFunc(found, func(l facts.Unclaimed) bool {
				return slices.Contains(locks, l)
			})...)
		}
	}
	return locks
}

// Unsearched returns the gaps that may hide whole roots, beside those that were chosen.
func (g *Gatherer) Unsearched(roots []*facts.Root) []report.Gap {
	return append(g.hiddenRoots(roots), g.gitFailures()...)
}

// gitFailures returns a gap for each repository in which git has not answered. Only git knows what it tracks in an
// ignored folder.
func (g *Gatherer) gitFailures() (gaps []report.Gap) {
	failures := g.git.Failures()
	for _, top := range slices.Sorted(maps.Keys(failures)) {
		gaps = append(gaps, report.Gap{
			Kind: report.GitFailed,
			Reason: "which of the ignored files are committed all the same, since git fails: " +
				failures[top].Error(),
			Remedy:   gitRemedy,
			Location: report.Location{File: g.Workspace.Show(path.Join(top, filename.GitDir)), Line: 1, Column: 1},
		})
	}
	return gaps
}

const gitRemedy = `make git status work here; if the checkout belongs to another user, run git config --global --add ` +
	`safe.directory "$PWD"`

// GitFailure returns an error if git has failed so far, for a command whose answer has no place for a gap.
func (g *Gatherer) GitFailure() error {
	if gaps := g.gitFailures(); len(gaps) > 0 {
		return fmt.Errorf("cannot tell %s: %s", gaps[0].Reason, gaps[0].Remedy)
	}
	return nil
}

// hiddenRoots returns a gap if a sparse checkout leaves out folders that may be among the roots which were asked for.
func (g *Gatherer) hiddenRoots(roots []*facts.Root) []report.Gap {
	var dirs []string
	for _, name := range g.searched() {
		// A path that is no root and holds none stands for its callers, which may be anywhere.
		holdsRoots := func(r *facts.Root) bool {
			return !r.Library && (workspace.Within(name, r.Dir) || r.Dir == path.Dir(name))
		}
		for _, dir := range g.Finder.Repository(name).Hidden() {
			if !g.config.Excludes(dir) && (workspace.Within(name, dir) || !slices.ContainsFunc(roots, holdsRoots)) {
				dirs = append(dirs, g.Workspace.Show(dir))
			}
		}
	}
	dirs = text.Distinct(dirs)
	if len(dirs) == 0 {
		return nil
	}
	return []report.Gap{{
		Kind:     report.NotCheckedOut,
		Reason:   text.Count(len(dirs), "folder") + " that this sparse checkout leaves out: " + text.Some(dirs, 3),
		Remedy:   "run git sparse-checkout disable, or name the folders that are to be audited",
		Location: report.Location{File: dirs[0], Line: 1, Column: 1},
	}}
}
