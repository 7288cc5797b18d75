// Package unpack writes the entries of an untrusted zip into a folder, so that no entry and no link leads out of it.
//
// The caller limits the sizes and the number of entries. What a zip declares is a safe bound, since archive/zip reads
// no more than that.
package unpack

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

const maxNameSize = 4096

// MaxEntries is the limit for the sum of [Weight] over an archive's entries.
const MaxEntries = 200_000

// Weight returns how many entries a name counts for. A deep one counts several times, for the folders that it makes.
func Weight(name string) int { return 1 + strings.Count(name, "/")/16 }

// Name returns the clean, relative name of an archive's entry. It fails for one that leads out of the archive.
func Name(written string) (string, error) {
	isSeparator := func(c rune) bool { return c == '/' || c == '\\' }
	if slices.Contains(strings.FieldsFunc(written, isSeparator), "..") || len(written) > maxNameSize {
		return "", fmt.Errorf("its entry %.200q leads out of it", written)
	}
	return path.Join(".", written), nil
}

// Options says what becomes of modes and links.
type Options struct {
	// ExactModes gives each file the permissions of its entry. Otherwise they follow the umask, and the entry only says
	// whether the file is executable.
	ExactModes bool
	// Links makes a link of each [Link] that stays inside. Any other becomes a file that holds its target.
	Links bool
}

// Zip writes a zip's entries into an empty folder. Of two entries with one name, the later wins.
func Zip(ctx context.Context, archive *zip.Reader, into *os.Root, opts Options) error {
	w := &writer{top: into, opts: opts, buffer: make([]byte, 64<<10)}
	defer w.leaveFolder()
	var links map[string]Link
	if opts.Links {
		links = Links(archive)
	}
	for _, f := range archive.File {
		name, err := Name(f.Name)
		if err != nil {
			return err
		}
		switch {
		case f.Mode().IsDir():
			err = w.enterFolder(name)
		case links[name].StaysInside:
			err = w.enterFolder(path.Dir(name))
		default:
			err = w.writeFile(ctx, name, f)
		}
		if err != nil {
			return err
		}
	}
	// Links come after every folder, so that no entry lies behind one.
	for name, l := range links {
		if !l.StaysInside {
			continue
		}
		if err := into.Symlink(l.Target, name); err != nil {
			return err
		}
	}
	return nil
}

// writer keeps the folder of the last entry open. An [os.Root] opens each folder of a name anew, and the next entry is
// nearly always in the same one.
type writer struct {
	top    *os.Root
	opts   Options
	buffer []byte

	folder     *os.Root // nil before the first entry
	folderName string
}

// enterFolder makes a folder, and opens it as the current one.
func (w *writer) enterFolder(name string) (err error) {
	if w.folder != nil && name == w.folderName {
		return nil
	}
	w.leaveFolder()
	if err := w.top.MkdirAll(name, 0o777); err != nil {
		return err
	}
	w.folderName = name
	w.folder, err = w.top.OpenRoot(name)
	return err
}

func (w *writer) leaveFolder() {
	if w.folder != nil {
		_ = w.folder.Close() // nothing is buffered for a folder
		w.folder = nil
	}
}

func (w *writer) writeFile(ctx context.Context, name string, f *zip.File) error {
	if err := w.enterFolder(path.Dir(name)); err != nil {
		return err
	}
	content, err := f.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // it was only read
	file, err := w.create(path.Base(name), f.Mode())
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(interruptible{ctx, file}, content, w.buffer)
	if err == nil && w.opts.ExactModes {
		err = file.Chmod(f.Mode().Perm())
	}
	return errors.Join(err, file.Close())
}

// create makes a file in the current folder, in place of one that an earlier entry has made.
func (w *writer) create(name string, mode fs.FileMode) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	perm := fs.FileMode(0o666)
	if mode.IsRegular() && mode&0o111 != 0 {
		perm = 0o777
	}
	file, err := w.folder.OpenFile(name, flags, perm)
	if errors.Is(err, fs.ErrExist) && w.folder.Remove(name) == nil {
		return w.folder.OpenFile(name, flags, perm)
	}
	return file, err
}

// interruptible fails once its context has ended, since one entry can take many seconds.
type interruptible struct {
	ctx context.Context
	to  io.Writer
}

func (i interruptible) Write(p []byte) (int, error) {
	if i.ctx.Err() != nil {
		return 0, context.Cause(i.ctx)
	}
	return i.to.Write(p)
}
