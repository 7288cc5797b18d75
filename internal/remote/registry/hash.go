package registry

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

const (
	maxZipSize      = 4 << 30
	maxUnpackedSize = 16 << 30

	// zipsBucket caches the hashes of each zip that was downloaded. The key is itself a hash of the zip, so an entry is
	// true whichever server offers the zip, and a republished version cannot be mistaken for the old one.
	zipsBucket cache.Bucket = "zips-1"
)

// cacheKey returns a hash that identifies the package before it is downloaded, or "".
func (meta *packageMeta) cacheKey() string {
	if meta.ZH == "" && meta.Mirrored && len(meta.Claimed) == 1 {
		return string(meta.Claimed[0]) + " at " + meta.request.URL.Host // two zips can hold the same files
	}
	return string(meta.ZH)
}

// withCachedHashes returns the package that meta describes, with the hashes of an earlier download if they are cached.
func (s *Session) withCachedHashes(meta *packageMeta) release.Package {
	if key := meta.cacheKey(); key != "" {
		if p, ok := cache.Get[release.Package](s.Cache, zipsBucket, key); ok {
			p.Mirrored = meta.Mirrored
			return p
		}
	}
	return meta.Package
}

// hashPackage returns a package's computed hashes: from the disk, the cache or a download, once in a run.
func (s *Session) hashPackage(ctx context.Context, meta *packageMeta) (release.Package, error) {
	name := meta.cacheKey()
	switch {
	case meta.path != "":
		name = meta.path
	case name == "":
		name = meta.request.URL.String()
	}
	p, err := s.hashed.Get(name, func() (release.Package, error) {
		if meta.path != "" {
			return hashLocalPackage(meta)
		}
		if p := s.withCachedHashes(meta); p.H1 != "" {
			return p, nil
		}
		return s.downloadAndHash(ctx, meta)
	})
	p.Mirrored = meta.Mirrored
	return p, err
}

// downloadAndHash hashes a zip from a server, checks it against its published checksum, and caches the hashes.
func (s *Session) downloadAndHash(ctx context.Context, meta *packageMeta) (p release.Package, err error) {
	host, what := meta.request.URL.Host, meta.request.What
	err = s.Web.Download(ctx, meta.request, maxZipSize, func(content *io.SectionReader) error {
		p, err = hashZip(content)
		wrongZH := meta.ZH != "" && p.ZH != meta.ZH
		wrongH1 := err == nil && meta.ZH == "" && len(meta.Claimed) > 0 && !slices.Contains(meta.Claimed, p.PackedH1)
		switch {
		case wrongZH || wrongH1:
			return untrustedError("%s sent a package of %s that does not match its published checksum", host, what)
		case err != nil:
			return diag.Unanswered.Errorf(web.HintTellOwner,
				"%s sent a package of %s that cannot be unpacked: %v", host, what, err)
		}
		return nil
	})
	if err == nil && meta.cacheKey() != "" {
		cache.Put(s.Cache, zipsBucket, meta.cacheKey(), p)
	}
	return p, err
}

// hashLocalPackage hashes a folder or a zip in a filesystem mirror.
func hashLocalPackage(meta *packageMeta) (p release.Package, err error) {
	if meta.Unpacked {
		p.H1, err = hashFolder(meta.path)
		p.PackedH1, p.Unpacked = p.H1, true
	} else {
		p, err = hashZipFile(meta.path)
	}
	if err != nil {
		return p, diag.Unanswered.Errorf("put a whole package there", "%s cannot be read: %v", meta.path, err)
	}
	return p, nil
}

func hashFolder(dir string) (lockfile.Hash, error) { return lockfile.HashDir(os.DirFS(dir), ".") }

func hashZipFile(name string) (release.Package, error) {
	f, err := os.Open(name)
	if err != nil {
		return release.Package{}, err
	}
	defer func() { _ = f.Close() }() // the file was only read
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return release.Package{}, err
	}
	return hashZip(io.NewSectionReader(f, 0, size))
}

// hashZip hashes a zip. It returns the zh even with the error for content that cannot be unpacked.
func hashZip(content *io.SectionReader) (p release.Package, err error) {
	hash := sha256.New()
	if _, err := io.Copy(hash, content); err != nil {
		return p, err
	}
	p.ZH = lockfile.Hash(fmt.Sprintf("zh:%x", hash.Sum(nil)))
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return p, err
	}
	var size uint64
	for _, f := range archive.File { // the declared sizes are a safe bound, since archive/zip reads no more than them
		size += min(f.UncompressedSize64, maxUnpackedSize+1)
		if size > maxUnpackedSize {
			return p, fmt.Errorf("it holds more than the limit of %d GiB", maxUnpackedSize>>30)
		}
	}
	p.H1, p.PackedH1, err = lockfile.HashZip(archive)
	return p, err
}
