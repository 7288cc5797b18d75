package discover

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/internal/workspace/gitignore"
)

// scan is the folders at and below one folder that discovery looks at.
type scan struct {
	dirs       []string // in order
	unreadable []string
}

// scanner walks the folders of a repository to make a scan.
type scanner struct {
	scan
	tree    *workspace.Tree
	repo    *Repository
	ignores *gitignore.Matcher
	seen    folderSet
}

// scanBelow returns the scan that starts at a folder. Only that of the whole repository is remembered.
func (r *Repository) scanBelow(start string) scan {
	if start == r.Top {
		return r.scan()
	}
	return scanFrom(r, start)
}

// scanFrom lists start and the folders below it, apart from those that git ignores or that tools keep for themselves.
func scanFrom(r *Repository, start string) scan {
	s := scanner{tree: r.finder.ws.Tree, repo: r, ignores: r.Patterns, seen: folderSet{}}
	for dir := range workspace.Upward(start, r.Top) {
		if r.Patterns.Match(dir, true) != nil {
			// The user has named an ignored folder, so the patterns above it do not count.
			s.ignores = gitignore.New(s.tree, start)
		}
	}
	s.visit(start, false)
	slices.Sort(s.dirs)
	return s.scan
}

// visit adds dir and the folders below it. Below an ignored folder, it adds only those that git tracks anyway.
func (s *scanner) visit(dir string, ignored bool) {
	listing, err := s.tree.List(dir)
	if s.seen[dir] || errors.Is(err, fs.ErrNotExist) {
		return
	}
	s.seen[dir] = true
	s.dirs = append(s.dirs, dir)
	if err != nil {
		s.unreadable = append(s.unreadable, dir)
	}
	data := dataDir(s.tree, dir)
	for _, entry := range listing {
		name, target := entry.Path, s.tree.RealEntry(entry)
		if !s.isSearchable(entry, dir, target) || filename.IsSkipped(entry.Name) || name == data {
			continue
		}
		isIgnored := ignored || s.ignores.Match(name, true) != nil
		if !isIgnored || s.repo.TracksCodeIn(name) {
			s.visit(target, isIgnored)
		}
	}
}

// isSearchable reports whether an entry of dir is a folder, or a link to one. target is where it leads.
// A link counts only if it stays in the repository, and does not lead back up to dir or above it.
func (s *scanner) isSearchable(entry workspace.Entry, dir, target string) bool {
	if entry.Type&fs.ModeSymlink == 0 {
		return entry.Type.IsDir()
	}
	return workspace.Within(s.repo.Top, target) && !workspace.Within(target, dir) && s.tree.IsDir(target)
}
