package safewrite

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/lockaudit/lockaudit/internal/plumbing/inuse"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// staged is new content that waits to take a file's place.
type staged struct {
	name      string
	content   []byte
	temporary string // holds the content; empty if the file has to be overwritten where it is
}

// stage does the slow part of a write, and the part that a full disk stops, without touching the file.
func stage(name string, content []byte) (*staged, error) {
	s := &staged{name: name, content: content}
	old, _ := os.Stat(name) // nil for a new file
	f, err := createBeside(name)
	if err == nil {
		s.temporary = f.Name()
		err = errors.Join(fill(f, old, content), f.Close())
	}
	if err == nil {
		return s, nil
	}
	s.discard()
	if old == nil || !errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	// The folder is read-only, or the file is another user's. It can then only be overwritten in place.
	f, err = os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return s, f.Close()
}

// fill writes and syncs a temporary file, with the owner and mode of old, which is nil for a new file.
func fill(f *os.File, old fs.FileInfo, content []byte) error {
	if old == nil {
		inheritOwner(f.Name())
	} else if err := copyOwnerAndMode(f, old); err != nil {
		return err
	}
	if _, err := f.Write(content); err != nil {
		return err
	}
	return f.Sync()
}

// commit puts the new content in the file's place.
func (s *staged) commit() error {
	if s.temporary != "" {
		// A file that is mounted into a container by itself cannot be replaced.
		if err := replace(s.temporary, s.name); !errors.Is(err, syscall.EBUSY) {
			return err
		}
	}
	return overwrite(s.name, s.content)
}

// replace renames a temporary file, and waits a moment for a program that holds either file open.
func replace(temporary, name string) error {
	rename := func() error { return os.Rename(temporary, name) }
	if old, err := os.Stat(name); err == nil && (old.IsDir() || old.Mode()&0o200 == 0) {
		return rename() // Windows replaces neither a folder nor a read-only file, however long the wait
	}
	return inuse.RetryRename(rename)
}

// discard removes the temporary file.
func (s *staged) discard() {
	if s.temporary != "" {
		_ = os.Remove(s.temporary) // it is gone if it was committed
		s.temporary = ""
	}
}

// overwrite changes a file where it is. It grows the file first, so that a full disk leaves the old content.
func overwrite(name string, content []byte) (err error) {
	f, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	common := min(info.Size(), int64(len(content)))
	if _, err := f.WriteAt(content[common:], common); err != nil {
		return errors.Join(err, f.Truncate(info.Size()))
	}
	if _, err := f.WriteAt(content[:common], 0); err != nil {
		return err
	}
	return f.Truncate(int64(len(content)))
}

// createBeside makes a temporary file in the folder of name, since a rename does not cross file systems.
func createBeside(name string) (*os.File, error) {
	return os.OpenFile(name+"."+rand.Text()[:8]+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

var temporaryEnding = lazyregexp.New(`^\.[A-Z2-7]{8}\.tmp$`)

// sweep removes the temporary files that [createBeside] has made for name.
func sweep(name string) {
	entries, _ := os.ReadDir(filepath.Dir(name)) // a write would say what is wrong with the folder
	for _, e := range entries {
		ending, ok := strings.CutPrefix(e.Name(), filepath.Base(name))
		if ok && e.Type().IsRegular() && temporaryEnding.MatchString(ending) {
			_ = os.Remove(name + ending) // it does no harm if it stays
		}
	}
}
