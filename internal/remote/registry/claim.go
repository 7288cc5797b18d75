package registry

import (
	"archive/zip"
	"bytes"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
)

const (
	// flatZips records which zips are known to have no entry for a folder, under the same keys as [zips].
	flatZips cache.Bucket = "flat-zips-1"

	tableSize = 16 << 10 // enough for a zip's table of entries, since a provider has few files
)

// isFlat reports whether a zip is sure to have no entry for a folder.
// The h1 that a server lists counts such entries, so only for a flat zip does it equal the h1 of the unpacked package.
// The table of entries is at a zip's end, so the rest need not be downloaded.
func (s *Session) isFlat(ctx context.Context, o *offer) bool {
	key := o.key()
	return key != "" && s.flat.Get(key, func() bool {
		if _, known := s.Cache.Read(flatZips, key); known {
			return true
		}
		tail, err := s.Web.Tail(ctx, o.request, tableSize, o.size)
		if err != nil {
			return false // the caller then downloads the whole zip, and reports any error of that
		}
		table, err := zip.NewReader(bytes.NewReader(tail), int64(len(tail)))
		if err != nil || slices.ContainsFunc(table.File, func(f *zip.File) bool { return f.FileInfo().IsDir() }) {
			return false
		}
		s.Cache.Write(flatZips, key, nil)
		return true
	})
}
