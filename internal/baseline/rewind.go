package baseline

import (
	"context"
	"io/fs"
	"path"

	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// rewind is the patch that turns the working tree back into a commit, with no checkout.
// What git ignores stays, so that both sides see the same installed modules.
type rewind struct {
	*workspace.Patch
	ws       *workspace.Workspace
	changed  []string // every name that differs
	restored []string // the files of the commit that the working tree has changed or deleted
}

// add extends the patch by all that differs between a commit and the repository at top.
// The old files can be read until ctx ends.
func (r *rewind) add(ctx context.Context, top, commit string) error {
	differences, err := git.Differences(ctx, r.ws.Disk.Path(top), commit)
	if err != nil {
		return err
	}
	var objects []string
	for _, d := range differences {
		if d.Object != "" && d.Type != fs.ModeDir {
			objects = append(objects, d.Object)
		}
	}
	// Some releases of git fail at a missing object, which is reported below.
	sizes, _ := git.Sizes(ctx, r.ws.Disk.Path(top), objects)
	read := git.Reader(ctx, r.ws.Disk.Path(top))
	for _, d := range differences {
		name := path.Join(top, d.Name)
		if d.Type != fs.ModeDir {
			r.changed = append(r.changed, name)
		}
		size, isFetched := sizes[d.Object]
		switch {
		case d.Object == "":
			r.Remove(name)
		case d.Type == fs.ModeDir:
			r.addSubmodule(ctx, name, d.Object)
		case !isFetched:
			return git.NotFetched(commit)
		default:
			r.Put(name, d.Type, size, func() ([]byte, error) { return read(d.Object) })
			r.restored = append(r.restored, name)
		}
	}
	return nil
}

// addSubmodule rewinds a submodule. If its old commit is not at hand it is left empty, so that no fault in it passes
// for an old one.
func (r *rewind) addSubmodule(ctx context.Context, dir, commit string) {
	if r.ws.Has(dir, filename.GitDir) {
		err := r.add(ctx, dir, commit)
		if err == nil {
			return
		}
	}
	r.changed = append(r.changed, dir)
	r.Remove(dir)
	r.Put(dir, fs.ModeDir, 0, nil)
}
