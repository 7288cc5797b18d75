package baseline

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
)

// Scope says which lock entries are looked up.
type Scope int

// The scopes.
const (
	AllEntries     Scope = iota
	TouchedEntries       // of the others, both sides take only what the cache knows
)

// LookUp adds to both sides of each root what registries say, and traces the hashes that the change brings. It fails
// only if ctx ends.
func (b *Base) LookUp(ctx context.Context, roots []*facts.Root, scope Scope) error {
	return b.now.Each(ctx, "providers", len(roots), func(i int) {
		r := roots[i]
		wanted := func(p *facts.Provider) bool { return scope == AllEntries || !settled(r, p) }
		b.now.LookUpSome(ctx, r, wanted)
		if r.Before != nil {
			b.then.LookUpSome(ctx, r.Before, func(was *facts.Provider) bool {
				p := r.Provider(was.Address)
				return p != nil && wanted(p) && !leftBehind(was, p)
			})
		}
		b.traceHashes(ctx, r)
	})
}

// leftBehind reports whether the change moves a provider off its locked version, which is then not worth a download.
func leftBehind(was, now *facts.Provider) bool {
	return was.Entry != nil && (now.Entry == nil || now.Entry.Version != was.Entry.Version)
}

// settled reports whether the change asks nothing of a lock entry that was not asked of it before.
func settled(r *facts.Root, p *facts.Provider) bool {
	if p.Entry == nil || p.Conflict != nil || !untouched(r, p.Entry) {
		return false
	}
	was := r.Before.Provider(p.Address)
	if was == nil || was.Conflict != nil || r.Before.Stale(was) ||
		len(was.Requirements) == 0 && len(p.Requirements) > 0 && r.Before.Whole() {
		return false // init would not have installed it
	}
	newlyRequired := func(on platform.Platform) bool { return !slices.Contains(r.Before.Platforms, on) }
	return r.Engine.Name == r.Before.Engine.Name && !slices.ContainsFunc(r.Platforms, newlyRequired)
}
