package registry

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// withZipOf makes a temporary zip of a package that is a folder, and passes it to use.
func withZipOf(meta *packageMeta, compress bool, use func(*io.SectionReader) error) error {
	file, remove, err := safewrite.ScratchFile()
	if err != nil {
		return web.TempFileError(err)
	}
	defer remove()
	method := zip.Store
	if compress {
		method = zip.Deflate
	}
	if err := zipFolder(zip.NewWriter(file), os.DirFS(meta.path), method); safewrite.IsDiskError(err) {
		return web.TempFileError(err)
	} else if err != nil {
		return meta.unreadable(err)
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return diag.Of(err)
	}
	return use(io.NewSectionReader(file, 0, size))
}

// zipFolder writes a zip that has the same h1 as a folder: it follows links to files, and has no entries for folders.
func zipFolder(archive *zip.Writer, files fs.FS, method uint16) error {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := fs.Stat(files, name)
		if err != nil || !info.Mode().IsRegular() {
			return errors.Join(err, errors.New(path.Base(name)+" is no file"))
		}
		header := &zip.FileHeader{Name: name, Method: method}
		header.SetMode(info.Mode())
		to, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		from, err := files.Open(name)
		if err != nil {
			return err
		}
		defer from.Close()
		_, err = io.Copy(to, from)
		return err
	})
	return errors.Join(err, archive.Close())
}
