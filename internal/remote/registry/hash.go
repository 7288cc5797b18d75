package registry

import (
	"archive/zip"
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/plumbing/unpack"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

const (
	maxZipSize      = 4 << 30
	maxUnpackedSize = 16 << 30

	// zipsBucket caches the hashes of each downloaded zip that init would install. The key holds a hash of the zip, so
	// an entry is true whichever server offers the zip, and a republished version is not taken for the old one.
	zipsBucket cache.Bucket = "zips-1"
)

// zipKey returns the key in [zipsBucket] for a hash of a provider's zip. It holds the provider's type, since init wants
// a program of that name.
func zipKey(provider lockfile.Address, hash lockfile.Hash) string {
	return provider.Type + " " + string(hash)
}

// cacheKey returns a key that identifies the package before it is downloaded, or "".
func (meta *packageMeta) cacheKey() string {
	switch {
	case meta.ZH != "":
		return zipKey(meta.of.Provider, meta.ZH)
	case meta.Mirrored && len(meta.Claimed) == 1: // two zips can hold the same files
		return zipKey(meta.of.Provider, meta.Claimed[0]) + " at " + meta.request.URL.Host
	}
	return ""
}

// withCachedHashes returns the package that meta describes, with the hashes of an earlier download if they are cached.
func (s *Session) withCachedHashes(meta *packageMeta) release.Package {
	key := meta.cacheKey()
	if key == "" {
		return meta.Package
	}
	p := *cmp.Or(s.zips.Get(key, func() *release.Package {
		cached, _ := cache.Get[*release.Package](s.Cache, zipsBucket, key)
		return cached
	}), &meta.Package)
	p.Route = meta.Route
	return p
}

// memoKey returns the key under which a run remembers the package's hashes.
func (meta *packageMeta) memoKey() string {
	if key := cmp.Or(meta.path, meta.cacheKey()); key != "" {
		return key
	}
	return meta.request.URL.String()
}

// hashPackage returns a package's computed hashes: from the disk, the cache or a download, once in a run.
func (s *Session) hashPackage(ctx context.Context, meta *packageMeta) (release.Package, error) {
	p, err := s.hashed.Get(meta.memoKey(), func() (p release.Package, err error) {
		if meta.Unpacked {
			return hashUnpacked(meta.path, meta.of)
		}
		if p := s.withCachedHashes(meta); p.H1 != "" {
			return p, nil
		}
		err = s.withZip(ctx, meta, func(content *io.SectionReader) error {
			p, err = s.verifyZip(meta, content, s.hashEntries)
			return err
		})
		return p, err
	})
	p.Route = meta.Route
	return p, err
}

// withZip downloads a package's zip, or opens it on this machine, and passes it to use.
func (s *Session) withZip(ctx context.Context, meta *packageMeta, use func(*io.SectionReader) error) error {
	if meta.path == "" {
		err := s.Web.Download(ctx, meta.request, maxZipSize, use)
		return blameDeletion(err, meta.source, meta.of.Version, "package for "+string(meta.of.Platform))
	}
	f, err := os.Open(meta.path)
	if err != nil {
		return meta.unreadable(err)
	}
	defer func() { _ = f.Close() }() // the file was only read
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return meta.unreadable(err)
	}
	return use(io.NewSectionReader(f, 0, size))
}

// unreadable returns the error for a package that cannot be unpacked or hashed. It leaves a diagnostic as it is.
func (meta *packageMeta) unreadable(cause error) error {
	switch {
	case errors.As(cause, new(*diag.Diagnostic)):
		return cause
	case meta.path != "":
		return diag.Unanswered.Errorf("put a whole package there", "%s cannot be read: %v", meta.path, cause)
	}
	return diag.Unanswered.Errorf(web.HintTellOwner,
		"%s sent a package of %s that cannot be unpacked: %v", meta.request.URL.Host, meta.request.What, cause)
}

// entryHasher returns the two forms of the h1 of a zip with some [zipKey], as [lockfile.HashZip] does.
type entryHasher func(key string, archive *zip.Reader) (unpacked, packed lockfile.Hash, err error)

// hashEntries is the [entryHasher] that only reads, and does not even that if the cache knows the zip.
func (s *Session) hashEntries(key string, archive *zip.Reader) (unpacked, packed lockfile.Hash, err error) {
	if p, cached := cache.Get[release.Package](s.Cache, zipsBucket, key); cached {
		return p.H1, p.PackedH1, nil
	}
	return lockfile.HashZip(archive)
}

// verifyZip checks a zip against its published checksum, and returns its hashes, which it caches.
// hash gets no zip whose zh is wrong, that is beyond the limits, or that init would not install.
func (s *Session) verifyZip(meta *packageMeta, content *io.SectionReader, hash entryHasher) (release.Package, error) {
	mismatch := func() error {
		return untrustedError("%s sent a package of %s that does not match its published checksum",
			meta.request.URL.Host, meta.request.What)
	}
	var p release.Package
	sum := sha256.New()
	if _, err := io.Copy(sum, content); err != nil {
		return p, meta.unreadable(err)
	}
	p.ZH = lockfile.Hash(fmt.Sprintf("zh:%x", sum.Sum(nil)))
	if meta.ZH != "" && p.ZH != meta.ZH {
		return p, mismatch()
	}
	archive, err := openZip(content)
	if err == nil {
		err = checkInstallable(archive, meta.of)
	}
	key := zipKey(meta.of.Provider, p.ZH)
	if err == nil {
		p.H1, p.PackedH1, err = hash(key, archive)
	}
	switch {
	case err != nil:
		return p, meta.unreadable(err)
	case meta.ZH == "" && len(meta.Claimed) > 0 && !slices.Contains(meta.Claimed, p.PackedH1):
		return p, mismatch()
	}
	for _, key := range text.Distinct([]string{key, cmp.Or(meta.cacheKey(), key)}) {
		cache.Put(s.Cache, zipsBucket, key, p)
	}
	return p, nil
}

// openZip reads a zip's table of entries, and fails if those are beyond the limits.
func openZip(content *io.SectionReader) (*zip.Reader, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, err
	}
	archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { // inflating is half of a package's cost
		return flate.NewReader(bufio.NewReaderSize(r, 64<<10))
	})
	var size uint64
	weight := 0
	for _, f := range archive.File { // the declared sizes are a safe bound, since archive/zip reads no more than them
		size += min(f.UncompressedSize64, maxUnpackedSize+1)
		weight += unpack.Weight(f.Name)
		if size > maxUnpackedSize || weight > unpack.MaxEntries {
			const format = "it holds more than the limit of %d GiB or %d files"
			return nil, fmt.Errorf(format, maxUnpackedSize>>30, unpack.MaxEntries)
		}
	}
	return archive, nil
}

// hashUnpacked hashes a package that is a folder. It fails for one that init would not install.
func hashUnpacked(dir string, p Package) (release.Package, error) {
	files := os.DirFS(dir)
	h1, err := lockfile.HashDir(files, ".")
	if err != nil {
		return release.Package{}, (&packageMeta{path: dir}).unreadable(err)
	}
	if _, _, err := findProgram(files, p.Provider); err != nil {
		return release.Package{}, noProgramError(p)
	}
	return release.Package{H1: h1, PackedH1: h1, Unpacked: true}, nil
}
