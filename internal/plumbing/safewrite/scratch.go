package safewrite

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A scratch folder holds a file that its run keeps locked, and the folder that the run works in.
const (
	scratchPrefix = "lockaudit-scratch-"
	scratchLock   = "held"
	scratchWork   = "work"
)

// Scratch makes an empty temporary folder, and first clears those of runs that were killed.
func Scratch() (dir string, remove func(), _ error) { return scratchIn(os.TempDir(), scratchPrefix) }

// scratchIn is [Scratch] in any folder. prefix starts the name of what it makes there.
func scratchIn(parent, prefix string) (dir string, remove func(), _ error) {
	parent, err := filepath.Abs(parent) // a program that runs in it is told of its files
	if err != nil {
		return "", nil, err
	}
	sweepScratch(parent, prefix)
	top, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(top, scratchLock))
	_, _ = lock.TryLock() // where the file system has no locks, no other run gets this one either
	remove = func() {
		_ = lock.Close()
		_ = os.RemoveAll(top) // or else the next run will
	}
	dir = filepath.Join(top, scratchWork)
	if err := os.Mkdir(dir, 0o700); err != nil {
		remove()
		return "", nil, err
	}
	return dir, remove, nil
}

// sweepScratch removes the scratch folders that no run keeps locked.
func sweepScratch(parent, prefix string) {
	// A run makes the inner folder only once it has the lock, so one that is just starting is passed over.
	found, _ := fs.Glob(os.DirFS(parent), prefix+"*/"+scratchWork)
	for _, dir := range found {
		top := filepath.Join(parent, filepath.Dir(dir))
		lock := flock.New(filepath.Join(top, scratchLock), flock.SetFlag(os.O_RDONLY))
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = lock.Close()
			_ = os.RemoveAll(top) // it does no harm if it stays
		}
	}
}

// ScratchFile makes an empty temporary file, which remove closes and deletes.
func ScratchFile() (_ *os.File, remove func(), _ error) {
	f, err := os.CreateTemp("", "lockaudit-")
	if err != nil {
		return nil, nil, err
	}
	// Unlinking the open file keeps even a killed process from leaving it behind. Windows does not allow that.
	unlinked := os.Remove(f.Name()) == nil
	return f, func() {
		_ = f.Close() // the file is thrown away
		if !unlinked {
			_ = os.Remove(f.Name())
		}
	}, nil
}
