package safewrite

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// These are ERROR_HANDLE_DISK_FULL, ERROR_DISK_FULL and ERROR_DISK_QUOTA_EXCEEDED.
var diskFullErrors = []error{syscall.Errno(39), syscall.Errno(112), syscall.Errno(1295)}

// lockOf locks an empty file among the user's temporary files, since Windows cannot lock a folder.
func lockOf(dir string) *flock.Flock {
	sum := sha256.Sum256([]byte(strings.ToLower(dir)))
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("lockaudit-%x.lock", sum[:8])))
}

// copyOwnerAndMode gives a new file the mode of the one that it replaces. Its access rights are those of the folder.
func copyOwnerAndMode(f *os.File, old fs.FileInfo) error { return f.Chmod(old.Mode().Perm()) }

// inheritOwner does nothing, since a new file takes its access rights from its folder.
func inheritOwner(string) {}
