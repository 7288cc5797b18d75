// Package atomicfile replaces a file in one step, so that it holds the old content or the new even if the run is killed.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
)

// Write replaces one of the user's files and keeps its mode. It syncs the new content to the disk before the rename.
// name must not be a symbolic link, since the link would be replaced and not its target.
func Write(name string, content []byte) error { return write(name, true, content) }

// WriteLightly is [Write] without the slow sync, for a file that can be made again.
func WriteLightly(name string, parts ...[]byte) error { return write(name, false, parts...) }

func write(name string, durable bool, parts ...[]byte) error {
	scratch := name + "." + rand.Text()[:8] + ".tmp"
	f, err := os.OpenFile(scratch, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cause(err)
	}
	for _, part := range parts {
		if err == nil {
			_, err = f.Write(part)
		}
	}
	if old, statErr := os.Stat(name); err == nil && statErr == nil {
		err = f.Chmod(old.Mode().Perm())
	}
	if err == nil && durable {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(scratch, name)
	}
	if err != nil {
		_ = os.Remove(scratch) // the first failure is the one to report
	}
	return cause(err)
}

// cause drops the scratch file's name, which would mean nothing to the user.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}
