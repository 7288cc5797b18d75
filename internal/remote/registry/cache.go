package registry

import (
	"reflect"
	"sync"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/release"
)

// releasesBucket caches what online runs have learned of each version, for offline runs to use.
const releasesBucket cache.Bucket = "releases-1"

func (v Version) cacheKey() string { return v.Provider.String() + " " + v.Number.String() }

// cachedReleases is the entries of [releasesBucket] that a run has read or written. Between processes an update can be
// lost, which only costs a later look-up.
type cachedReleases struct {
	mu    sync.Mutex
	known map[Version]*release.Release
}

// get returns the entry of a version, or nil, and reads it only once. The caller must hold the lock.
func (c *cachedReleases) get(dir cache.Dir, v Version) *release.Release {
	known, wasRead := c.known[v]
	if !wasRead {
		known, _ = cache.Get[*release.Release](dir, releasesBucket, v.cacheKey())
		if c.known == nil {
			c.known = map[Version]*release.Release{}
		}
		c.known[v] = known
	}
	return known
}

// CachedRelease returns what the cache has of a version, or nil. The caller must not change it.
func (s *Session) CachedRelease(v Version) *release.Release {
	s.releases.mu.Lock()
	defer s.releases.mu.Unlock()
	return s.releases.get(s.Cache, v)
}

// Save adds what the look-up has found to what the cache has of the release.
// A claimed h1 is saved only if a server listed it, since an installed copy may have been changed on this machine.
func (q *ReleaseLookup) Save() {
	dir, releases := q.catalog.client.Cache, &q.catalog.client.releases
	if dir == "" {
		return
	}
	releases.mu.Lock()
	defer releases.mu.Unlock()
	known := new(release.Release)
	old := releases.get(dir, q.version)
	if old != nil {
		for on, p := range old.Packages {
			known.AddPackage(on, p)
		}
	}
	for on, p := range q.Packages {
		if meta := q.metas[on]; meta != nil {
			p.Claimed = meta.Claimed
		}
		p.NeedsZH = false // a later run may have no such mirror
		known.AddPackage(on, p)
	}
	known.Signed = q.Signed
	if len(q.Packages) > 0 && !reflect.DeepEqual(known, old) {
		releases.known[q.version] = known
		cache.Put(dir, releasesBucket, q.version.cacheKey(), known)
	}
}
