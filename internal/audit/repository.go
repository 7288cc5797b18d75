package audit

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/gitignore"
	"github.com/lockaudit/lockaudit/internal/tree"
	"github.com/lockaudit/lockaudit/lockfile"
)

// repository answers the questions that reach beyond one PATH. Each is worked out only if it is asked.
type repository struct {
	top     string
	ignores *gitignore.Matcher

	scan         func() scan
	layout       func() *layout
	usualEngine  func() lockfile.Engine
	trackedLocks func() map[string]bool
}

func (a *auditor) repositoryOf(name string) *repository {
	top := a.topOf(name)
	return a.repositories.Get(top, func() *repository {
		r := &repository{top: top, ignores: gitignore.New(a.tree, top)}
		r.scan = sync.OnceValue(func() scan { return a.scanFrom(r, top) })
		r.layout = sync.OnceValue(func() *layout { return a.layoutOf(r, r.scan().dirs) })
		r.usualEngine = sync.OnceValue(func() lockfile.Engine { return a.usualEngine(r) })
		r.trackedLocks = sync.OnceValue(func() map[string]bool { return a.trackedLocks(top) })
		return r
	})
}

// topOf returns the nearest folder with .git. An unpacked archive has none, and is known by the outermost of
// its usual top-level files. Above the working directory, only a config file counts as one of those.
func (a *auditor) topOf(name string) string {
	if !a.tree.IsDir(name) {
		name = path.Dir(name)
	}
	fallback := name
	if tree.Within(a.workDir, name) {
		fallback = a.workDir
	}
	marked := ""
	for dir := range tree.Upward(name, ".") {
		has := func(entry string) bool { return a.tree.Has(dir, entry) }
		switch {
		case has(".git"):
			return dir
		case has(config.Name), tree.Within(fallback, dir) && (has(".gitignore") || has(".github")):
			marked = dir
		}
	}
	return cmp.Or(marked, fallback)
}

// usualEngine returns the engine that wrote most of the repository's locks.
func (a *auditor) usualEngine(r *repository) lockfile.Engine {
	votes := map[lockfile.Engine]int{}
	for _, dir := range r.scan().dirs {
		if lock := a.lock(dir); lock.File != nil {
			votes[lock.File.Writer]++
		}
	}
	if votes[lockfile.OpenTofu] > votes[lockfile.Terraform] {
		return lockfile.OpenTofu
	}
	return lockfile.Terraform
}

// trackedLocks asks git, since a file that was added by force is committed whatever the patterns say.
func (a *auditor) trackedLocks(top string) map[string]bool {
	if !a.tree.Has(top, ".git") {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	// fsmonitor is the one setting that would make this command run a program that the repository names.
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--", "*"+lockfile.Name)
	git.Dir = a.disk.Path(top)
	listed, _ := git.Output() // without git, the patterns alone decide
	tracked := map[string]bool{}
	for name := range strings.SplitSeq(string(listed), "\x00") {
		tracked[path.Join(top, name)] = true
	}
	return tracked
}

// scan is the folders below one folder that discovery looks at.
type scan struct {
	dirs       []string
	unreadable []string
}

var skipped = []string{".git", ".terraform", ".terragrunt-cache", "node_modules"}

func (a *auditor) scanFrom(r *repository, start string) scan {
	ignores := r.ignores
	for dir := range tree.Upward(start, r.top) {
		if ignores.Match(dir, true) != nil {
			ignores = gitignore.New(a.tree, start) // it was asked for by name, so what hides it does not hide its content
		}
	}
	var s scan
	seen := map[string]bool{}
	var visit func(dir string)
	visit = func(dir string) {
		listing, err := a.tree.List(dir)
		if seen[dir] || err != nil && !errors.Is(err, fs.ErrPermission) {
			return // a link to a file, or to nothing
		}
		seen[dir], s.dirs = true, append(s.dirs, dir)
		if err != nil {
			s.unreadable = append(s.unreadable, dir)
		}
		for _, entry := range listing {
			name := path.Join(dir, entry.Name)
			if entry.Type&(fs.ModeDir|fs.ModeSymlink) == 0 || slices.Contains(skipped, entry.Name) || name == dataDir(dir) {
				continue
			}
			if target := a.tree.RealEntry(dir, entry); a.worthEntering(r, entry, dir, target) && ignores.Match(name, true) == nil {
				visit(target)
			}
		}
	}
	visit(start)
	slices.Sort(s.dirs)
	return s
}

// worthEntering keeps a link from leading the search out of the repository, or up and over all of it.
func (a *auditor) worthEntering(r *repository, entry tree.Entry, dir, target string) bool {
	return entry.Type.IsDir() || tree.Within(r.top, target) && !tree.Within(target, dir) && a.tree.IsDir(target)
}
