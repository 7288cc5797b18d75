package baseline

import (
	"context"
	"errors"
	"fmt"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// sides is the two versions of the files that a review compares.
type sides struct {
	now, then   *gather.Gatherer
	withoutBase *discover.Finder // of the working tree, as a run without --base sees it
	top         string           // of the repository
	commit      string           // the merge base
	rewind      *rewind
	change      func() *change // the names that differ, with the links that lead to them
	gate        config.Gate    // the two config files
}

// readSides asks git for the merge base, and for how the working tree differs from it.
func readSides(ctx context.Context, working *gather.Gatherer, revision string) (*sides, error) {
	ws := working.Workspace
	top, err := soleRepository(ws, working.Request.Given())
	if err != nil {
		return nil, err
	}
	commit, err := git.MergeBase(ctx, ws.Disk.Path(top), revision)
	if err != nil {
		return nil, err
	}
	back := &rewind{Patch: workspace.NewPatch(), ws: ws}
	if err := back.add(ctx, top, commit); err != nil {
		return nil, err
	}
	return newSides(working, top, commit, back), nil
}

// newSides returns the sides for a commit that is known, with the config file of each. It leaves the two gatherers to
// [newBase], since their settings depend on the comparison.
func newSides(working *gather.Gatherer, top, commit string, back *rewind) *sides {
	configThen := working.ConfigIn(working.Workspace.With(back.Patch))
	gate := config.Gate{Head: working.Config, Base: configThen, Defaults: rules.Defaults()}
	return &sides{withoutBase: working.Finder, top: top, commit: commit, rewind: back, gate: gate}
}

// ErrSeveralRepositories is the error for a review of paths that have no one base and one config file.
var ErrSeveralRepositories = errors.New("the paths lie in several repositories: review one at a time")

// soleRepository returns the top of the one git repository that holds all the paths. Some may lie in its submodules.
func soleRepository(ws *workspace.Workspace, paths []string) (top string, err error) {
	for _, given := range paths {
		here := ws.Top(ws.Nearest(given))
		switch {
		case !ws.Has(here, filename.GitDir):
			return "", fmt.Errorf("%s is in no git repository", given)
		case top == "" || workspace.Within(here, top):
			top = here
		case !workspace.Within(top, here):
			return "", ErrSeveralRepositories
		}
	}
	return top, nil
}

// repoNow returns the repository as the working tree has it.
func (s *sides) repoNow() *discover.Repository { return s.now.Finder.Repository(s.top) }

// repoThen returns the repository as the commit has it.
func (s *sides) repoThen() *discover.Repository { return s.then.Finder.Repository(s.top) }
