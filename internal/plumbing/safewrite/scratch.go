package safewrite

import (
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
func Scratch() (dir string, remove func(), _ error) {
	sweepScratch()
	top, err := os.MkdirTemp("", scratchPrefix)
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
func sweepScratch() {
	// A run makes the inner folder only once it has the lock, so one that is just starting is passed over.
	found, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPrefix+"*", scratchWork))
	for _, dir := range found {
		top := filepath.Dir(dir)
		lock := flock.New(filepath.Join(top, scratchLock), flock.SetFlag(os.O_RDONLY))
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = lock.Close()
			_ = os.RemoveAll(top) // it does no harm if it stays
		}
	}
}
