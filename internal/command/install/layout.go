package install

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/plumbing/unpack"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// WriteLayout makes a folder such as .terraform/modules hold a layout, and returns the keys of the packages that it
// has written. If it fails or is killed, the folder has no manifest that names a half package, or a wrong one.
func WriteLayout(ctx context.Context, dir string, layout *modules.Layout) (written map[string]bool, _ error) {
	var stale []modules.PackageFolder
	for _, p := range layout.Packages {
		if p.Archive != nil && !holds(filepath.Join(dir, p.Key), p.Archive) {
			stale = append(stale, p)
		}
	}
	manifest, _ := os.ReadFile(filepath.Join(dir, filename.Manifest)) // there is none before the first run
	if layout.Manifest == nil || len(stale) == 0 && bytes.Equal(manifest, layout.Manifest) {
		return nil, nil
	}
	folder, err := safewrite.OpenFolder(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	temporaries := make([]string, len(stale))
	for i, p := range stale {
		temporaries[i] = folder.Temporary()
		// git leaves modes to the umask, and the engines give a file from an archive the mode of its entry.
		opts := unpack.Options{Links: true, ExactModes: p.Call.Target.Package.Commit == ""}
		err := folder.Fill(temporaries[i], func(into *os.Root) error { return unpack.Zip(ctx, p.Archive, into, opts) })
		if err != nil {
			return nil, safewrite.Cause(err)
		}
	}
	if len(stale) > 0 && manifest != nil { // init would take a new package for the one that the old manifest names
		if err := folder.Delete(filename.Manifest); err != nil {
			return nil, err
		}
	}
	written = map[string]bool{}
	for i, p := range stale {
		if err := folder.Place(temporaries[i], p.Key); err != nil {
			return written, err
		}
		written[p.Key] = true
	}
	return written, folder.Put(filename.Manifest, layout.Manifest)
}

// holds reports whether a folder has every file of a package, and no other configuration. Any other file may be there,
// since many modules write into their own folder during plan what apply then needs.
func holds(dir string, archive *zip.Reader) bool {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return false
	}
	entries := map[string]*zip.File{}
	for _, f := range archive.File {
		if !f.Mode().IsDir() {
			entries[f.Name] = f
		}
	}
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch f := entries[name]; {
		case err != nil || entry.IsDir():
			return err
		case f != nil && isUnpacked(files, f):
			delete(entries, name)
		case f != nil || filename.ReadByEngine(path.Base(name)):
			return fs.ErrInvalid
		}
		return nil
	})
	return err == nil && len(entries) == 0
}

// isUnpacked reports whether a file is what unpacking an entry would give.
func isUnpacked(files fs.FS, f *zip.File) bool {
	if target, isLink := unpack.LinkTarget(f); isLink && unpack.LinkStaysInside(f.Name, target) {
		found, err := fs.ReadLink(files, f.Name)
		return err == nil && filepath.ToSlash(found) == target
	}
	info, err := fs.Lstat(files, f.Name)
	if err != nil || !info.Mode().IsRegular() || info.Size() != f.FileInfo().Size() {
		return false
	}
	if f.Mode().IsRegular() && (info.Mode()^f.Mode())&0o100 != 0 && runtime.GOOS != "windows" {
		return false
	}
	found, foundErr := digest(files.Open(f.Name))
	wanted, wantedErr := digest(f.Open())
	return foundErr == nil && wantedErr == nil && found == wanted
}

// digest hashes a file that has just been opened, and closes it.
func digest(file io.ReadCloser, err error) (string, error) {
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return string(sum.Sum(nil)), errors.Join(err, file.Close())
}

// escapingLinks returns the names of a package's links that become plain files, since they may lead out of it.
func escapingLinks(archive *zip.Reader) (names []string) {
	for _, f := range archive.File {
		if target, isLink := unpack.LinkTarget(f); isLink && !unpack.LinkStaysInside(f.Name, target) {
			names = append(names, f.Name)
		}
	}
	return names
}
