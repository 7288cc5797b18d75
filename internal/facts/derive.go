package facts

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Derive sorts the graph's requirements and the lock's entries by what they are about.
func (r *Root) Derive() {
	r.RequiredVersion, r.Calls = r.Graph.RequiredVersion(), nil
	for _, m := range r.Graph.Modules {
		for _, call := range m.Calls {
			r.addCall(call)
		}
	}
	r.deriveProviders()
}

func (r *Root) addCall(call *modules.Call) {
	if !call.Source.IsRemote() {
		return
	}
	remote := Call{Call: call}
	if c := constraint.Of(feature.ModuleDialect(r.Engine.Name), call.Version.Text); c != nil {
		remote.Constraints = modules.VersionRequirements{{Constraint: c, Module: call.Caller, Pos: call.Version.Pos}}
	}
	r.Calls = append(r.Calls, remote)
}

func (r *Root) deriveProviders() {
	providers := map[lockfile.Address]*Provider{}
	provider := func(address lockfile.Address) *Provider {
		if providers[address] == nil {
			providers[address] = &Provider{Address: address}
		}
		return providers[address]
	}
	for address, requirements := range r.Graph.Providers() {
		provider(address).Requirements = requirements
	}
	if r.Lock.Valid() {
		for i, entry := range r.Lock.File.Entries {
			provider(entry.Provider).Entry = &r.Lock.File.Entries[i]
		}
	}
	r.Providers = slices.SortedFunc(maps.Values(providers), func(a, b *Provider) int {
		return cmp.Compare(a.Address.String(), b.Address.String())
	})
	for _, p := range r.Providers {
		p.Constraints = p.Requirements.Constraining()
		if !r.mayBeNamedElsewhere(p) {
			p.Conflict = p.Constraints.Conflict()
		}
	}
}

// mayBeNamedElsewhere reports whether an unseen module might name the locked pre-release exactly, which would make it a
// valid choice.
func (r *Root) mayBeNamedElsewhere(p *Provider) bool {
	return !r.Whole() && p.Entry != nil && p.Entry.Version.Prerelease != "" &&
		len(p.Constraints.Excluding(p.Entry.Version)) == 0
}

// Conflicts returns the minimal conflicts on providers, by address, and on the engine, by its name.
func (r *Root) Conflicts() map[string]modules.VersionRequirements {
	conflicts := map[string]modules.VersionRequirements{}
	for _, p := range r.Providers {
		if p.Conflict != nil {
			conflicts[p.Address.String()] = p.Conflict
		}
	}
	if members := r.RequiredVersion.Conflict(); members != nil {
		conflicts[string(r.Engine.Name)] = members
	}
	return conflicts
}

// Stale reports whether the engine would refuse the locked version, where another would do.
func (r *Root) Stale(p *Provider) bool {
	return p.Entry != nil && len(p.Requirements) > 0 && p.Conflict == nil &&
		!p.Constraints.Set().Admits(p.Entry.Version) && !r.mayBeNamedElsewhere(p)
}

// IsInstalled reports whether the locked version is among those that init has unpacked.
func (r *Root) IsInstalled(p *Provider) bool {
	return p.Entry != nil && slices.Contains(r.Installed[p.Address], p.Entry.Version)
}

// Provider returns the provider at an address, or nil if it is neither needed nor locked.
func (r *Root) Provider(address lockfile.Address) *Provider {
	if i := slices.IndexFunc(r.Providers, func(p *Provider) bool { return p.Address == address }); i >= 0 {
		return r.Providers[i]
	}
	return nil
}

// WithLock returns the root's facts as they would be with another lock file.
func (r *Root) WithLock(file *lockfile.File) *Root {
	trial := *r
	trial.Lock = Lock{Name: r.Lock.Name, File: file}
	trial.Derive()
	return &trial
}
