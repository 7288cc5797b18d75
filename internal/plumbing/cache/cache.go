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
	"io"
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

// Bucket names the subfolder for one kind of entry. It needs a new name when the format of those entries changes.
type Bucket string

// file returns the path of an entry.
func (d Dir) file(bucket Bucket, key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(string(d), string(bucket), hex.EncodeToString(sum[:16]))
}

// checksumLine returns the first line of an entry's file. It covers the key, so the entry is invalid under another.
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
func (d Dir) Read(bucket Bucket, key string) ([]byte, bool) {
	if d == "" {
		return nil, false
	}
	name := d.file(bucket, key)
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxEntrySize {
		return nil, false
	}
	stored, err := os.ReadFile(name)
	if err != nil || len(stored) < checksumLineSize {
		return nil, false
	}
	checksum, content := stored[:checksumLineSize], stored[checksumLineSize:]
	if !bytes.Equal(checksum, checksumLine(key, content)) {
		return nil, false
	}
	return content, true
}

// Write stores an entry, if it can.
func (d Dir) Write(bucket Bucket, key string, content []byte) {
	checksum := bytes.NewReader(checksumLine(key, content))
	d.store(bucket, key, maxBucketSize, io.MultiReader(checksum, bytes.NewReader(content)))
}

// WriteFile stores an entry that is too large for memory, if it can. Its content must be able to show its own damage.
func (d Dir) WriteFile(bucket Bucket, key string, content io.Reader) {
	d.store(bucket, key, maxFileBucketSize, content)
}

// OpenFile opens an entry that was stored by [Dir.WriteFile]. The caller must close it.
func (d Dir) OpenFile(bucket Bucket, key string) (*os.File, bool) {
	name := d.file(bucket, key)
	if info, err := os.Stat(name); d == "" || err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	f, err := os.Open(name)
	return f, err == nil
}

// store writes an entry's file. room is the size that its bucket is trimmed to.
func (d Dir) store(bucket Bucket, key string, room int64, content io.Reader) {
	if name := d.file(bucket, key); d != "" && os.MkdirAll(filepath.Dir(name), 0o755) == nil {
		trimIfDue(filepath.Dir(name), room)
		_ = safewrite.WriteUnsynced(name, content)
	}
}

// Get is [Dir.Read] for an entry that was stored by [Put].
func Get[T any](d Dir, bucket Bucket, key string) (value T, ok bool) {
	content, ok := d.Read(bucket, key)
	ok = ok && json.Unmarshal(content, &value) == nil
	return value, ok
}

// Put stores a value as JSON.
func Put[T any](d Dir, bucket Bucket, key string, value T) {
	if content, err := json.Marshal(value); err == nil {
		d.Write(bucket, key, content)
	}
}
