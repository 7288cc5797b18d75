package download

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/unpack"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const (
	maxUnpackedSize = 1 << 30
	maxKeptSize     = 128 << 20
)

var (
	errTooMany  = fmt.Errorf("it has more than the limit of %d files", unpack.MaxEntries)
	errTooLarge = fmt.Errorf("it unpacks to more than the limit of %d MiB, or %d MiB of configuration",
		maxUnpackedSize>>20, maxKeptSize>>20)
	errNotKept = errors.New("only configuration files are read from a download")
)

// content collects the entries of a module package. It keeps links and configuration files, and only hashes the rest.
type content struct {
	entries      []entry
	hasher       workspace.ModuleHasher
	weight       int // see [unpack.Weight]
	unpackedSize int64
	keptSize     int64

	whole *zip.Writer // gets every entry too; it may be nil
}

// entry is a folder, a link or a file. Its fields are exported for the cache.
type entry struct {
	Name string
	Mode fs.FileMode `json:",omitempty"`
	Size int64       `json:",omitempty"`
	Kept bool        `json:",omitempty"` // text is its content
	text []byte
}

// shouldKeep reports whether an audit may read the entry: it is a link, or a configuration file within the size limit.
func (e entry) shouldKeep() bool {
	return e.Mode == fs.ModeSymlink ||
		!e.Mode.IsDir() && filename.MayBeParsed(e.Name) && e.Size <= workspace.MaxFileSize
}

func (c *content) module() Module { return Module{Files: filesOf(c.entries), Hash: c.hasher.Module()} }

// filesOf returns the entries as a file system, without the links that lead out of it. A file whose content was not
// kept is listed, and cannot be read.
func filesOf(entries []entry) fs.FS {
	files := workspace.NewMemory()
	for _, e := range entries {
		switch {
		case !e.Kept:
			files.Add(e.Name, e.Mode, e.Size, func() ([]byte, error) { return nil, errNotKept })
		case e.Mode != fs.ModeSymlink || !workspace.LinkEscapes(e.Name, string(e.text)):
			files.Put(e.Name, e.Mode, e.text)
		}
	}
	return files
}

// add records a folder, a link or a file. size is what the entry declares, which bounds what is read.
func (c *content) add(name string, mode fs.FileMode, size int64, data io.Reader) error {
	name, err := unpack.Name(name)
	if err != nil {
		return err
	}
	// As in init, a backslash parts folders on Windows alone.
	e := entry{Name: path.Clean(filepath.ToSlash(name)), Mode: mode.Type(), Size: size}
	c.weight += unpack.Weight(e.Name)
	c.unpackedSize += min(size, maxUnpackedSize+1)
	e.Kept = e.shouldKeep()
	if e.Kept {
		c.keptSize += size
	}
	switch {
	case c.weight > unpack.MaxEntries:
		return errTooMany
	case size < 0 || c.unpackedSize > maxUnpackedSize || c.keptSize > maxKeptSize:
		return errTooLarge
	case mode.IsDir() || e.Name == ".":
		c.entries = append(c.entries, entry{Name: e.Name, Mode: fs.ModeDir})
		_, err = c.copyOf(name+"/", fs.ModeDir)
		return err
	}
	copied, err := c.copyOf(name, mode)
	if err != nil {
		return err
	}
	return c.addFile(e, io.TeeReader(io.LimitReader(data, size+1), copied))
}

// addFile hashes a file or a link, and keeps its content if the entry says so. It reads to the end, which is where a
// zip compares its checksum.
func (c *content) addFile(e entry, data io.Reader) (err error) {
	if e.Kept {
		text := bytes.NewBuffer(make([]byte, 0, e.Size+bytes.MinRead))
		e.Size, err = text.ReadFrom(data)
		e.text = text.Bytes()
		data = text
	}
	c.entries = append(c.entries, e)
	portable := path.Join(".", strings.ReplaceAll(e.Name, `\`, "/")) // so that the hash is the same on every system
	if err := cmp.Or(err, c.hasher.Add(portable, data)); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, data) // the hasher passes over a hidden file
	return err
}

// copyOf starts an entry in the whole package, if that is kept. It is not compressed, since every root unpacks it.
func (c *content) copyOf(name string, mode fs.FileMode) (io.Writer, error) {
	if c.whole == nil {
		return io.Discard, nil
	}
	header := &zip.FileHeader{Name: name, Method: zip.Store}
	header.SetMode(mode)
	return c.whole.CreateHeader(header)
}

// addCheckout adds the files of a checkout without git's or Mercurial's own, and follows no link in it.
func (c *content) addCheckout(files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == filename.GitDir || name == ".hg"):
			return fs.SkipDir
		case entry.Name() == filename.GitDir: // a submodule's pointer into that folder
			return nil
		case entry.IsDir():
			return c.add(name, fs.ModeDir, 0, nil)
		case entry.Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(files, name)
			content := strings.NewReader(filepath.ToSlash(target))
			return errors.Join(err, c.add(name, fs.ModeSymlink, content.Size(), content))
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		f, err := files.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		return c.add(name, info.Mode().Perm(), info.Size(), f)
	})
}
