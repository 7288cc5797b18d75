package install

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/lockaudit/lockaudit/internal/plumbing/unpack"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// holds reports whether a folder has exactly the files of a package. With mayHaveGrown it may have more that are no
// configuration, since many modules write into their own folder during plan what apply then needs.
func holds(dir string, archive *zip.Reader, mayHaveGrown bool) bool {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return false
	}
	entries := map[string]*zip.File{}
	for _, f := range archive.File {
		if !f.Mode().IsDir() {
			entries[f.Name] = f
		}
	}
	packsGit := entries[filename.GitDir+"/HEAD"] != nil
	c := comparer{files: os.DirFS(dir), links: unpack.Links(archive)}
	err := fs.WalkDir(c.files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch f := entries[name]; {
		case err != nil:
			return err
		case name == filename.GitDir && entry.IsDir() && !packsGit: // init has put a commit of its own choice there
			return fs.ErrInvalid
		case entry.IsDir():
		case f != nil && c.isUnpacked(f, entry):
			delete(entries, name)
		case f != nil || !mayHaveGrown || filename.ReadByEngine(name):
			return fs.ErrInvalid
		}
		return nil
	})
	return err == nil && len(entries) == 0
}

// comparer compares the files of one folder with the entries of a zip.
type comparer struct {
	files         fs.FS
	links         map[string]unpack.Link
	found, wanted [16 << 10]byte
}

// isUnpacked reports whether a file is what unpacking an entry would give.
func (c *comparer) isUnpacked(f *zip.File, entry fs.DirEntry) bool {
	if link := c.links[f.Name]; link.StaysInside {
		target, err := fs.ReadLink(c.files, f.Name)
		return err == nil && filepath.ToSlash(target) == link.Target
	}
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() || info.Size() != f.FileInfo().Size() {
		return false
	}
	differsInMode := f.Mode().IsRegular() && (info.Mode()^f.Mode())&0o100 != 0 && runtime.GOOS != "windows"
	return !differsInMode && c.hasContent(f)
}

// hasContent reports whether a file of the right size has the content of an entry.
func (c *comparer) hasContent(f *zip.File) bool {
	wanted, err := f.OpenRaw() // the zip is not compressed, and was verified when it was loaded
	if err != nil {
		return false
	}
	found, err := c.files.Open(f.Name)
	if err != nil {
		return false
	}
	defer found.Close()
	for left := f.FileInfo().Size(); left > 0; {
		n := min(left, int64(len(c.found)))
		_, foundErr := io.ReadFull(found, c.found[:n])
		_, wantedErr := io.ReadFull(wanted, c.wanted[:n])
		if foundErr != nil || wantedErr != nil || !bytes.Equal(c.found[:n], c.wanted[:n]) {
			return false
		}
		left -= n
	}
	return true
}
