package registry

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Target is a mirror on this machine that lockaudit fills or checks.
type Target struct {
	Dir    string // absolute
	Shown  string // as the user wrote it
	Packed bool   // it has zips and index files, and not a folder for each package
}

// nameOf returns a package's file or folder in the mirror.
func (t Target) nameOf(p Package) string {
	if t.Packed {
		return p.zipName()
	}
	return p.Dir()
}

// Has reports whether the mirror has a file or a folder for a package, in whatever state.
func (t Target) Has(p Package) bool {
	_, err := os.Lstat(filepath.Join(t.Dir, t.nameOf(p)))
	return err == nil
}

// LinkTo returns a symbolic link that hides a package's place from init, which follows none there, or "".
func (t Target) LinkTo(p Package) string { return safewrite.FirstLink(t.Dir, path.Dir(t.nameOf(p))) }

// Inspect hashes a package in a mirror. It fails if init could not use that package, whatever a lock file says.
// An unpacked package has a zh only if the cache knows one of candidates to be that of the zip which it came from.
func (s *Session) Inspect(
	ctx context.Context, t Target, p Package, candidates []lockfile.Hash,
) (release.Package, error) {
	meta := &packageMeta{of: p, path: filepath.Join(t.Dir, t.nameOf(p))}
	if t.Packed {
		var found release.Package
		err := s.withZip(ctx, meta, func(content *io.SectionReader) (err error) {
			found, err = s.verifyZip(meta, content, s.hashEntries)
			return err
		})
		return found, err
	}
	name, info, err := findProgram(os.DirFS(meta.path), p.Provider)
	switch {
	case err != nil:
		return release.Package{}, err
	case info.Mode()&0o100 == 0 && runtime.GOOS != "windows":
		return release.Package{}, errors.New(name + " is not executable")
	}
	found, err := hashUnpacked(meta.path, p)
	for _, zh := range candidates {
		zip, cached := cache.Get[release.Package](s.Cache, zipsBucket, zipKey(p.Provider, zh))
		if cached && zip.H1 == found.H1 {
			found.ZH = zip.ZH
		}
	}
	return found, err
}

// readJSON returns a document of a mirror. One that is missing or damaged counts as empty.
func readJSON[T any](t Target, name string) (document T) {
	content, err := fs.ReadFile(os.DirFS(t.Dir), name)
	if err != nil || json.Unmarshal(content, &document) != nil {
		return *new(T)
	}
	return document
}
