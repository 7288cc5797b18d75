package safewrite

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/lockaudit/lockaudit/internal/plumbing/inuse"
)

// Tree is the right to write below some folders, which no other run has until [Tree.Unlock].
// It is safe for concurrent use.
type Tree struct {
	tops  []string
	locks []*flock.Flock
}

const pollInterval = 50 * time.Millisecond

// Lock locks some folders for writing, which must be absolute, with no links. It waits until no other run has locked
// one of them, or a folder above or below one. It calls waiting if that takes time, and fails only if ctx ends.
//
// Call it before reading what is to be changed. The system releases the locks of a run that is killed.
func Lock(ctx context.Context, tops []string, waiting func()) (*Tree, error) {
	exclusive := map[string]bool{} // the folders above a top are shared with the runs in other repositories
	for _, top := range tops {
		for dir := filepath.Dir(top); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			exclusive[dir] = slices.Contains(tops, dir)
		}
		exclusive[top] = true
	}
	t := &Tree{tops: tops}
	for _, dir := range slices.Sorted(maps.Keys(exclusive)) { // in one order, so that two runs cannot deadlock
		lock := lockOf(dir)
		try := lock.TryRLock
		t.locks = append(t.locks, lock)
		if exclusive[dir] {
			try = lock.TryLock
		}
		// An error means that this file system has no locks. Apply then still notices the changes of another run.
		for got, err := try(); !got && err == nil; got, err = try() {
			waiting()
			waiting = func() {}
			select {
			case <-ctx.Done():
				t.Unlock()
				return nil, context.Cause(ctx)
			case <-time.After(pollInterval):
			}
		}
	}
	return t, nil
}

// Unlock lets the next run in.
func (t *Tree) Unlock() {
	for _, lock := range t.locks {
		_ = lock.Close() // the end of the process releases it too
	}
}

// RemoveLeftovers removes the temporary files that a killed run has left beside a file.
func (t *Tree) RemoveLeftovers(path string) {
	if t.checkInside(path) == nil {
		sweep(path)
	}
}

// Edit is new content for one file.
type Edit struct {
	Path     string // absolute, and not itself a link
	Old, New []byte // Old is what the file held when it was read, or nil if there was none
}

// Apply makes all the edits, or none. If ctx ends first, it makes none.
// An error about a file is an [fs.PathError] with that file's path.
func (t *Tree) Apply(ctx context.Context, edits ...Edit) (err error) {
	var ready []*staged
	var folders []string
	defer func() {
		for _, s := range ready {
			s.discard()
		}
		for _, dir := range slices.Backward(folders) {
			if err != nil {
				_ = os.Remove(dir) // it stays if another file has come into it
			}
		}
	}()
	for _, e := range edits {
		if err := t.makeParents(e.Path, &folders); err != nil {
			return e.pathError(err)
		}
		s, err := stage(e.Path, e.New)
		if err != nil {
			return e.pathError(err)
		}
		ready = append(ready, s)
	}
	for _, e := range edits { // as late as can be, since editors and the engines do not wait for a Tree
		if err := e.checkUnchanged(); err != nil {
			return e.pathError(err)
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for i, s := range ready {
		if err := s.commit(); err != nil {
			return errors.Join(edits[i].pathError(err), undo(edits[:i]))
		}
	}
	return nil
}

// makeParents checks that a file lies in the tree, creates the missing folders above it, and adds those to made.
func (t *Tree) makeParents(name string, made *[]string) error {
	if err := t.checkInside(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dir := filepath.Dir(name)
	if err := t.makeParents(dir, made); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) { // a concurrent call may have made it
		return err
	}
	inheritOwner(dir)
	*made = append(*made, dir)
	return nil
}

// checkInside fails unless name lies below one of the tree's folders, and is not a link.
func (t *Tree) checkInside(name string) error {
	if info, err := os.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return ErrLink
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(name))
	if err != nil {
		return err
	}
	for _, top := range t.tops {
		if below, err := filepath.Rel(top, dir); err == nil && filepath.IsLocal(below) {
			return nil
		}
	}
	return ErrOutside
}

// checkUnchanged returns [ErrChanged] if the file no longer holds what the edit was made from.
func (e Edit) checkUnchanged() error {
	var now []byte
	err := inuse.Retry(func() (err error) {
		now, err = os.ReadFile(e.Path)
		return err
	})
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case !bytes.Equal(now, e.Old):
		return ErrChanged
	}
	return nil
}

func (e Edit) pathError(err error) error {
	return &fs.PathError{Op: "write", Path: e.Path, Err: Cause(err)}
}

// undo restores the files of edits that have been made.
func undo(made []Edit) error {
	var errs []error
	for _, e := range made {
		if e.Old == nil {
			errs = append(errs, inuse.Retry(func() error { return os.Remove(e.Path) }))
		} else if err := Output(e.Path, e.Old); err != nil {
			errs = append(errs, &fs.PathError{Op: "restore", Path: e.Path, Err: err})
		}
	}
	return errors.Join(errs...)
}
