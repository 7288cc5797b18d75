// Package cache keeps results that are costly to compute on the disk, for later runs.
//
// The cache is optional: an entry that is missing, damaged or cannot be written only costs time.
// Entries are replaced whole, so runs can share a folder with no locks.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
)

// Dir is a cache's folder. The empty Dir keeps nothing.
type Dir string

// Default returns lockaudit's folder in the user's cache folder, or the empty Dir if the user has no cache folder.
func Default() Dir {
	base := os.Getenv("XDG_CACHE_HOME") // os.UserCacheDir ignores this variable on macOS and Windows
	if !filepath.IsAbs(base) {
		var err error
		base, err = os.UserCacheDir()
		if err != nil {
			return ""
		}
	}
	return Dir(filepath.Join(base, "lockaudit"))
}

// Bucket names the subfolder for one kind of entry. When the format of those entries changes, the shelf needs a new
// name.
type Bucket string

func (d Dir) file(shelf Bucket, key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(string(d), string(shelf), hex.EncodeToString(sum[:16]))
}

// checksumLine returns the checksum that an entry starts with. It covers the key too, so that an entry is invalid under another
// key.
func checksumLine(key string, content []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(key + "\x00"))
	hash.Write(content)
	return append(hex.AppendEncode(nil, hash.Sum(nil)), '\n')
}

const (
	checksumLineSize = 2*sha256.Size + 1
	maxEntrySize     = 256 << 20
)

// Read returns an entry if it exists and is undamaged.
func (d Dir) Read(shelf Bucket, key string) ([]byte, bool) {
	if d == "" {
		return nil, false
	}
	name := d.file(shelf, key)
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxEntrySize {
		return nil, false
	}
	stored, err := os.ReadFile(name)
	if err != nil || len(stored) < checksumLineSize || !bytes.Equal(stored[:checksumLineSize], checksumLine(key, stored[checksumLineSize:])) {
		return nil, false
	}
	return stored[checksumLineSize:], true
}

// Write stores an entry, if it can.
func (d Dir) Write(shelf Bucket, key string, content []byte) {
	if name := d.file(shelf, key); d != "" && os.MkdirAll(filepath.Dir(name), 0o755) == nil {
		trimIfDue(filepath.Dir(name))
		_ = safewrite.WriteUnsynced(name, checksumLine(key, content), content)
	}
}

// Get is [Dir.Read] for an entry that was stored by [Put].
func Get[T any](d Dir, shelf Bucket, key string) (value T, ok bool) {
	content, ok := d.Read(shelf, key)
	ok = ok && json.Unmarshal(content, &value) == nil
	return value, ok
}

// Put stores a value as JSON.
func Put[T any](d Dir, shelf Bucket, key string, value T) {
	if content, err := json.Marshal(value); err == nil {
		d.Write(shelf, key, content)
	}
}
