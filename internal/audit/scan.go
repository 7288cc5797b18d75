package audit

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/internal/workspace/gitignore"
)

// scan is the folders below one folder that discovery looks at.
type scan struct {
	dirs       []string // in order
	unreadable []string
}

type scanner struct {
	scan
	tree    *workspace.Tree
	repo    *repository
	ignores *gitignore.Matcher
	seen    folderSet
}

var skipped = []string{".git", ".terraform", ".terragrunt-cache", filename.StackDir, "node_modules"}

func (a *auditor) scanBelow(r *repository, start string) scan {
	if start == r.top {
		return r.scan()
	}
	return a.scanFrom(r, start)
}

func (a *auditor) scanFrom(r *repository, start string) scan {
	s := scanner{tree: a.tree, repo: r, ignores: r.ignores, seen: folderSet{}}
	for dir := range workspace.Upward(start, r.top) {
		if r.ignores.Match(dir, true) != nil {
			s.ignores = gitignore.New(a.tree, start) // it was asked for by name, so what hides it does not hide its content
		}
	}
	s.visit(start, false)
	slices.Sort(s.dirs)
	return s.scan
}

// visit adds dir and what is below it. In an ignored folder, that is only what git tracks anyway.
func (s *scanner) visit(dir string, ignored bool) {
	listing, err := s.tree.List(dir)
	if s.seen[dir] || errors.Is(err, fs.ErrNotExist) {
		return
	}
	s.seen[dir], s.dirs = true, append(s.dirs, dir)
	if err != nil {
		s.unreadable = append(s.unreadable, dir)
	}
	for _, entry := range listing {
		name, target := entry.Path, s.tree.RealEntry(entry)
		if !s.leadsDown(entry, dir, target) || slices.Contains(skipped, entry.Name) || name == dataDir(dir) {
			continue
		}
		if hidden := ignored || s.ignores.Match(name, true) != nil; !hidden || s.repo.tracked()[name] {
			s.visit(target, hidden)
		}
	}
}

// leadsDown keeps a link from leading the search out of the repository, or up and over all of it.
func (s *scanner) leadsDown(entry workspace.Entry, dir, target string) bool {
	if entry.Type&fs.ModeSymlink == 0 {
		return entry.Type.IsDir()
	}
	return workspace.Within(s.repo.top, target) && !workspace.Within(target, dir) && s.tree.IsDir(target)
}
