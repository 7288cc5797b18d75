package audit

import (
	"context"
	"io/fs"
	"path"

	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// rewind is what turns the working tree back into a commit, with no checkout.
// What git ignores stays, so that both sides see the same installed modules.
type rewind struct {
	*workspace.Patch
	restored []string // the files that the commit has, and the working tree has not or has otherwise
}

// add compares the repository at top with a commit. The old files can be read until ctx ends.
func (r *rewind) add(ctx context.Context, a *auditor, top, commit string) error {
	differences, err := git.Differences(ctx, a.disk.Path(top), commit)
	if err != nil {
		return err
	}
	var objects []string
	for _, d := range differences {
		if d.Object != "" && d.Type != fs.ModeDir {
			objects = append(objects, d.Object)
		}
	}
	sizes, _ := git.Sizes(ctx, a.disk.Path(top), objects) // some releases stop at an object that is missing
	read := git.Reader(ctx, a.disk.Path(top))
	for _, d := range differences {
		name := path.Join(top, d.Name)
		switch size, held := sizes[d.Object]; {
		case d.Object == "":
			r.Remove(name)
		case d.Type == fs.ModeDir:
			r.addSubmodule(ctx, a, name, d.Object)
		case !held:
			return git.NotFetched(commit)
		default:
			r.Put(name, d.Type, size, func() ([]byte, error) { return read(d.Object) })
			r.restored = append(r.restored, name)
		}
	}
	return nil
}

// addSubmodule leaves it empty if its old commit is not at hand. Then nothing in it passes for a fault from before.
func (r *rewind) addSubmodule(ctx context.Context, a *auditor, dir, commit string) {
	if !a.tree.Has(dir, ".git") || r.add(ctx, a, dir, commit) != nil {
		r.Remove(dir)
		r.Put(dir, fs.ModeDir, 0, nil)
	}
}
