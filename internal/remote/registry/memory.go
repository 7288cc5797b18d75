package registry

import (
	"reflect"
	"sync"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/release"
)

// releases caches what online runs have learned of each version, for offline runs to use.
const releases cache.Bucket = "releases-1"

func (v Version) key() string { return v.Provider.String() + " " + v.Number.String() }

// Recall returns what earlier runs learned of a version, or nil.
func Recall(dir cache.Dir, v Version) *release.Release {
	known, _ := cache.Get[*release.Release](dir, releases, v.key())
	return known
}

// updating serialises updates of [releases] within the process.
// Between processes an update can be lost, which only costs a later look-up.
var updating sync.Mutex

// Remember adds what the inquiry has learned to the cache.
// A claimed h1 is saved only if a server listed it, since an installed copy may have been changed on this machine.
func (q *ReleaseLookup) Remember() {
	updating.Lock()
	defer updating.Unlock()
	dir := q.catalog.client.Cache
	known := new(release.Release)
	old := Recall(dir, q.version)
	if old != nil {
		for on, p := range old.Packages {
			known.Learn(on, p)
		}
	}
	for on, p := range q.Packages {
		if o := q.offers[on]; o != nil {
			p.Claimed = o.Claimed
		}
		known.Learn(on, p)
	}
	known.Signed = q.Signed
	if len(q.Packages) > 0 && !reflect.DeepEqual(known, old) {
		cache.Put(dir, releases, q.version.key(), known)
	}
}
