package terragrunt

import (
	"bytes"
	"crypto/sha1"
	"encoding/base64"
	"os"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/address"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// cacheKey is a source as Terragrunt's cache spells it. A working directory is CACHE/hash(unit's
// path)/hash(url)/subdir.
type cacheKey struct{ url, query, subdir string }

func hash(text string) string {
	sum := sha1.Sum([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

func readCacheDir(c *tgconfig.Config, unit string) string {
	if dir, _ := c.Strongest("", "download_dir").Text(); dir != "" {
		return workspace.Join(unit, dir)
	}
	return path.Join(unit, filename.UnitCache)
}

// Cache returns the folder into which an earlier run has put the unit's current source, and the working directory in
// that folder. Both are "" if no run has done so.
func (u *Unit) Cache() (top, workDir string) {
	key, isLocal := cacheKey{url: address.FileURL(u.Dir)}, true
	if u.Source != nil {
		key, isLocal = u.Source.key, u.Source.Dir != ""
	}
	if key.url == "" {
		return "", ""
	}
	tree := u.reader.tree
	for _, folder := range cacheFolders(tree, u.Dir, u.cacheDir) {
		top = path.Join(folder, hash(key.url))
		noted, err := tree.Read(path.Join(top, filename.SourceNote))
		// A local source is copied again on every run, so the version that was noted for it does not matter.
		workDir = path.Join(top, key.subdir)
		if err == nil && (isLocal || string(noted) == hash(key.query)) && tree.IsDir(workDir) {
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

// cacheFolders returns the folders of a cache that belong to a unit. If the cache lies in the unit, any of its folders
// may, because a link or a container may have given the unit another path, and so another hash.
func cacheFolders(tree *workspace.Tree, unit, cache string) []string {
	if chosen := os.Getenv("TG_DOWNLOAD_DIR"); chosen != "" {
		cache = workspace.Join(unit, chosen)
	}
	if cache == "" {
		return nil
	}
	own := hash(repo.Absolute(unit))
	listing, _ := tree.List(cache) // a fresh clone has no cache
	var folders []string
	for _, entry := range listing {
		if name := path.Join(cache, entry.Name); entry.Name == own {
			return []string{name}
		} else if path.Dir(cache) == unit {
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

// IsCurrent reports whether a working directory still shows the module as a new download would.
// A file of an earlier run may have replaced a file of the module, which is harmless only if the next run replaces it
// too.
func (u *Unit) IsCurrent(workDir string) bool {
	tree := u.reader.tree
	own := filesIn(tree, u.Home, u.copying.takes)
	for name := range filesIn(tree, workDir, func(name string) bool { return name != filename.Lock }) {
		if own[name] == "" && !u.hasDraft(name) && isLeftOver(tree, workDir, name) {
			return false
		}
	}
	return true
}
