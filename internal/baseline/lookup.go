package baseline

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
)

// LookUpExtent says which lock entries are looked up.
type LookUpExtent int

// The scopes.
const (
	AllEntries     LookUpExtent = iota
	TouchedEntries              // those that the change bears on; for the others, both sides take what the cache has
)

// LookUp returns the roots with what registries say of both sides of each, and with the origin of the hashes that the
// change brings. It fails only if ctx ends.
func (b *Base) LookUp(ctx context.Context, roots []*facts.Root, scope LookUpExtent) ([]*facts.Root, error) {
	return gather.Map(ctx, b.now.Run, "providers", roots, func(r *facts.Root) *facts.Root {
		return b.lookUp(ctx, r, scope)
	})
}

// lookUp returns a copy of one root with what registries say of both its sides, and with the origin of its new hashes.
func (b *Base) lookUp(ctx context.Context, r *facts.Root, scope LookUpExtent) *facts.Root {
	wanted := func(p *facts.Provider) bool { return scope == AllEntries || !needsNoLookUp(r, p) }
	wantedBefore := func(was *facts.Provider) bool {
		p := r.Provider(was.Address)
		return p != nil && wanted(p) && !leavesLockedVersion(was, p)
	}
	lookedUp := b.now.Providers.LookUpSome(ctx, r, wanted)
	if r.Before != nil {
		lookedUp.Before = b.then.Providers.LookUpSome(ctx, r.Before, wantedBefore)
	}
	b.hashes.noteOrigins(ctx, lookedUp)
	return lookedUp
}

// leavesLockedVersion reports whether the change moves a provider off its locked version.
// The earlier version is then not worth a download.
func leavesLockedVersion(was, now *facts.Provider) bool {
	return was.Entry != nil && (now.Entry == nil || now.Entry.Version != was.Entry.Version)
}

// needsNoLookUp reports whether a provider needs no look-up, since the change cannot have broken its lock entry.
// That is so if the entry is untouched, and init installed it before for the same engine and all the same platforms.
func needsNoLookUp(r *facts.Root, p *facts.Provider) bool {
	if p.Entry == nil || p.Conflict != nil || !isUntouched(r, p.Entry) {
		return false
	}
	was := r.Before.Provider(p.Address)
	if was == nil || was.Conflict != nil || r.Before.Stale(was) {
		return false // init would not have installed it
	}
	wasUnused := len(was.Requirements) == 0 && r.Before.Whole()
	if wasUnused && len(p.Requirements) > 0 {
		return false
	}
	newlyRequired := func(on platform.Platform) bool { return !slices.Contains(r.Before.Platforms, on) }
	return r.Engine.Name == r.Before.Engine.Name && !slices.ContainsFunc(r.Platforms, newlyRequired)
}
