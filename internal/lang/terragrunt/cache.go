package terragrunt

import (
	"bytes"
	"crypto/sha1"
	"encoding/base64"
	"os"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// cacheKey is a source as Terragrunt spells it when it names the folders of its cache.
// A working directory is CACHE/hash(unit's path)/hash(url)/subdir.
type cacheKey struct{ url, query, subdir string }

// cacheHash is the hash that Terragrunt names the folders of its cache by.
func cacheHash(text string) string {
	sum := sha1.Sum([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// readCacheDir returns the folder that holds the cache of the unit in unitDir.
func readCacheDir(c *tgconfig.Config, unitDir string) string {
	if dir, _ := c.Setting("", "download_dir").Text(); dir != "" {
		return workspace.Join(unitDir, dir)
	}
	return path.Join(unitDir, filename.UnitCache)
}

// Cache returns the folder into which an earlier run has put the unit's current source, and the working directory in
// that folder. Both are "" if no run has done so.
func (u *Unit) Cache() (top, workDir string) {
	key, isLocal := cacheKey{url: fileURL(u.Dir)}, true
	if u.Source != nil {
		key, isLocal = u.Source.key, u.Source.Dir != ""
	}
	if key.url == "" {
		return "", ""
	}
	tree := u.file.reader.tree
	for _, folder := range cacheFolders(tree, u.Dir, u.cacheDir) {
		top = path.Join(folder, cacheHash(key.url))
		workDir = path.Join(top, key.subdir)
		noted, err := tree.Read(path.Join(top, filename.SourceNote))
		// A local source is copied again on every run, so the version that was noted for it does not matter.
		if err == nil && (isLocal || string(noted) == cacheHash(key.query)) && tree.IsDir(workDir) {
			return top, workDir
		}
	}
	return "", ""
}

// WorkDir returns the folder where the engine was run, if it has been run.
// Before version 1.0, Terragrunt ran the engine in the unit's own folder if the unit had no source.
func (u *Unit) WorkDir() string {
	switch _, dir := u.Cache(); {
	case dir != "":
		return dir
	case u.Source == nil:
		return u.Dir
	}
	return path.Join(u.Dir, filename.UnitCache)
}

// cacheFolders returns the cache folder that has the unit's hash. If there is none and the cache lies in the unit, it
// returns all the folders, since a link or a container may have given the unit another path, and so another hash.
// TG_DOWNLOAD_DIR, if it is set, replaces cache.
func cacheFolders(tree *workspace.Tree, unit, cache string) []string {
	if chosen := os.Getenv("TG_DOWNLOAD_DIR"); chosen != "" {
		cache = workspace.Join(unit, chosen)
	}
	if cache == "" {
		return nil
	}
	own := cacheHash(tgconfig.Absolute(unit))
	listing, _ := tree.List(cache) // a fresh clone has no cache
	var folders []string
	for _, entry := range listing {
		name := path.Join(cache, entry.Name)
		if entry.Name == own {
			return []string{name}
		}
		if path.Dir(cache) == unit {
			folders = append(folders, name)
		}
	}
	return folders
}

// isLeftOver reports whether an earlier run copied a file of a working directory from the unit, or generated it.
func isLeftOver(tree *workspace.Tree, workDir, name string) bool {
	file := path.Join(workDir, name)
	// The manifest is searched and not decoded, because Go's gob decoder is not made for untrusted input.
	// Each path in the manifest is followed by a zero byte.
	copied, _ := tree.Read(path.Join(path.Dir(file), filename.CopyManifest))
	ending := "/" + path.Base(path.Dir(file)) + "/" + path.Base(file) + "\x00"
	return bytes.Contains(copied, []byte(ending)) || hasSignature(tree, file)
}

// IsCacheCurrent reports whether a cached working directory still shows the module as a new download would. A file of
// an earlier run may have replaced a file of the module, which is harmless only if the next run replaces it too.
func (u *Unit) IsCacheCurrent(workDir string) bool {
	tree := u.file.reader.tree
	own := engineFilesIn(tree, u.Home, u.copyFilter.copies)
	isNotLock := func(name string) bool { return name != filename.Lock }
	for name := range engineFilesIn(tree, workDir, isNotLock) {
		if own[name] == "" && !u.generated.has(name) && isLeftOver(tree, workDir, name) {
			return false
		}
	}
	return true
}
