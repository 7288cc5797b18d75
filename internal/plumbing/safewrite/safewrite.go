// Package safewrite changes the user's files without harm.
//
// A [Tree] keeps other runs out of a repository, and writes a batch of files inside it, all or none. Each file is
// replaced in one step and keeps its owner and mode, so a run that is killed leaves the old content or the new. What
// such a run leaves behind is cleared by the next.
package safewrite

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/inuse"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// The causes that callers have a remedy for.
var (
	ErrChanged = errors.New("another program has changed it since it was read")
	ErrFull    = errors.New("the disk is full")
	ErrLink    = errors.New("it is a link that leads nowhere")
	ErrOutside = errors.New("it lies outside the repository")
)

// descriptorPath matches a name such as /dev/stdout for a file that the shell has opened. If that file were replaced,
// the shell would go on writing to the old one.
var descriptorPath = lazyregexp.New(`^/(dev/std|dev/fd/|proc/)`)

// Output writes a file that the user has named, whole or not at all. It follows a link.
// A pipe or a device, such as /dev/stdout, gets the content as it is.
func Output(name string, content []byte) error {
	target, replaceable := targetOf(name)
	if !replaceable {
		return Cause(os.WriteFile(name, content, 0o666))
	}
	sweep(target)
	s, err := stage(target, content)
	if err != nil {
		return Cause(err)
	}
	defer s.discard()
	return Cause(s.commit())
}

// TryOutput returns why [Output] would fail now, as far as that shows without changing the file.
func TryOutput(name string) error {
	target, replaceable := targetOf(name)
	if replaceable {
		s, err := stage(target, []byte("\n"))
		if err == nil {
			s.discard()
		}
		return Cause(err)
	}
	if info, err := os.Stat(name); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil // its reader would take the closing for the end of the output
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return Cause(err)
	}
	return Cause(f.Close())
}

// targetOf follows the links to an output, and reports whether that is a file which can be replaced in one step.
func targetOf(name string) (target string, replaceable bool) {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		target = name
	}
	info, err := os.Lstat(target)
	return target, err != nil || info.Mode().IsRegular() && !descriptorPath.MatchString(name)
}

// WriteUnsynced replaces a file of lockaudit's own in one step. It skips the slow sync: the file can be made again.
func WriteUnsynced(name string, content io.Reader) error {
	f, err := createBeside(name)
	if err != nil {
		return Cause(err)
	}
	_, err = io.Copy(f, content)
	err = errors.Join(err, f.Close())
	if err == nil {
		err = replace(f.Name(), name)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the first failure is the one to report
	}
	return Cause(err)
}

// Remedy says what to do about a write that has failed for want of room or of rights, or for a file that is in use.
func Remedy(err error) string {
	switch {
	case errors.Is(Cause(err), ErrFull):
		return "free some space, and run it again"
	case errors.Is(err, inuse.Err):
		return inuse.Remedy
	}
	return "make the file and its folder writable"
}

// Cause returns an error without the name of the temporary file, which would mean nothing to the user. It returns
// [ErrFull] for each way in which a system says that.
func Cause(err error) error {
	if slices.ContainsFunc(diskFullErrors, func(full error) bool { return errors.Is(err, full) }) {
		return ErrFull
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}
