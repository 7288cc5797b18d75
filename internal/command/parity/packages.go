package parity

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// packages returns the bench's own plugin cache. Concurrent inits cannot share a cache, and parity must not write to
// the user's.
func (b bench) packages() string { return filepath.Join(b.dir, "packages") }

func entriesOf(r *facts.Root) []lockfile.Entry {
	if !r.Lock.Valid() {
		return nil
	}
	return r.Lock.File.Entries
}

func packageDir(e lockfile.Entry) string { return path.Join(e.Provider.String(), e.Version.String()) }

// keepPackagesOf drops the cached packages that a root does not lock, since all of a repository's versions can take
// many gigabytes. It reports whether any package is left.
func (b bench) keepPackagesOf(r *facts.Root) (kept bool) {
	held, _ := fs.Glob(os.DirFS(b.packages()), "*/*/*/*") // HOST/NAMESPACE/TYPE/VERSION
	for _, dir := range held {
		if slices.ContainsFunc(entriesOf(r), func(e lockfile.Entry) bool { return packageDir(e) == dir }) {
			kept = true
		} else {
			removeAll(filepath.Join(b.packages(), dir))
		}
	}
	return kept
}

// checkInstalled compares each unpacked package with the lock file, as the next command after init would. No provider
// is run.
func checkInstalled(r *facts.Root, dir string) (verdict report.Verdict, words string) {
	installed := os.DirFS(filepath.Join(dir, filename.DataDir, "providers"))
	var lines []string
	for _, e := range entriesOf(r) {
		if e.Count(lockfile.H1)+e.Count(lockfile.ZH) == 0 {
			continue
		}
		// A package that cannot be hashed was not installed, because its provider has a development override.
		if h1, err := lockfile.HashDir(installed, path.Join(packageDir(e), string(platform.Host))); err == nil &&
			!slices.Contains(e.Hashes, h1) {
			lines = append(lines, fmt.Sprintf("(it installed %s %s as %s, which the lock does not hold)",
				e.Provider.Short(r.Engine.Name), e.Version, h1))
		}
	}
	if len(lines) > 0 {
		return report.Unusable, strings.Join(lines, "\n")
	}
	return report.Pass, ""
}
