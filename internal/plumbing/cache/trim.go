package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

const (
	maxShelfSize = 256 << 20
	blockSize    = 4 << 10 // the least that a file takes
)

var (
	trimmed sync.Map // the folders that this run has seen to

	// The user may name a folder that holds other things too. The ending is that of a write that was killed.
	ownFile = regexp.MustCompile(`^[0-9a-f]{32}(\.\w+\.tmp)?$`)
)

// trimOnce makes room on a shelf before a run's first write to it.
func trimOnce(folder string) {
	if _, done := trimmed.LoadOrStore(folder, true); !done {
		trim(folder, maxShelfSize)
	}
}

// trim deletes the entries that were written longest ago.
func trim(folder string, room int64) {
	entries, _ := os.ReadDir(folder) // what cannot be trimmed cannot be written either
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && ownFile.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if room -= max(file.Size(), blockSize); room < 0 {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}
