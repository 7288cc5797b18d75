package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// PersonalFiles returns the files that only this working tree has, since git ignores them by name.
//
// It leaves out what a command has to see in any case: lock files, and lockaudit's own files and those that they name.
// It also leaves out what a pipeline must make for itself too: the folders that git ignores, and a generator's code.
func (r *Repository) PersonalFiles() []string {
	f := r.finder
	dirs := r.Dirs()
	found := make([][]string, len(dirs))
	parallel.Each(parallel.Local(), len(dirs), func(i int) {
		listing, _ := f.ws.List(dirs[i])
		for _, entry := range listing {
			kept := slices.Contains([]string{filename.Lock, filename.Settings, filename.ModuleLock}, entry.Name)
			if !kept && r.IgnoresByName(entry.Path) && !f.ws.IsDir(entry.Path) && !r.isGenerated(entry.Path, listing) {
				found[i] = append(found[i], entry.Path)
			}
		}
	})
	personal := slices.Concat(found...)
	if len(personal) == 0 {
		return nil
	}
	named := folderSet{}
	for _, dir := range dirs {
		for _, file := range f.Pipelines.Files(dir) {
			named[file] = true
		}
	}
	return slices.DeleteFunc(personal, func(file string) bool { return named[file] })
}

// isGenerated reports whether an ignored file of code looks like a generator's output. That is so if git also ignores
// all the code beside it, or the lock file there.
func (c *Checkout) isGenerated(file string, beside workspace.Listing) bool {
	if !filename.IsCode(file) || filename.Of(file).Override() {
		return false
	}
	isCommitted := func(e workspace.Entry) bool { return filename.IsCode(e.Name) && !c.IgnoresByName(e.Path) }
	lock := path.Join(path.Dir(file), filename.Lock)
	return !slices.ContainsFunc(beside, isCommitted) || c.IgnoringPattern(lock, false) != nil
}

// hidesFromUnit reports whether a unit's expressions must not see a file, since it lies in a folder that git ignores
// and a clean checkout lacks. A unit that lies in such a folder itself is a generator's output, and sees the files
// around it.
func (f *Finder) hidesFromUnit(unit, file string) bool {
	if !f.settings.Clean || filename.InSkipped(file) || slices.Contains(f.settings.StandIns, file) {
		return false
	}
	repo := f.Repository(path.Dir(file))
	home, _, _ := strings.Cut(unit, "/"+filename.StackDir)
	return !f.ws.IsDir(file) && repo.Ignores(file) && !repo.IgnoresByName(file) &&
		!repo.Ignores(workspace.Join(home, filename.Unit))
}
