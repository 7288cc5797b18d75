package parity

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// lockEntries returns the entries of a root's lock file, or nil if it has no valid one.
func lockEntries(r *facts.Root) []lockfile.Entry {
	if !r.Lock.Valid() {
		return nil
	}
	return r.Lock.File.Entries
}

// checkInstalled compares each package that init has unpacked in dir with the lock file, as the next command would.
// It returns the verdict, and a line for each package whose h1 the lock file lacks. No provider is run.
func checkInstalled(r *facts.Root, dir string) (verdict report.Verdict, mismatches string) {
	installed := os.DirFS(filepath.Join(dir, filename.DataDir, "providers"))
	var lines []string
	for _, e := range lockEntries(r) {
		if !e.HasHashes() {
			continue
		}
		// A package that cannot be hashed was not installed, because its provider has a development override.
		h1, err := lockfile.HashDir(installed, registry.PackageOf(e, platform.Host).Dir())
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
