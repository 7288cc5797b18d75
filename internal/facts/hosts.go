package facts

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/lockfile"
)

// OtherEngine returns the engine that the root is not run with.
func (r *Root) OtherEngine() lockfile.Engine { return r.Engine.Name.Other() }

// LockedForOtherEngine returns the providers whose lock entries are for the other engine's registry,
// so that init refuses them.
func (r *Root) LockedForOtherEngine() []*Provider {
	other := r.OtherEngine()
	if !r.Lock.Valid() || r.Graph.Empty {
		return nil
	}
	allForeign := !slices.ContainsFunc(r.Lock.File.Entries, func(e lockfile.Entry) bool {
		return e.Provider.Host == r.Engine.Name.Host()
	})
	var foreign []*Provider
	for _, p := range r.Providers {
		if p.Entry == nil || p.Address.Host != other.Host() {
			continue
		}
		twin := r.Provider(r.AtOwnRegistry(p.Address))
		twinLocked := twin != nil && twin.Entry != nil
		meantForTwin := twin != nil && !twinLocked || allForeign && (r.Whole() || r.Lock.File.Writer == other)
		// An entry that is required has a source that names its host, so it is right unless the engine rewrites it.
		if r.Rewrites(p.Address) && !twinLocked || len(p.Requirements) == 0 && meantForTwin {
			foreign = append(foreign, p)
		}
	}
	return foreign
}

// AtOwnRegistry returns a provider's address at the registry of the root's own engine.
func (r *Root) AtOwnRegistry(address lockfile.Address) lockfile.Address {
	address.Host = r.Engine.Name.Host()
	return address
}

// Rewrites reports whether init moves the lock entry of an address to the engine's own registry, whatever a source
// names.
func (r *Root) Rewrites(address lockfile.Address) bool {
	return r.Engine.Release().Has(feature.HashiCorpRewritten) &&
		address.Host == r.OtherEngine().Host() && address.Namespace == "hashicorp"
}

// AtOtherRegistry returns a provider's address at the other of the engines' two registries. It reports false for a
// provider that is at neither.
func AtOtherRegistry(address lockfile.Address) (lockfile.Address, bool) {
	switch address.Host {
	case lockfile.Terraform.Host():
		address.Host = lockfile.OpenTofu.Host()
	case lockfile.OpenTofu.Host():
		address.Host = lockfile.Terraform.Host()
	default:
		return address, false
	}
	return address, true
}

// EntryMeantFor returns a provider's lock entry, or else the one that the other engine has written for it, or nil.
func (r *Root) EntryMeantFor(p *Provider) *lockfile.Entry {
	if p.Entry != nil {
		return p.Entry
	}
	address, _ := AtOtherRegistry(p.Address)
	if twin := r.Provider(address); twin != nil && len(twin.Requirements) == 0 {
		return twin.Entry
	}
	return nil
}

// RewrittenEntry returns the other registry's entry whose version a plain init keeps for a provider, or nil.
func (r *Root) RewrittenEntry(p *Provider) *lockfile.Entry {
	if !r.PlainInit || p.Entry != nil {
		return nil
	}
	if entry := r.EntryMeantFor(p); entry != nil && r.Rewrites(entry.Provider) {
		return entry
	}
	return nil
}

// EntryByInit returns the entry, without hashes, that a plain init would write for a provider which has none, given the
// published versions. It returns nil if init would write none, or if a module that was not seen may decide.
func (r *Root) EntryByInit(p *Provider, published []constraint.Version) *lockfile.Entry {
	if !r.PlainInit || p.Entry != nil || p.Conflict != nil || len(r.Lock.Faults) > 0 || r.Lock.Unseen {
		return nil
	}
	entry := &lockfile.Entry{Provider: p.Address}
	if kept := r.RewrittenEntry(p); kept != nil {
		if !p.Constraints.Admits(kept.Version) {
			return nil
		}
		entry.Version = kept.Version
		SetPositions(entry, VersionOf(kept))
		return entry
	}
	newest, found := p.Constraints.Set().Newest(published)
	if !found || !r.Whole() {
		return nil
	}
	entry.Version = newest
	first := p.Requirements[0]
	if call := first.Module.OwnCall(); call != nil {
		first.Pos = call.Pos
	}
	SetPositions(entry, first.Pos)
	return entry
}
