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

// ModuleLock returns the nearest module lock from dir upwards, or else the place where one belongs.
func (g *Graphs) ModuleLock(dir string) (*ModuleLock, error) {
	if g.lockUse == LockUnread {
		return new(ModuleLock), nil
	}
	for dir = range workspace.Upward(dir, g.ws.Top(dir)) {
		if g.ws.Has(dir, filename.ModuleLock) {
			break
		}
	}
	return g.moduleLocks.Get(dir, func() (_ *ModuleLock, err error) {
		lock := &ModuleLock{Name: path.Join(dir, filename.ModuleLock)}
		target, _ := g.ws.Real(lock.Name)
		lock.Target = cmp.Or(target, lock.Name)
		lock.Source, err = g.ws.Read(lock.Name)
		if errors.Is(err, fs.ErrNotExist) {
			return lock, nil
		} else if err != nil {
			return lock, fmt.Errorf("%s: %w", g.ws.Show(lock.Name), err)
		}
		lock.Content, err = modules.ParseLock(g.ws.Show(lock.Name), lock.Source)
		if err != nil && g.finder.IsPrivate(lock.Target) {
			err = fmt.Errorf("%s: %s", g.ws.Show(lock.Name), diag.Withheld)
		}
		return lock, err
	})
}

// Records returns the version and hash that the module lock has for each of a root's remote calls, or "" where it has
// none. It downloads nothing.
func (g *Graphs) Records(s facts.Setup) (records []string) {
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
