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

// CachedRelease returns what earlier runs have saved of a version, or nil.
func CachedRelease(dir cache.Dir, v Version) *release.Release {
	known, _ := cache.Get[*release.Release](dir, releasesBucket, v.cacheKey())
	return known
}

// releasesMu serialises updates of [releasesBucket] within the process. Between processes an update can be lost,
// which only costs a later look-up.
var releasesMu sync.Mutex

// Save adds what the look-up has found to what the cache has of the release.
// A claimed h1 is saved only if a server listed it, since an installed copy may have been changed on this machine.
func (q *ReleaseLookup) Save() {
	releasesMu.Lock()
	defer releasesMu.Unlock()
	dir := q.catalog.client.Cache
	known := new(release.Release)
	old := CachedRelease(dir, q.version)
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
		cache.Put(dir, releasesBucket, q.version.cacheKey(), known)
	}
}
