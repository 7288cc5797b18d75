package safewrite

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/lockaudit/lockaudit/internal/plumbing/inuse"
)

// Folder is a folder of packages. Each is made under a hidden name and then renamed, so that no other program sees a
// part of one, even if the run is killed or fills the disk. No name and no link leads out of the folder.
// It is safe for concurrent use.
type Folder struct {
	*os.Root
	scratch       string // its name in the folder
	removeScratch func()
	temporaries   atomic.Int64
}

// OpenFolder makes a folder if need be, and clears what killed runs have left in it. The caller must close it.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, Cause(err)
	}
	scratch, remove, err := scratchIn(dir, "."+scratchPrefix)
	if err != nil {
		return nil, Cause(err)
	}
	// Another user's init fails in a mirror that has a folder which it cannot list.
	top := filepath.Dir(scratch)
	err = errors.Join(os.Chmod(top, 0o755), os.Chmod(scratch, 0o755))
	f := &Folder{scratch: path.Join(filepath.Base(top), scratchWork), removeScratch: remove}
	if err == nil {
		f.Root, err = os.OpenRoot(dir)
	}
	if err != nil {
		remove()
		return nil, Cause(err)
	}
	return f, nil
}

// Close removes whatever was not put in place.
func (f *Folder) Close() {
	_ = f.Root.Close() // nothing is buffered for a folder
	f.removeScratch()
}

// Temporary returns a new hidden name, for a file or a folder that [Folder.Place] is to put in place.
func (f *Folder) Temporary() string {
	return path.Join(f.scratch, strconv.FormatInt(f.temporaries.Add(1), 10))
}

// Fill makes a folder with a name from [Folder.Temporary], and has fill write into it.
func (f *Folder) Fill(temporary string, fill func(*os.Root) error) error {
	if err := f.Mkdir(temporary, 0o777); err != nil {
		return err
	}
	root, err := f.OpenRoot(temporary)
	if err != nil {
		return err
	}
	return errors.Join(fill(root), root.Close())
}

// Place gives a temporary file or folder its name, in place of whatever has that name.
func (f *Folder) Place(temporary, name string) error {
	if err := f.MkdirAll(path.Dir(name), 0o777); err != nil {
		return Cause(err)
	}
	if f.Rename(temporary, name) == nil {
		return nil
	}
	// A rename replaces only a file by a file.
	old := f.Temporary()
	defer f.Discard(old)
	if err := f.move(name, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Cause(err)
	}
	return Cause(f.move(temporary, name))
}

// move renames a file or a folder to a name that is free, and waits a moment for a program that has a file of it open.
func (f *Folder) move(from, to string) error {
	return inuse.RetryRename(func() error { return f.Rename(from, to) })
}

// Put writes a small file in one step.
func (f *Folder) Put(name string, content []byte) error {
	temporary := f.Temporary()
	if err := f.WriteFile(temporary, content, 0o666); err != nil {
		return Cause(err)
	}
	return f.Place(temporary, name)
}

// Delete removes a file or a folder in one step. It does nothing if there is none.
func (f *Folder) Delete(name string) error {
	old := f.Temporary()
	defer f.Discard(old)
	if err := f.move(name, old); !errors.Is(err, fs.ErrNotExist) {
		return Cause(err)
	}
	return nil
}

// Discard frees the space of a temporary file or folder at once.
func (f *Folder) Discard(temporary string) { _ = f.RemoveAll(temporary) } // or else Close will

// IsDiskError tells a folder that takes no files from a package that cannot be unpacked.
func IsDiskError(err error) bool {
	return errors.Is(Cause(err), ErrFull) || errors.Is(err, fs.ErrPermission) || errors.Is(err, inuse.Err)
}

// FirstLink returns the path of the first symbolic link on the way from dir to a name below it, or "".
func FirstLink(dir, name string) string {
	for step := range strings.SplitSeq(name, "/") {
		dir = filepath.Join(dir, step)
		if info, err := os.Lstat(dir); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return dir
		}
	}
	return ""
}
