package download

import (
	"archive/zip"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// packagesBucket caches every file of a package, as a zip, under the same keys as [modulesBucket].
const packagesBucket cache.Bucket = "packages-1"

// wholePackages keeps every file of each package on the disk, for a command that installs modules. The files stay open,
// so another run that trims the cache takes none away. A nil wholePackages keeps nothing.
type wholePackages struct {
	dir    cache.Dir
	loaded once.Map[string, Module] // zero for a key that the cache lacks

	// Many roots have one record, so its entry in [recordsBucket] is read once and written once.
	records once.Map[string, cachedRecord]
	saved   once.Map[string, struct{}]

	mu      sync.Mutex
	closers []func()
}

// wholePackage is a zip in an open file.
type wholePackage struct {
	content *io.SectionReader
	zip     *zip.Reader
}

// spool has fill add the entries of a package to c, and returns a copy of them in a temporary file.
func (w *wholePackages) spool(c *content, fill func(*content) error) (wholePackage, error) {
	if w == nil {
		return wholePackage{}, fill(c)
	}
	f, remove, err := safewrite.ScratchFile()
	if err != nil {
		return wholePackage{}, web.TempFileError(err)
	}
	w.atClose(remove)
	c.whole = zip.NewWriter(f)
	fillErr := fill(c)
	// A failed write shows here again, so a full disk is not blamed on the package.
	if err := c.whole.Close(); err != nil {
		return wholePackage{}, web.TempFileError(err)
	}
	if fillErr != nil {
		return wholePackage{}, fillErr
	}
	return openPackage(f)
}

func openPackage(f *os.File) (p wholePackage, _ error) {
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return p, err
	}
	p.content = io.NewSectionReader(f, 0, size)
	p.zip, err = zip.NewReader(p.content, size)
	return p, err
}

// save caches a package, and returns its key, or "" if packages are not kept.
func (w *wholePackages) save(key string, p wholePackage) string {
	if w == nil {
		return ""
	}
	w.dir.WriteFile(packagesBucket, key, p.content)
	return key
}

// load returns a cached package. It reads all of it once in a run, so the hash is that of the files as they are now.
func (w *wholePackages) load(key string) (Module, bool) {
	m := w.loaded.Get(key, func() Module {
		f, cached := w.dir.OpenFile(packagesBucket, key)
		if !cached {
			return Module{}
		}
		w.atClose(func() { _ = f.Close() }) // the file was only read
		c := new(content)
		p, err := openPackage(f)
		if err != nil || c.addZip(p.zip, archivedMode|fs.ModeSymlink) != nil {
			return Module{}
		}
		m := c.module()
		m.Archive, m.cacheKey = p.zip, key
		return m
	})
	return m, m.Files != nil
}

func (w *wholePackages) atClose(closer func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closers = append(w.closers, closer)
}

func (w *wholePackages) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, closer := range w.closers {
		closer()
	}
	w.closers = nil
}
