package gather

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

// AtOtherRegistry returns a provider's address at the other of the engines' two registries, and the versions that a
// root's engine would find there. There are none if the policy forbids that address, or if it would only be a way
// round a mirror. There are none either if the look-up fails, since advice is not worth a gap.
func (ps *Providers) AtOtherRegistry(
	ctx context.Context, r *facts.Root, provider lockfile.Address,
) (lockfile.Address, []constraint.Version) {
	other, isPublic := facts.AtOtherRegistry(provider)
	if !isPublic || ps.graphs.vetter.Source(r, other) != nil {
		return other, nil
	}
	own, ownErr := ps.Catalog(ctx, r, provider)
	catalog, err := ps.Catalog(ctx, r, other)
	if ownErr != nil || err != nil || own.Mirrored() && !catalog.Mirrored() {
		return other, nil
	}
	versions, _ := catalog.Versions(ctx)
	return other, versions
}

// findElsewhere returns the value of [facts.Published.Elsewhere], given the versions at a provider's own address. It
// asks nothing if those will do.
func (ps *Providers) findElsewhere(
	ctx context.Context, r *facts.Root, p *facts.Provider, own []constraint.Version,
) *facts.Elsewhere {
	entry := r.EntryMeantFor(p)
	isLocked := entry != nil && p.Constraints.Admits(entry.Version)
	_, fits := p.Constraints.Set().Newest(own)
	if len(p.Requirements) == 0 || p.Conflict != nil || fits && (!isLocked || slices.Contains(own, entry.Version)) {
		return nil
	}
	address, versions := ps.AtOtherRegistry(ctx, r, p.Address)
	if isLocked && slices.Contains(versions, entry.Version) {
		return &facts.Elsewhere{Address: address, Version: entry.Version}
	}
	if newest, found := p.Constraints.Set().Newest(versions); found && !fits {
		return &facts.Elsewhere{Address: address, Version: newest}
	}
	return nil
}
