package gather

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// ModuleLock is a module lock file.
type ModuleLock struct {
	Name    string
	Target  string        // the name with any link followed
	Content *modules.Lock // nil if there is no such file
	Source  []byte
}

// ModuleLock returns the nearest module lock from dir upwards. If there is none, it returns an empty one that is named
// for the top of the repository, where one belongs.
func (g *Graphs) ModuleLock(dir string) (*ModuleLock, error) {
	if g.lockUse == LockUnread {
		return new(ModuleLock), nil
	}
	for dir = range workspace.Upward(dir, g.ws.Top(dir)) {
		if g.ws.Has(dir, filename.ModuleLock) {
			break
		}
	}
	return g.moduleLocks.Get(dir, func() (*ModuleLock, error) { return g.readModuleLock(dir) })
}

// readModuleLock parses the module lock in a folder. It returns one with no content if the file is missing, and also
// beside an error.
func (g *Graphs) readModuleLock(dir string) (*ModuleLock, error) {
	name := path.Join(dir, filename.ModuleLock)
	target, _ := g.ws.Real(name)
	src, err := g.ws.Read(name)
	lock := &ModuleLock{Name: name, Target: cmp.Or(target, name), Source: src}
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	}
	if err != nil {
		return lock, fmt.Errorf("%s: %w", g.ws.Show(name), err)
	}
	lock.Content, err = modules.ParseLock(g.ws.Show(name), src)
	if err != nil && g.finder.IsPrivate(lock.Target) {
		err = fmt.Errorf("%s: %s", g.ws.Show(name), diag.Withheld)
	}
	return lock, err
}

// LockedCalls returns the version and hash that the module lock has for each of a root's remote calls, or "" where it
// has none. Comparing two such lists shows whether an edit of the module lock concerns the root. It downloads nothing.
func (g *Graphs) LockedCalls(s facts.Setup) (records []string) {
	opts := g.offlineOptions(s)
	opts.KeepLocked = true
	for _, m := range g.finder.Graph(s.Dir, s.Kind, opts).Modules {
		for _, call := range m.Calls {
			if call.Locked != nil {
				records = append(records, call.Locked.Version+" "+call.Locked.Hash)
			} else if call.Source.IsRemote() {
				records = append(records, "")
			}
		}
	}
	return records
}
