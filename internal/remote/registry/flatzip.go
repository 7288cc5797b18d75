package registry

import (
	"archive/zip"
	"bytes"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
)

const (
	// flatZipsBucket records which zips are known to have no entry for a folder, under the same keys as [zipsBucket].
	flatZipsBucket cache.Bucket = "flat-zips-1"

	zipDirectorySize = 16 << 10 // enough for a zip's table of entries, since a provider has few files
)

// isFlat reports whether a zip is sure to have no entry for a folder, and to be one that init installs.
// The h1 that a server lists counts such entries, so only for a flat zip does it equal the h1 of the unpacked package.
// The table of entries is at a zip's end, so the rest need not be downloaded.
func (s *Session) isFlat(ctx context.Context, meta *packageMeta) bool {
	key := meta.cacheKey()
	return key != "" && s.flat.Get(key, func() bool {
		if _, known := s.Cache.Read(flatZipsBucket, key); known {
			return true
		}
		tail, err := s.Web.Tail(ctx, meta.request, zipDirectorySize, meta.size)
		if err != nil {
			return false // the caller then downloads the whole zip, and reports any error of that
		}
		table, err := zip.NewReader(bytes.NewReader(tail), int64(len(tail)))
		isFolder := func(f *zip.File) bool { return f.FileInfo().IsDir() }
		if err != nil || slices.ContainsFunc(table.File, isFolder) || checkInstallable(table, meta.of) != nil {
			return false
		}
		s.Cache.Write(flatZipsBucket, key, nil)
		return true
	})
}
