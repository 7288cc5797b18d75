package discover

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// timeLimit is for one question to git, which answers from its index in far less.
const timeLimit = 30 * time.Second

// Git asks git each question once in a run, and keeps every failure. It is safe for concurrent use.
type Git struct {
	// ctx is that of the run. It is kept here because git is asked only when an answer is needed,
	// far below any function that takes a context.
	ctx context.Context
	ws  *workspace.Workspace

	tracked  once.Map[revision, []string]
	skipped  once.Map[string, []AbsentFile]
	sparse   once.Map[string, bool] // by top
	entries  once.Map[string, bool] // whether a sparse checkout leaves out the entry of that name
	settings once.Map[string, git.IgnoreSettings]
	failures once.Map[string, error] // the first in each repository, by its top
}

// revision is a repository's working tree, or with a commit, the working tree as it was patched back to that.
type revision struct{ top, commit string }

// NewGit returns a Git for the repositories on a workspace's disk. git is stopped when ctx ends.
func NewGit(ctx context.Context, ws *workspace.Workspace) *Git { return &Git{ctx: ctx, ws: ws} }

// Failures returns why git has not answered, by the top of each repository in which it has been asked in vain so far.
func (g *Git) Failures() map[string]error { return g.failures.Known() }

// ask returns the answer to a question about the repository at top. It is zero where there is no .git, or git fails.
func ask[T any](g *Git, top string, question func(ctx context.Context, dir string) (T, error)) (none T) {
	if !g.ws.Has(top, filename.GitDir) {
		return none
	}
	ctx, cancel := context.WithTimeout(g.ctx, timeLimit)
	defer cancel()
	answer, err := question(ctx, g.ws.Disk.Path(top))
	if err != nil {
		_ = g.failures.Get(top, func() error { return err })
		return none
	}
	return answer
}

// trackedAt returns the files that git tracks at a revision, in order.
func (g *Git) trackedAt(at revision) []string {
	return g.tracked.Get(at, func() []string {
		return ask(g, at.top, func(ctx context.Context, dir string) ([]string, error) {
			return git.Tracked(ctx, dir, at.commit)
		})
	})
}

// Tracks reports whether git tracks a file, or anything in a folder, under exactly that name.
func (g *Git) Tracks(top, name string) bool {
	tracked, relative := g.trackedAt(revision{top: top}), workspace.Rel(top, name)
	_, isFile := slices.BinarySearch(tracked, relative)
	i, _ := slices.BinarySearch(tracked, relative+"/")
	return isFile || i < len(tracked) && workspace.Within(relative, tracked[i])
}

// ignoreSettings returns the settings of git that bear on which files it ignores in a repository.
func (g *Git) ignoreSettings(top string) git.IgnoreSettings {
	return g.settings.Get(top, func() git.IgnoreSettings { return ask(g, top, git.ReadIgnoreSettings) })
}

// AbsentFile is a file of code or a lock file that a clean checkout has, and this sparse one does not.
type AbsentFile struct {
	Name string
	Link bool
	// Target is where a link that is named as a lock file leads.
	// It is empty if that is not known, as in a partial clone.
	Target string
}

// skippedIn returns the code and the lock files that a sparse checkout leaves out, as git's index has it.
// Someone may have put such a file back.
func (g *Git) skippedIn(top string) []AbsentFile {
	return g.skipped.Get(top, func() []AbsentFile {
		if !g.maySkip(top) {
			return nil
		}
		return ask(g, top, func(ctx context.Context, dir string) ([]AbsentFile, error) {
			skipped, err := git.ListSkipped(ctx, dir, filename.CodePatterns())
			return absentFiles(top, skipped, git.Reader(ctx, dir)), err
		})
	})
}

// maySkip reports whether the checkout at top may be sparse. It runs no git.
func (g *Git) maySkip(top string) bool {
	return g.sparse.Get(top, func() bool { return git.MaySkip(g.ws, path.Join(top, filename.GitDir)) })
}

// skips reports whether a name is itself an entry of git's index that a sparse checkout leaves out.
func (g *Git) skips(top, name string) bool {
	return g.entries.Get(name, func() bool {
		return ask(g, top, func(ctx context.Context, dir string) (bool, error) {
			entry := workspace.Rel(top, name)
			skipped, err := git.ListSkipped(ctx, dir, []string{":(literal)" + entry})
			return len(skipped) == 1 && skipped[0].Name == entry, err
		})
	})
}

// absentFiles names the files that git skips, and reads from git where each link to a lock file leads.
func absentFiles(top string, skipped []git.Skipped, read func(object string) ([]byte, error)) []AbsentFile {
	var absent []AbsentFile
	for _, s := range skipped {
		file := AbsentFile{Name: path.Join(top, s.Name), Link: s.Link}
		if s.Link && path.Base(s.Name) == filename.Lock {
			if target, err := read(s.Object); err == nil {
				file.Target = workspace.Join(path.Dir(file.Name), string(target))
			}
		}
		absent = append(absent, file)
	}
	return absent
}
