package discover

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Everything returns each folder in which init may be run, or whose code may be called from elsewhere:
// the roots and libraries, also the excluded ones, and the [Repository.LockedModules].
func (r *Repository) Everything() []Entry {
	return slices.Concat(r.Entries(), r.Excluded(func(string) bool { return true }), r.LockedModules())
}

// LockedModules returns, as roots, the folders that discovery takes for none although they have code and a committed
// lock file. Someone has run init there, and may do so again.
func (r *Repository) LockedModules() (entries []Entry) {
	l := r.layout()
	for _, dir := range l.dirs {
		f := r.finder.Folder(dir)
		if !f.locked || !f.configured || r.HasRoot(dir) || r.Ignoring(path.Join(dir, filename.Lock), true) != nil {
			continue
		}
		if role := l.roleOf(dir, len(l.callers[dir]) > 0); role == calledModule ||
			!r.finder.excludes(dir) && role == library && f.unit == nil {
			entries = append(entries, f.as(root))
		}
	}
	return entries
}

// Reading returns a test for whether the folder of an entry may read one of some files. It errs towards yes.
// It reads the whole repository, unless all the files are lock files.
func (r *Repository) Reading(files []string) func(dir string) bool {
	f, isEdited := r.finder, folderSet{}
	for _, file := range files {
		isEdited[file] = true
	}
	others := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return path.Base(file) == filename.Lock })
	if len(others) == 0 {
		return func(dir string) bool { return isEdited[f.LockName(dir)] }
	}
	var dirs, governed []string
	for _, file := range append(others, r.LinksTo(others)...) {
		isEdited[file] = true
		dirs = append(dirs, path.Dir(file))
		if filename.Of(file).Kind == filename.Test {
			dirs = append(dirs, path.Dir(path.Dir(file)))
		}
		if dir, governs := filename.Governs(file); governs {
			governed = append(governed, dir)
		}
	}
	isRead, called := func(file string) bool { return isEdited[file] }, r.Leading(dirs)
	for _, dir := range r.CodeDirs() {
		u := f.Folder(dir).unit
		unitReads := u != nil &&
			(slices.ContainsFunc(u.Reads, isRead) || u.Source != nil && slices.ContainsFunc(u.Source.Guesses, called))
		if unitReads || slices.ContainsFunc(f.PipelineFiles(dir), isRead) {
			dirs = append(dirs, dir)
		}
	}
	leads := r.Leading(dirs)
	return func(dir string) bool {
		isGoverned := slices.ContainsFunc(governed, func(above string) bool { return workspace.Within(above, dir) })
		return leads(dir) || isGoverned || isEdited[f.LockName(dir)] || f.Folder(dir).Computed && !r.HasRoot(dir)
	}
}
