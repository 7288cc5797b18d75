package download

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/digest"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const (
	maxEntries      = 200_000
	maxNameSize     = 4096
	maxUnpackedSize = 1 << 30
	maxKeptSize     = 128 << 20
)

var (
	errTooMany  = fmt.Errorf("it has more than the limit of %d files", maxEntries)
	errTooLarge = fmt.Errorf("it unpacks to more than the limit of %d MiB, or %d MiB of configuration", maxUnpackedSize>>20, maxKeptSize>>20)
	errNotKept  = errors.New("only configuration files are read from a download")
)

// content collects the entries of a module package. It keeps links and configuration files, and only hashes other files.
type content struct {
	files                *workspace.Memory
	sum                  digest.Sum
	entries              int
	unpacked, keptInFull int64
}

func newContent() *content { return &content{files: workspace.NewMemory()} }

func (c *content) module() Module { return Module{Files: c.files, Hash: c.sum.Module()} }

// add records a folder, a link or a file. size is what the entry declares, and no more than that is read.
func (c *content) add(name string, mode fs.FileMode, size int64, data io.Reader) error {
	name = strings.ReplaceAll(name, `\`, "/")
	if slices.Contains(strings.Split(name, "/"), "..") || len(name) > maxNameSize {
		return fmt.Errorf("its entry %.200q leads out of it", name)
	}
	name = path.Join(".", name)
	c.entries, c.unpacked = c.entries+1+strings.Count(name, "/")/16, c.unpacked+min(size, maxUnpackedSize+1)
	kept := mode == fs.ModeSymlink || filename.MayBeParsed(name) && size <= workspace.MaxFileSize
	if kept {
		c.keptInFull += size
	}
	switch data = io.LimitReader(data, size); {
	case c.entries > maxEntries:
		return errTooMany
	case size < 0 || c.unpacked > maxUnpackedSize || c.keptInFull > maxKeptSize:
		return errTooLarge
	case mode.IsDir() || name == ".":
		c.files.Add(name, fs.ModeDir, 0, nil)
		return nil
	case !kept:
		c.files.Add(name, mode, size, func() ([]byte, error) { return nil, errNotKept })
		return c.sum.Add(name, data)
	}
	text, err := io.ReadAll(data)
	if mode != fs.ModeSymlink || !workspace.Leaves(name, string(text)) {
		c.files.Put(name, mode, text)
	}
	return errors.Join(err, c.sum.Add(name, bytes.NewReader(text)))
}
