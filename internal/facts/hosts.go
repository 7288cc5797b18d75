package facts

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/lockfile"
)

// OtherEngine returns the engine that the root is not run with.
func (r *Root) OtherEngine() lockfile.Engine {
	if r.Engine.Name == lockfile.OpenTofu {
		return lockfile.Terraform
	}
	return lockfile.OpenTofu
}

// Foreign returns the entries that stop the engine because they are for the other engine's registry.
func (r *Root) Foreign() []*Provider {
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
		twin := r.Provider(r.Twin(p.Address))
		switch {
		case r.Engine.Release().Has(feature.HashiCorpRewritten) && p.Address.Namespace == "hashicorp" &&
			(twin == nil || twin.Entry == nil):
		case len(p.Requirements) > 0:
			continue // a source names that host
		case twin != nil && twin.Entry == nil:
		case allForeign && (r.Whole() || r.Lock.File.Writer == other):
		default:
			continue
		}
		foreign = append(foreign, p)
	}
	return foreign
}

// Twin returns a provider's address at the registry of the root's own engine.
func (r *Root) Twin(address lockfile.Address) lockfile.Address {
	address.Host = r.Engine.Name.Host()
	return address
}
