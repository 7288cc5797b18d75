package scratch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/lockfile"
)

// maxIdleSize is how much disk the packages may take that no engine is using. All the versions that a repository
// locks can take hundreds of gigabytes.
const maxIdleSize = 4 << 30

// Packages is the provider packages that all engines of one command share, each fetched and unpacked once. An engine
// gets links to them in a plugin cache of its own, since the engines do not guard a cache against each other.
// What cannot be fetched is left to init, which reports that in its own words. It is safe for concurrent use.
type Packages struct {
	mirror *registry.TargetWriter

	mu   sync.Mutex
	all  map[registry.Package]*sharedPackage
	idle []registry.Package // the one that has been unused for longest comes first
}

type sharedPackage struct {
	fetch sync.Once
	h1    lockfile.Hash // "" if it could not be fetched
	size  int64
	users int
}

// Packages starts the shared packages in a space. The caller must close them.
func (s Space) Packages() (*Packages, error) {
	dir := filepath.Join(s.Dir, "mirror")
	mirror, err := registry.Target{Dir: dir, Shown: dir}.Open()
	return &Packages{mirror: mirror, all: map[registry.Package]*sharedPackage{}}, err
}

// Close closes the folder of the packages, which goes with its space.
func (ps *Packages) Close() { ps.mirror.Close() }

// Lease is the packages that one root's engine may use, until [Lease.Release].
type Lease struct {
	from  *Packages
	taken []registry.Package
	fit   []registry.Package // those of them that the root's init takes from a plugin cache
}

// Acquire fetches the packages that a root's init would install on this machine.
func (ps *Packages) Acquire(ctx context.Context, g *gather.Gatherer, r *facts.Root) *Lease {
	lease := &Lease{from: ps}
	for _, p := range r.Providers {
		q, id := lookUpForInit(ctx, g, r, p)
		if q == nil {
			continue
		}
		shared := ps.take(id)
		shared.fetch.Do(func() { ps.fetch(ctx, q, id, shared) })
		lease.taken = append(lease.taken, id)
		// With any other h1 in the lock file, init would unpack its own download through the link.
		if shared.h1 != "" && (p.Entry == nil || slices.Contains(p.Entry.Hashes, shared.h1)) {
			lease.fit = append(lease.fit, id)
		}
	}
	return lease
}

// lookUpForInit returns the release of a provider that init would download for a root, or nil if there is none, or if
// init would not take it from a plugin cache.
func lookUpForInit(
	ctx context.Context, g *gather.Gatherer, r *facts.Root, p *facts.Provider,
) (_ *registry.ReleaseLookup, id registry.Package) {
	isLocked := p.Entry != nil && p.Entry.Count(lockfile.H1) > 0 && !r.Stale(p)
	if len(p.Requirements) == 0 || !isLocked && !isUnlocked(r) || g.Vetter.Source(r, p.Address) != nil {
		return nil, id
	}
	catalog, err := g.Providers.Catalog(ctx, r, p.Address)
	if err != nil {
		return nil, id
	}
	id = registry.Package{Version: registry.Version{Provider: p.Address}, Platform: platform.Host}
	found := isLocked
	if isLocked {
		id.Number = p.Entry.Version
	} else if versions, err := catalog.Versions(ctx); err == nil {
		id.Number, found = p.Constraints.Set().Newest(versions)
	}
	if !found {
		return nil, id
	}
	q, err := catalog.LookUpRelease(ctx, id.Number, []platform.Platform{id.Platform})
	if err != nil || !q.Has(id.Platform) || q.Packages[id.Platform].Unpacked { // init only links to such a folder
		return nil, id
	}
	return q, id
}

func (ps *Packages) take(id registry.Package) *sharedPackage {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.all[id] == nil {
		ps.all[id] = new(sharedPackage)
	}
	ps.all[id].users++
	ps.idle = slices.DeleteFunc(ps.idle, func(other registry.Package) bool { return other == id })
	return ps.all[id]
}

func (ps *Packages) fetch(ctx context.Context, q *registry.ReleaseLookup, id registry.Package, into *sharedPackage) {
	fetched, err := q.Fetch(ctx, id.Platform, ps.mirror)
	if err != nil {
		return
	}
	defer fetched.Discard()
	if fetched.Place() == nil {
		into.h1, into.size = fetched.H1, fetched.Size
	}
}

// LinkInto makes a plugin cache with the packages of a lease, which may be nil.
func (l *Lease) LinkInto(pluginCache string) error {
	Remove(pluginCache)
	if err := os.MkdirAll(pluginCache, 0o755); err != nil || l == nil {
		return err
	}
	for _, id := range l.fit {
		link := filepath.Join(pluginCache, id.Dir())
		if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			return err
		}
		if err := os.Symlink(filepath.Join(l.from.mirror.Dir, id.Dir()), link); err != nil {
			return err
		}
	}
	return nil
}

// Release ends a lease, which may be nil, and deletes unused packages if they take too much room.
func (l *Lease) Release() {
	if l == nil {
		return
	}
	ps := l.from
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for _, id := range l.taken {
		ps.all[id].users--
		if ps.all[id].users == 0 {
			ps.idle = append(ps.idle, id)
		}
	}
	var size int64
	for i, id := range slices.Backward(ps.idle) {
		size += ps.all[id].size
		if size > maxIdleSize {
			Remove(filepath.Join(ps.mirror.Dir, id.Dir()))
			delete(ps.all, id)
			ps.idle = slices.Delete(ps.idle, i, i+1)
		}
	}
}
