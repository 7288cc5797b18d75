package gather

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/report"
)

// Scope is the part of the repository that the user has asked about, and what may have been missed in it.
type Scope struct {
	request discover.Request
	ws      *workspace.Workspace
	config  *config.Config
	finder  *discover.Finder
	git     *discover.Git
}

// Choose returns the roots and libraries that the request asks for.
func (s *Scope) Choose() ([]discover.Entry, error) { return s.finder.Choose(s.request, s.finder.Pick) }

// Top returns the top folder of the repository that holds the first of the given paths.
func (s *Scope) Top() string { return s.ws.Top(s.ws.Nearest(s.request.Given()[0])) }

// IsWholeRepository reports whether the request asks for every root of the repository.
func (s *Scope) IsWholeRepository() bool {
	given := s.request.Given()
	start, err := s.ws.Resolve(given[0])
	return err == nil && len(given) == 1 && len(s.request.Roots) == 0 && start == s.Top()
}

// searched returns the names of the paths that discovery has searched. With --root, it has searched none.
func (s *Scope) searched() (names []string) {
	if len(s.request.Roots) > 0 {
		return nil
	}
	for _, given := range s.request.Given() {
		if name, err := s.ws.Resolve(given); err == nil {
			names = append(names, name)
		}
	}
	return text.Distinct(names)
}

// Searches reports whether a folder lies below one of the given paths, and is not excluded.
func (s *Scope) Searches(dir string) bool {
	containsDir := func(name string) bool { return workspace.Within(name, dir) }
	return !s.config.Excludes(dir) && slices.ContainsFunc(s.searched(), containsDir)
}

// OrphanLocks returns the lock files below the given folders that belong to no root.
// chosen are roots that are known already, which saves work.
func (s *Scope) OrphanLocks(chosen []facts.Setup) (locks []facts.OrphanLock) {
	audited := map[string]bool{}
	for _, r := range chosen {
		audited[r.Dir] = !r.Library
	}
	for _, name := range s.searched() {
		if !s.ws.IsDir(name) {
			continue
		}
		for _, lock := range s.finder.Repository(name).OrphanLocks(name, audited) {
			if !slices.Contains(locks, lock) {
				locks = append(locks, lock)
			}
		}
	}
	return locks
}

// Unsearched returns a gap for each reason why there may be more roots than the chosen ones: the checkout is sparse,
// or git has failed.
func (s *Scope) Unsearched(chosen []facts.Setup) []report.Gap {
	return append(s.sparseCheckoutGaps(chosen), s.gitFailureGaps()...)
}

// gitFailureGaps returns a gap for each repository in which git has not answered.
// Only git knows what it tracks in an ignored folder.
func (s *Scope) gitFailureGaps() (gaps []report.Gap) {
	failures := s.git.Failures()
	for _, top := range slices.Sorted(maps.Keys(failures)) {
		cause := failures[top].Error()
		gaps = append(gaps, report.Gap{
			Kind:     report.GitFailed,
			Reason:   "which of the ignored files are committed all the same, since git fails: " + cause,
			Remedy:   gitRemedy + render.ShellWord(filepath.ToSlash(s.ws.Disk.Path(top))),
			Location: report.Location{File: s.ws.Show(path.Join(top, filename.GitDir)), Line: 1, Column: 1},
		})
	}
	return gaps
}

const gitRemedy = "make git status work here; if the checkout belongs to another user, " +
	"run git config --global --add safe.directory "

// GitFailure returns an error if git has failed so far, for a command whose answer has no place for a gap.
func (s *Scope) GitFailure() error {
	if gaps := s.gitFailureGaps(); len(gaps) > 0 {
		return fmt.Errorf("cannot tell %s: %s", gaps[0].Reason, gaps[0].Remedy)
	}
	return nil
}

// sparseCheckoutGaps returns a gap if a sparse checkout leaves out folders that may be among the requested roots.
func (s *Scope) sparseCheckoutGaps(chosen []facts.Setup) []report.Gap {
	var dirs []string
	for _, name := range s.searched() {
		// A path that is no root and holds none stands for its callers, which may be anywhere.
		isRootAtPath := func(r facts.Setup) bool {
			return !r.Library && (workspace.Within(name, r.Dir) || r.Dir == path.Dir(name))
		}
		for _, dir := range s.finder.Repository(name).AbsentDirs() {
			mayBeAskedFor := workspace.Within(name, dir) || !slices.ContainsFunc(chosen, isRootAtPath)
			if mayBeAskedFor && !s.config.Excludes(dir) {
				dirs = append(dirs, s.ws.Show(dir))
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
