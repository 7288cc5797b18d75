//go:build unix

package safewrite

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

var diskFullErrors = []error{syscall.ENOSPC, syscall.EDQUOT}

// lockOf returns a lock on the folder itself, which leaves no file behind, and works across users and containers.
func lockOf(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// copyOwnerAndMode gives a new file the owner and mode of the one that it replaces.
func copyOwnerAndMode(f *os.File, old fs.FileInfo) error {
	now, err := f.Stat()
	if err == nil && ownerOf(now) != ownerOf(old) {
		err = ownerOf(old).chown(f)
	}
	if err != nil {
		return err
	}
	return f.Chmod(old.Mode().Perm())
}

// inheritOwner gives a new file to the owner of its folder, if the process is root. That user could otherwise not edit
// what a container has written.
func inheritOwner(name string) {
	if folder, err := os.Stat(filepath.Dir(name)); err == nil && os.Geteuid() == 0 {
		_ = os.Lchown(name, ownerOf(folder).user, ownerOf(folder).group) // the file is new, so no owner is lost
	}
}

type owner struct{ user, group int }

func ownerOf(info fs.FileInfo) (o owner) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		o = owner{int(stat.Uid), int(stat.Gid)}
	}
	return o
}

// chown gives a file to the owner. Any failure is [fs.ErrPermission], since systems differ in how they refuse: in a
// user namespace, an unknown owner is an invalid argument.
func (o owner) chown(f *os.File) error {
	if f.Chown(o.user, o.group) != nil {
		return fs.ErrPermission
	}
	return nil
}
