package audit

import (
	"context"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/gitignore"
	"github.com/lockaudit/lockaudit/lockfile"
)

// repository answers the questions that reach beyond one PATH. Each is worked out only if it is asked.
type repository struct {
	top     string
	ignores *gitignore.Matcher

	scan        func() scan
	layout      func() *layout
	usualEngine func() lockfile.Engine
	tracked     func() map[string]bool
}

func (a *auditor) repositoryOf(name string) *repository {
	top := a.topOf(name)
	return a.repositories.Get(top, func() *repository {
		r := &repository{top: top, ignores: gitignore.New(a.tree, top)}
		r.scan = sync.OnceValue(func() scan { return a.scanFrom(r, top) })
		r.layout = sync.OnceValue(func() *layout { return a.layoutOf(r, r.scan().dirs) })
		r.usualEngine = sync.OnceValue(func() lockfile.Engine { return a.usualEngine(r) })
		r.tracked = sync.OnceValue(func() map[string]bool { return a.tracked(top) })
		return r
	})
}

// topOf returns the nearest folder with .git. An unpacked archive has none, and is known by its usual top-level files.
func (a *auditor) topOf(name string) string {
	if !a.tree.IsDir(name) {
		name = path.Dir(name)
	}
	top := name
	if workspace.Within(a.workDir, name) {
		top = a.workDir
	}
	home, _ := os.UserHomeDir()
	for dir := range workspace.Upward(name, ".") {
		has := func(entry string) bool { return a.tree.Has(dir, entry) }
		switch {
		case has(".git"):
			return dir
		case workspace.Within(dir, workspace.Name(home)) && dir != a.workDir: // such files there are the user's, and no archive's
		case has(config.Name) || has(".gitignore") || has(".github"):
			top = dir
		}
	}
	return top
}

// usualEngine returns the engine that wrote most of the repository's locks.
func (a *auditor) usualEngine(r *repository) lockfile.Engine {
	votes := map[lockfile.Engine]int{}
	for _, dir := range r.scan().dirs {
		if lock := a.lock(dir); lock.File != nil {
			votes[lock.File.Writer]++
		}
	}
	return majority(votes)
}

// tracked returns the configuration and lock files that git tracks, with the folders that hold them.
// What was added by force, or before a pattern was, is committed whatever the patterns say.
func (a *auditor) tracked(top string) map[string]bool {
	if !a.tree.Has(top, ".git") {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	args := []string{"ls-files", "-z"}
	if a.commit != "" {
		args = append(args, "--with-tree="+a.commit)
	}
	// Without git, the patterns alone decide.
	listed, _ := git.Run(ctx, a.disk.Path(top), append(args, "--", "*.tf", "*.tofu", "*.tf.json", "*.tofu.json", "*.hcl")...)
	tracked := map[string]bool{}
	for file := range strings.SplitSeq(listed, "\x00") {
		for name := range workspace.Upward(path.Join(top, file), top) {
			tracked[name] = true
		}
	}
	return tracked
}
