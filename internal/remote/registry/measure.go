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

	// zips caches the hashes of each zip that was measured. The key is itself a hash of the zip, so an entry is true
	// whichever server offers the zip, and a republished version cannot be mistaken for the old one.
	zips cache.Bucket = "zips-1"
)

// key returns a hash that identifies the package before it is downloaded, or "".
func (o *offer) key() string {
	if o.ZH == "" && o.Mirrored && len(o.Claimed) == 1 {
		return string(o.Claimed[0]) + " at " + o.request.URL.Host // two zips can hold the same files
	}
	return string(o.ZH)
}

// remembered returns the offered package, with the hashes of an earlier download if the cache has them.
func (s *Session) remembered(o *offer) release.Package {
	if key := o.key(); key != "" {
		if p, ok := cache.Get[release.Package](s.Cache, zips, key); ok {
			p.Mirrored = o.Mirrored
			return p
		}
	}
	return o.Package
}

// measure hashes a package, once in a run.
func (s *Session) measure(ctx context.Context, o *offer) (release.Package, error) {
	name := o.key()
	switch {
	case o.path != "":
		name = o.path
	case name == "":
		name = o.request.URL.String()
	}
	p, err := s.measured.Get(name, func() (release.Package, error) {
		if o.path != "" {
			return measureOnDisk(o)
		}
		if p := s.remembered(o); p.H1 != "" {
			return p, nil
		}
		return s.download(ctx, o)
	})
	p.Mirrored = o.Mirrored
	return p, err
}

func (s *Session) download(ctx context.Context, o *offer) (p release.Package, err error) {
	host, what := o.request.URL.Host, o.request.What
	err = s.Web.Download(ctx, o.request, maxZipSize, func(content *io.SectionReader) error {
		p, err = measureZip(content)
		switch {
		case o.ZH != "" && p.ZH != o.ZH,
			err == nil && o.ZH == "" && len(o.Claimed) > 0 && !slices.Contains(o.Claimed, p.PackedH1):
			return distrust("%s sent a package of %s that does not match its published checksum", host, what)
		case err != nil:
			return diag.Unanswered.Errorf(web.TellOwner, "%s sent a package of %s that cannot be unpacked: %v",
				host, what, err)
		}
		return nil
	})
	if err == nil && o.key() != "" {
		cache.Put(s.Cache, zips, o.key(), p)
	}
	return p, err
}

func measureOnDisk(o *offer) (p release.Package, err error) {
	if o.Unpacked {
		p.H1, err = hashFolder(o.path)
		p.PackedH1, p.Unpacked = p.H1, true
	} else {
		p, err = measureFile(o.path)
	}
	if err != nil {
		return p, diag.Unanswered.Errorf("put a whole package there", "%s cannot be read: %v", o.path, err)
	}
	return p, nil
}

func hashFolder(dir string) (lockfile.Hash, error) { return lockfile.HashDir(os.DirFS(dir), ".") }

func measureFile(name string) (release.Package, error) {
	f, err := os.Open(name)
	if err != nil {
		return release.Package{}, err
	}
	defer func() { _ = f.Close() }() // the file was only read
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return release.Package{}, err
	}
	return measureZip(io.NewSectionReader(f, 0, size))
}

// measureZip hashes a zip. It returns the zh even with the error for content that cannot be unpacked.
func measureZip(content *io.SectionReader) (p release.Package, err error) {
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
