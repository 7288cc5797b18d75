package baseline

import (
	"context"
	"path"
	"reflect"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Affected returns those of some prepared roots and libraries that the change can affect. It builds no graph unless the
// module lock has changed. It fails only if ctx ends.
func (b *Base) Affected(ctx context.Context, roots []*facts.Root) ([]*facts.Root, error) {
	if b.Unchanged() {
		return nil, nil
	}
	if b.gate.Now.Policy.Differs(&b.gate.Then.Policy) {
		return roots, nil // a policy is a setting of every root
	}
	repo := b.now.Finder.Repository(b.top)
	c := changeOf(b.top, slices.Concat(b.rewind.changed, repo.LinksTo(b.rewind.changed)))
	reached := repo.Leading(b.editedFolders(c))
	reads, affected := b.readersOf(c), make([]bool, len(roots))
	err := b.now.Each(ctx, "changes", len(roots), func(i int) {
		affected[i] = reached(roots[i].Dir) || reads(roots[i]) || b.setUpAnew(c, roots[i])
	})
	var kept []*facts.Root
	for i, r := range roots {
		if affected[i] {
			kept = append(kept, r)
		}
	}
	return kept, err
}

// change is the names that differ between the commit and the working tree. A name may be that of a folder, as for a
// submodule.
type change struct {
	top          string
	names, above map[string]bool // above has the folders that hold one of the names, however deep

	governs    bool // a file of settings is among them, such as a version file
	moduleLock bool
}

func changeOf(top string, names []string) *change {
	c := &change{top: top, names: map[string]bool{}, above: map[string]bool{}}
	for _, name := range names {
		c.names[name] = true
		for dir := range workspace.Upward(path.Dir(name), top) {
			c.above[dir] = true
		}
		_, governs := filename.Governs(name)
		c.governs, c.moduleLock = c.governs || governs, c.moduleLock || path.Base(name) == filename.ModuleLock
	}
	return c
}

// touches reports whether a file differs, or anything below a folder does.
func (c *change) touches(name string) bool {
	for holder := range workspace.Upward(name, c.top) {
		if c.names[holder] {
			return true
		}
	}
	return c.above[name]
}

// editedFolders returns the folders that have changed in themselves, whatever they call.
// Both sides count, since a deleted module or parent shows only in the commit.
func (b *Base) editedFolders(c *change) (dirs []string) {
	for dir := range c.above {
		dirs = append(dirs, dir)
	}
	code := b.now.Finder.Repository(b.top).CodeDirs()
	edited := make([]bool, len(code))
	parallel.Each(parallel.Local(), len(code), func(i int) { edited[i] = b.isEdited(c, code[i]) })
	for i, dir := range code {
		if edited[i] {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (b *Base) isEdited(c *change, dir string) bool {
	if c.touches(dir) {
		return true
	}
	now, then := b.now.Finder.Folder(dir), b.then.Finder.Folder(dir)
	return !slices.Equal(now.Calls, then.Calls) || !slices.Equal(now.Refusals(), then.Refusals()) ||
		slices.ContainsFunc(now.Reads(), c.touches) || slices.ContainsFunc(then.Reads(), c.touches)
}

// setUpAnew reports whether a root whose own files and modules are unchanged is now run in another way.
func (b *Base) setUpAnew(c *change, r *facts.Root) bool {
	now, then := b.gate.Now, b.gate.Then
	e, found := b.entryAt(r.Dir)
	switch {
	case !found || e.Library != r.Library || now.Excludes(r.Dir) != then.Excludes(r.Dir) ||
		!reflect.DeepEqual(now.For(r.Dir), then.For(r.Dir)):
		return true
	case slices.ContainsFunc(b.now.InputFiles(r), c.touches), b.installs.differ(r.Dir):
		return true
	case !c.governs && !c.moduleLock:
		return false
	}
	before := b.then.Root(e)
	return asks(r) != asks(before) || r.Engine.Pinned != before.Engine.Pinned ||
		(r.Lock.Ignored == nil) != (before.Lock.Ignored == nil) ||
		c.moduleLock && !slices.Equal(b.now.Graphs.Records(r), b.then.Graphs.Records(withEngineOf(before, r)))
}

// asks returns the engine of a root, with what its version file asks for.
func asks(r *facts.Root) string {
	if r.VersionFile == nil {
		return string(r.Engine.Name)
	}
	return string(r.Engine.Name) + " " + r.VersionFile.Value
}
