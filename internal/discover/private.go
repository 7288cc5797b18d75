package discover

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// IsPrivate reports whether no output may quote a file: it lies outside the repository or in git's own folder,
// or it is a data file that git ignores. The name must have had its links followed.
func (f *Finder) IsPrivate(file string) bool {
	if workspace.IsMounted(file) {
		return false
	}
	i := slices.IndexFunc(f.settings.Tops, func(top string) bool { return workspace.Within(top, file) })
	switch {
	case i < 0: // without .git the top is a guess, and the code above it is likely to be the user's own
		isClone := func(top string) bool { return f.ws.Has(top, filename.GitDir) }
		return filename.IsData(file) || slices.ContainsFunc(f.settings.Tops, isClone)
	case !filename.IsData(file):
		return false
	}
	return workspace.InGitDir(f.settings.Tops[i], file) || f.Repository(path.Dir(file)).Ignores(file) ||
		f.settings.WasPrivate(file)
}

// IgnoresFolder reports whether the repository's own patterns keep the code in a folder out of git.
// In a clone that lies inside another repository, the patterns of that clone count.
func (f *Finder) IgnoresFolder(dir string) bool {
	return !filename.InSkipped(dir) && f.Repository(dir).Patterns.Covers(path.Join(dir, "main.tf"))
}

// LeadsToPrivate is [Finder.IsPrivate] for a name that may be a link.
func (f *Finder) LeadsToPrivate(name string) bool {
	target, err := f.ws.Real(name)
	return err == nil && f.IsPrivate(target)
}
