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
// Nor does it look into a folder that git ignores. That is the output of init, of a generator or of a clone,
// and a pipeline that calls it makes it too.
func (r *Repository) PersonalFiles() []string {
	f, dirs := r.finder, r.Dirs()
	found := make([][]string, len(dirs))
	parallel.Each(parallel.Local(), len(dirs), func(i int) {
		listing, _ := f.ws.List(dirs[i])
		for _, entry := range listing {
			kept := slices.Contains([]string{filename.Lock, filename.Settings, filename.ModuleLock}, entry.Name)
			if !kept && r.IgnoresByName(entry.Path) && !f.ws.IsDir(entry.Path) {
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
		for _, file := range f.PipelineFiles(dir) {
			named[file] = true
		}
	}
	return slices.DeleteFunc(personal, func(file string) bool { return named[file] })
}

// omits reports whether a unit's expressions are to do without a file in a folder that git ignores.
// A unit that lies in such a folder itself is a generator's output, and so are the files around it.
func (f *Finder) omits(unit, file string) bool {
	if !f.guide.Clean || slices.Contains(f.guide.StandIns, file) || filename.InSkipped(file) {
		return false
	}
	repo := f.Repository(path.Dir(file))
	home, _, _ := strings.Cut(unit, "/"+filename.StackDir)
	return !f.ws.IsDir(file) && repo.Ignores(file) && !repo.Ignores(workspace.Join(home, filename.Unit))
}
