package lockfile

import (
	"archive/zip"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
)

// Scheme returns what stands before the colon.
func (h Hash) Scheme() Scheme {
	scheme, _, _ := strings.Cut(string(h), ":")
	return Scheme(scheme)
}

// HashDir returns the h1 of an unpacked package. dir itself may be a link, as it is into a plugin cache.
func HashDir(fsys fs.FS, dir string) (Hash, error) {
	var names []string
	err := fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, strings.TrimPrefix(name, dir+"/"))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	h1, err := dirhash.Hash1(names, func(name string) (io.ReadCloser, error) {
		name = path.Join(dir, name)
		if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "hash", Path: name, Err: fs.ErrInvalid} // a pipe would block for ever
		}
		return fsys.Open(name)
	})
	return Hash(h1), err
}

// HashZip returns the two forms of a zip's h1, which differ if it has entries for folders.
// The engines check the zip against packed, and its unpacked files against unpacked. They record unpacked.
func HashZip(archive *zip.Reader) (unpacked, packed Hash, err error) {
	all, files := map[string]*zip.File{}, map[string]*zip.File{}
	for _, f := range archive.File {
		all[f.Name] = f
		if !f.FileInfo().IsDir() {
			files[path.Clean(f.Name)] = f
		}
	}
	unpacked, err = hashEntries(files)
	if err != nil || maps.Equal(all, files) {
		return unpacked, unpacked, err
	}
	packed, err = hashEntries(all)
	return unpacked, packed, err
}

func hashEntries(entries map[string]*zip.File) (Hash, error) {
	h1, err := dirhash.Hash1(slices.Collect(maps.Keys(entries)), func(name string) (io.ReadCloser, error) {
		return entries[name].Open()
	})
	return Hash(h1), err
}
