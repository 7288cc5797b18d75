// Package workspace is the one way that files are read.
//
// It works on any [fs.FS] that is rooted high enough for ".." and links to stay inside it.
// Names are those of io/fs: with slashes, and none in front.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Workspace is a tree as a user sees it: from a working directory.
type Workspace struct {
	*Tree
	Disk Disk   // turns a name into a path for another program
	Dir  string // the working directory

	tops once.Map[string, string] // the result of [Workspace.Top] for each name
}

// At returns the workspace of a working directory, which is an absolute path. fsys stands for the disk.
// Inside a repository, a workspace finds a name only in its exact letter case, as Linux does.
func At(fsys fs.FS, workDir string) (*Workspace, error) {
	t := newTree(fsys, nil)
	w := &Workspace{Tree: t, Disk: DiskOf(workDir)}
	t.listings.letterCase = &caseCheck{ws: w}
	// With its links followed, ".." in a path that is shown leads where it does for a command in the shell.
	dir, err := t.Real(t.AsListed(Name(workDir)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", workDir, err)
	}
	w.Dir = dir
	return w, nil
}

// With returns the workspace with a patch applied.
func (w *Workspace) With(p *Patch) *Workspace {
	return &Workspace{Tree: w.Patched(p), Disk: w.Disk, Dir: w.Dir}
}

// Show returns a name as the user would write it: relative to the working directory.
func (w *Workspace) Show(name string) string { return Rel(w.Dir, name) }

// Given returns the name of a path that the user gave, which need not exist. Where the file system ignores letter case,
// the name is spelled as the folders list it.
func (w *Workspace) Given(osPath string) string { return w.AsListed(Join(w.Dir, osPath)) }

// Resolve returns the name, with every link followed, of a path that the user gave.
func (w *Workspace) Resolve(given string) (string, error) {
	if given == "" {
		return "", errors.New("a path is empty") // an unset variable must not stand for the whole folder
	}
	typed := w.Given(given)
	if !w.Disk.reaches(typed) {
		return "", fmt.Errorf("%s: run lockaudit from the share that holds it", given)
	}
	name, err := w.Real(typed)
	if err != nil {
		return "", fmt.Errorf("%s: %w%s", given, err, w.SpellingNote(typed, given))
	}
	return name, nil
}

// Nearest is [Workspace.Resolve] for a path that may be gone. It then returns the nearest folder above it.
func (w *Workspace) Nearest(given string) (name string) {
	for dir := range Upward(w.Given(given), ".") {
		name, _ = w.Real(dir)
		if name != "" {
			break
		}
	}
	return name
}

// Top returns the top of the repository that holds a name: the nearest folder with .git.
// An unpacked archive has no .git, so its top is known by the files that usually lie there.
func (w *Workspace) Top(name string) string {
	return w.tops.Get(name, func() string {
		top, _ := w.findTop(name)
		return top
	})
}

// findTop is [Workspace.Top]. It also reports whether anything shows that the name lies in a repository.
func (w *Workspace) findTop(name string) (top string, found bool) {
	if !w.IsDir(name) {
		name = path.Dir(name)
	}
	top = name
	if w.Dir != "" && Within(w.Dir, name) {
		top, found = w.Dir, true
	}
	home, _ := os.UserHomeDir()
	for dir := range Upward(name, ".") {
		switch {
		case w.Has(dir, filename.GitDir):
			return dir, true
		case Within(dir, Name(home)) && dir != w.Dir: // such files in or above the home folder are the user's own
		case slices.ContainsFunc(filename.TopMarks, func(mark string) bool { return w.Has(dir, mark) }):
			top, found = dir, true
		}
	}
	return top, found
}
