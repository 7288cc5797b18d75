package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

const (
	maxBucketSize     = 256 << 20
	maxFileBucketSize = 4 << 30
	blockSize         = 4 << 10 // the least disk space that a file takes
	trimInterval      = 10 * time.Minute
)

// ownFile matches an entry, or the temporary file of a write that was killed.
// Nothing else is deleted, since the user may name a folder that holds other files too.
var ownFile = lazyregexp.New(`^[0-9a-f]{32}(\.\w+\.tmp)?$`)

// trimmed holds the buckets that this process has trimmed lately.
var trimmed recentFolders

// recentFolders is a set that empties itself after trimInterval. A long-lived process therefore trims its buckets
// again, and does not collect the name of every folder that it has used.
type recentFolders struct {
	mu      sync.Mutex
	folders map[string]bool
	since   time.Time
}

// add reports whether the folder is new to the set.
func (r *recentFolders) add(folder string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.folders == nil || time.Since(r.since) >= trimInterval {
		r.folders, r.since = map[string]bool{}, time.Now()
	}
	isNew := !r.folders[folder]
	r.folders[folder] = true
	return isNew
}

// trimIfDue trims a bucket unless that was done lately. Trimming lists the whole bucket, too slow for every write.
func trimIfDue(folder string, room int64) {
	if trimmed.add(folder) {
		trim(folder, room)
	}
}

// trim deletes the entries that were written longest ago, so that the rest fit in room bytes.
func trim(folder string, room int64) {
	entries, _ := os.ReadDir(folder) // an unreadable folder is left as it is, since it cannot be written either
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && ownFile.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		room -= max(file.Size(), blockSize)
		if room < 0 {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}
