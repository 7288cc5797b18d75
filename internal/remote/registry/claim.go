package registry

import (
	"archive/zip"
	"bytes"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
)

const (
	// flatZips has the zips that are known to have no entry for a folder, under the same keys as [zips].
	flatZips cache.Shelf = "flat-zips-1"

	tableSize = 16 << 10 // enough for the few files of a provider
)

// isFlat reports whether a zip is sure to have no entry for a folder.
// Only then is the h1 that a server lists, which counts such entries, the one that the unpacked package is held against.
// The table of entries is at a zip's end, so the rest need not be downloaded.
func (s *Session) isFlat(ctx context.Context, o *offer) bool {
	key := o.key()
	return key != "" && s.flat.Get(key, func() bool {
		if _, known := s.Cache.Read(flatZips, key); known {
			return true
		}
		tail, err := s.Web.Tail(ctx, o.request, tableSize, o.size)
		if err != nil {
			return false // the whole download may work, or else says why not
		}
		table, err := zip.NewReader(bytes.NewReader(tail), int64(len(tail)))
		if err != nil || slices.ContainsFunc(table.File, func(f *zip.File) bool { return f.FileInfo().IsDir() }) {
			return false
		}
		s.Cache.Write(flatZips, key, nil)
		return true
	})
}
