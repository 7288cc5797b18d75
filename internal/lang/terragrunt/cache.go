package terragrunt

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"os"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Terragrunt names the folders of its cache after the unit and the source, and notes the source's query beside the download.
func cacheKey(text string) string {
	sum := sha1.Sum([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// Cache returns where an earlier run has put the unit's current source, and the working directory in that.
// Both are "" if there is none.
func (u *Unit) Cache() (top, workDir string) {
	s := cmp.Or(u.Source, &Source{url: "file://" + absolute(u.Dir)})
	if s.url == "" {
		return "", ""
	}
	for _, folder := range u.cacheFolders() {
		top = path.Join(folder, cacheKey(s.url))
		noted, err := u.reader.tree.Read(path.Join(top, ".terragrunt-source-version"))
		isLocal := s.Dir != "" || u.Source == nil // which is copied again on every run
		if workDir = path.Join(top, s.subdir); err == nil && (isLocal || string(noted) == cacheKey(s.query)) && u.reader.tree.IsDir(workDir) {
			return top, workDir
		}
	}
	return "", ""
}

// WorkDir returns where the engine has been run, if it has. Before 1.0, Terragrunt ran it in a unit that has no source.
func (u *Unit) WorkDir() string {
	switch _, dir := u.Cache(); {
	case dir != "":
		return dir
	case u.Source == nil:
		return u.Dir
	}
	return path.Join(u.Dir, filename.UnitCache)
}

// cacheFolders returns those that are this unit's. In its own cache all are, though a link or a container gave it another path.
func (u *Unit) cacheFolders() []string {
	dir := u.cacheDir
	if chosen := os.Getenv("TG_DOWNLOAD_DIR"); chosen != "" {
		dir = workspace.Join(u.Dir, chosen)
	}
	if dir == "" {
		return nil
	}
	own := cacheKey(absolute(u.Dir))
	listing, _ := u.reader.tree.List(dir) // a fresh clone has none
	var folders []string
	for _, entry := range listing {
		if name := path.Join(dir, entry.Name); entry.Name == own {
			return []string{name}
		} else if path.Dir(dir) == u.Dir {
			folders = append(folders, name)
		}
	}
	return folders
}

// isLeftOver reports whether an earlier run copied a file from the unit, or generated it.
func (u *Unit) isLeftOver(workDir, name string) bool {
	file := path.Join(workDir, name)
	// The list is in Go's gob encoding, which is not made for input that nobody vouches for. Each path in it ends with a zero.
	copied, _ := u.reader.tree.Read(path.Join(path.Dir(file), ".terragrunt-module-manifest"))
	ending := "/" + path.Base(path.Dir(file)) + "/" + path.Base(file) + "\x00"
	return bytes.Contains(copied, []byte(ending)) || u.isSigned(file)
}

// IsCurrent reports whether a working directory still shows the module as a new download would.
// An earlier run's file may have replaced one of the module's, which does no harm only if this run replaces it too.
func (u *Unit) IsCurrent(workDir string) bool {
	own := u.filesIn(u.Home, u.copying.takes)
	for name := range u.filesIn(workDir, func(name string) bool { return name != lockfile.Name }) {
		drafted := slices.ContainsFunc(u.drafts, func(d *draft) bool { return d.name == name })
		if own[name] == "" && !drafted && u.isLeftOver(workDir, name) {
			return false
		}
	}
	return true
}
