package registry

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/plumbing/unpack"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Fetched is a package that has been checked against its source, and waits under a hidden name in a mirror's folder.
type Fetched struct {
	release.Package
	Size int64 // of its files

	id        Package
	into      *TargetWriter
	temporary string
}

// Place gives the package its name in the mirror, in place of any that is there.
func (f *Fetched) Place() error {
	return f.into.writeError(f.into.files.Place(f.temporary, f.into.nameOf(f.id)))
}

// Discard removes the package, unless it has been placed.
func (f *Fetched) Discard() { f.into.files.Discard(f.temporary) }

// Fetch copies the package for a platform into a mirror's folder, and adds its hashes to the release. The platform must
// have been looked up, and have a package. No part of a zip is unpacked before its signed checksum is seen to match.
func (q *ReleaseLookup) Fetch(ctx context.Context, on platform.Platform, into *TargetWriter) (*Fetched, error) {
	s, meta := q.catalog.client.Session, q.metas[on]
	f := &Fetched{id: Package{q.version, on}, into: into, temporary: into.files.Temporary()}
	use := func(content *io.SectionReader) (err error) {
		keepAndHash := func(key string, archive *zip.Reader) (unpacked, packed lockfile.Hash, _ error) {
			if !into.Packed {
				return f.unpack(ctx, archive)
			}
			if err := f.copyZip(content); err != nil {
				return "", "", err
			}
			return s.hashEntries(key, archive)
		}
		f.Package, err = s.verifyZip(meta, content, keepAndHash)
		return err
	}
	var err error
	if meta.Unpacked {
		err = withZipOf(meta, into.Packed, use)
	} else {
		err = s.withZip(ctx, meta, use)
	}
	if err != nil {
		f.Discard()
		return nil, err
	}
	atSource := f.Package
	if meta.Unpacked {
		atSource.ZH, atSource.Unpacked = "", true
	}
	_, _ = s.hashed.Get(meta.memoKey(), func() (release.Package, error) { return atSource, nil }) // for later look-ups
	return f, q.HashPackages(ctx, on)
}

// unpack writes a zip's files, and returns its two forms of h1. It hashes the files on the disk, since inflating them a
// second time would take several times as long.
func (f *Fetched) unpack(ctx context.Context, archive *zip.Reader) (unpacked, packed lockfile.Hash, err error) {
	for _, entry := range archive.File {
		f.Size += entry.FileInfo().Size()
	}
	err = f.into.files.Fill(f.temporary, func(dir *os.Root) error {
		if err := unpack.Zip(ctx, archive, dir, unpack.Options{}); err != nil {
			return err
		}
		if err := makeProgramExecutable(dir, f.id.Provider); err != nil {
			return err
		}
		unpacked, err = lockfile.HashDir(dir.FS(), ".")
		return err
	})
	if safewrite.IsDiskError(err) {
		return "", "", f.into.writeError(err)
	}
	isUnlikeItsFile := func(entry *zip.File) bool { return entry.Mode().IsDir() || !fs.ValidPath(entry.Name) }
	if err != nil || !slices.ContainsFunc(archive.File, isUnlikeItsFile) {
		return unpacked, unpacked, err
	}
	_, packed, err = lockfile.HashZip(archive)
	return unpacked, packed, err
}

// makeProgramExecutable is for a zip that was made on Windows, and so has no modes.
func makeProgramExecutable(dir *os.Root, provider lockfile.Address) error {
	name, info, err := findProgram(dir.FS(), provider)
	if err != nil {
		return err
	}
	readable := info.Mode().Perm() & 0o444
	return dir.Chmod(name, info.Mode().Perm()|readable>>2)
}

func (f *Fetched) copyZip(content *io.SectionReader) error {
	file, err := f.into.files.Create(f.temporary)
	if err == nil {
		_, err = io.Copy(file, io.NewSectionReader(content, 0, content.Size()))
		err = errors.Join(err, file.Close())
	}
	return f.into.writeError(err)
}
