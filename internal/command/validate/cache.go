package validate

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/command/scratch"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/lockfile"
)

// pluginCache is the plugin cache of all workers, so that a package is downloaded and unpacked once. The engines do not
// guard it against each other: init unpacks over a package that another engine may be hashing, or running.
type pluginCache struct {
	dir    string
	mu     sync.RWMutex
	hashes once.Map[string, lockfile.Hash] // by a package's folder
}

// use waits until no init writes to the cache, and keeps it so until release is called.
func (c *pluginCache) use() (release func()) {
	c.mu.RLock()
	return c.mu.RUnlock
}

// reserve is [pluginCache.use] for the init of a root. An init that may have to download gets the cache to itself.
func (c *pluginCache) reserve(r *facts.Root) (release func()) {
	release = c.use()
	if r.Whole() && !slices.ContainsFunc(r.Providers, c.lacks) {
		return release
	}
	release()
	c.mu.Lock()
	return c.mu.Unlock
}

// lacks reports whether init may have to download a provider. It takes a cached package only if the lock has its h1.
func (c *pluginCache) lacks(p *facts.Provider) bool {
	if len(p.Requirements) == 0 {
		return false
	}
	if p.Entry == nil {
		return true
	}
	dir := path.Join(scratch.PackageDir(*p.Entry), string(platform.Host))
	if _, err := os.Stat(filepath.Join(c.dir, dir)); err != nil {
		return true
	}
	return !slices.Contains(p.Entry.Hashes, c.hashes.Get(dir, func() lockfile.Hash {
		h1, _ := lockfile.HashDir(os.DirFS(c.dir), dir) // no lock has the empty hash
		return h1
	}))
}
