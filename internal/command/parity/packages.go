package parity

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/scratch"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// pluginCache returns the folder of the worker's own plugin cache. Concurrent inits cannot share a cache, and parity
// must not write to the user's.
func (w worker) pluginCache() string { return filepath.Join(w.scratch, "packages") }

// lockEntries returns the entries of a root's lock file, or nil if it has no valid one.
func lockEntries(r *facts.Root) []lockfile.Entry {
	if !r.Lock.Valid() {
		return nil
	}
	return r.Lock.File.Entries
}

// pruneCache deletes the cached packages that a root does not lock, since all of a repository's versions can take many
// gigabytes. It reports whether any package is left.
func (w worker) pruneCache(r *facts.Root) (kept bool) {
	cached, _ := fs.Glob(os.DirFS(w.pluginCache()), "*/*/*/*") // the pattern is valid
	for _, dir := range cached {
		if slices.ContainsFunc(lockEntries(r), func(e lockfile.Entry) bool { return scratch.PackageDir(e) == dir }) {
			kept = true
		} else {
			scratch.Remove(filepath.Join(w.pluginCache(), dir))
		}
	}
	return kept
}

// checkInstalled compares each package that init has unpacked in dir with the lock file, as the next command would.
// It returns the verdict, and a line for each package whose h1 the lock file lacks. No provider is run.
func checkInstalled(r *facts.Root, dir string) (verdict report.Verdict, mismatches string) {
	installed := os.DirFS(filepath.Join(dir, filename.DataDir, "providers"))
	var lines []string
	for _, e := range lockEntries(r) {
		if e.Count(lockfile.H1)+e.Count(lockfile.ZH) == 0 {
			continue
		}
		// A package that cannot be hashed was not installed, because its provider has a development override.
		h1, err := lockfile.HashDir(installed, path.Join(scratch.PackageDir(e), string(platform.Host)))
		if err == nil && !slices.Contains(e.Hashes, h1) {
			const line = "(it installed %s %s as %s, which the lock does not hold)"
			lines = append(lines, fmt.Sprintf(line, e.Provider.Short(r.Engine.Name), e.Version, h1))
		}
	}
	if len(lines) > 0 {
		return report.Unusable, strings.Join(lines, "\n")
	}
	return report.Pass, ""
}
