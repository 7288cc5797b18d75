package download

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/mikelolasagasti/xz"
)

// An xz header can ask for a dictionary of up to 4 GiB. The strongest preset of xz needs only half of this limit.
const maxDictionarySize = 128 << 20

// unpacker adds the entries of an archive to c.
type unpacker func(c *content, archive *io.SectionReader) error

// unpackers has the unpacker for each archive format.
// Links and other special entries become plain files, as they do when Terraform or OpenTofu unpacks an archive.
var unpackers = map[string]unpacker{
	"zip":     unzip,
	"tar":     untar(func(r io.Reader) (io.Reader, error) { return r, nil }),
	"tar.gz":  untar(gunzip),
	"tgz":     untar(gunzip),
	"tar.bz2": untar(bunzip),
	"tbz2":    untar(bunzip),
	"tar.xz":  untar(unxz),
	"txz":     untar(unxz),
}

// unpackByContent tells an archive's format by its first bytes. As in OpenTofu, it may be a zip or a compressed tar.
func unpackByContent(c *content, archive *io.SectionReader) error {
	start := make([]byte, 8)
	_, _ = archive.ReadAt(start, 0) // a shorter file is no archive of any format
	for magic, format := range map[string]string{"\x1f\x8b": "tar.gz", "BZh": "tar.bz2", "\xfd7zXZ\x00": "tar.xz"} {
		if bytes.HasPrefix(start, []byte(magic)) {
			return unpackers[format](c, archive)
		}
	}
	return unzip(c, archive)
}

func gunzip(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
func bunzip(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
func unxz(r io.Reader) (io.Reader, error)   { return xz.NewReader(r, maxDictionarySize) }

// errEmpty is for an archive that init refuses for having no file.
var errEmpty = errors.New("it is empty")

// archivedMode is what an entry of a downloaded archive keeps of its mode.
const archivedMode = fs.ModeDir | fs.ModePerm

func unzip(c *content, archive *io.SectionReader) error {
	r, err := zip.NewReader(archive, archive.Size())
	if err != nil {
		return err
	}
	if len(r.File) == 0 {
		return errEmpty
	}
	return c.addZip(r, archivedMode)
}

// addZip adds the entries of a zip, each with some bits of its mode.
func (c *content) addZip(archive *zip.Reader, modeBits fs.FileMode) error {
	for _, f := range archive.File {
		data, err := f.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(c.add(f.Name, f.Mode()&modeBits, f.FileInfo().Size(), data), data.Close()); err != nil {
			return err
		}
	}
	return nil
}

// untar returns the unpacker for a tar that is compressed in a certain way.
func untar(decompress func(io.Reader) (io.Reader, error)) unpacker {
	return func(c *content, archive *io.SectionReader) error {
		plain, err := decompress(bufio.NewReader(archive))
		if err != nil {
			return err
		}
		err = eachInTar(plain, func(header *tar.Header, data io.Reader) error {
			return c.add(header.Name, header.FileInfo().Mode()&archivedMode, header.Size, data)
		})
		if err == nil && !slices.ContainsFunc(c.entries, func(e entry) bool { return !e.Mode.IsDir() }) {
			return errEmpty
		}
		return err
	}
}

// eachInTar calls add for each entry of a tar, until that fails.
func eachInTar(archive io.Reader, add func(*tar.Header, io.Reader) error) error {
	// This limit also bounds the tar headers, which content.add does not count.
	for r := tar.NewReader(io.LimitReader(archive, 2*maxUnpackedSize)); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag != tar.TypeXGlobalHeader {
			err = add(header, r)
		}
		if err != nil {
			return err
		}
	}
}
