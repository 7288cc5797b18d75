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

// Derive fills in the fields that follow from the graph and the lock file: the providers, the remote calls and the
// constraints on the engine. It must be called again whenever either changes.
func (r *Root) Derive() {
	r.RequiredVersion = r.Graph.RequiredVersion()
	r.Calls = remoteCalls(r.Graph, r.Engine.Name)
	r.Providers = joinProviders(r.Graph, r.Lock)
	for _, p := range r.Providers {
		if !r.mayBeNamedElsewhere(p) {
			p.Conflict = p.Constraints.Conflict()
		}
	}
}

// remoteCalls returns a graph's calls to remote modules, with their versions parsed as an engine would.
func remoteCalls(g *modules.Graph, engine lockfile.Engine) (calls []Call) {
	for _, m := range g.Modules {
		for _, call := range m.Calls {
			if !call.Source.IsRemote() {
				continue
			}
			remote := Call{Call: call}
			if c := constraint.Of(feature.ModuleDialect(engine), call.Version.Text); c != nil {
				requirement := modules.VersionRequirement{Constraint: c, Module: call.Caller, Pos: call.Version.Pos}
				remote.Constraints = modules.VersionRequirements{requirement}
			}
			calls = append(calls, remote)
		}
	}
	return calls
}

// joinProviders pairs the requirements on each provider with its lock entry, in the order of their addresses.
func joinProviders(g *modules.Graph, lock Lock) []*Provider {
	providers := map[lockfile.Address]*Provider{}
	for address, required := range g.Providers() {
		providers[address] = &Provider{Address: address, Requirements: required, Constraints: required.Constraining()}
	}
	if lock.Valid() {
		for i, entry := range lock.File.Entries {
			if providers[entry.Provider] == nil {
				providers[entry.Provider] = &Provider{Address: entry.Provider}
			}
			providers[entry.Provider].Entry = &lock.File.Entries[i]
		}
	}
	return slices.SortedFunc(maps.Values(providers), func(a, b *Provider) int {
		return cmp.Compare(a.Address.String(), b.Address.String())
	})
}

// mayBeNamedElsewhere reports whether a module that was not seen might name the locked pre-release exactly. That would
// make it a valid choice.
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

// Stale reports whether the constraints exclude the locked version, and admit some other.
func (r *Root) Stale(p *Provider) bool {
	return p.Entry != nil && len(p.Requirements) > 0 && p.Conflict == nil &&
		!p.Constraints.Admits(p.Entry.Version) && !r.mayBeNamedElsewhere(p)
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
	trial.Lock = Lock{Name: r.Lock.Name, File: file, Ignored: r.Lock.Ignored}
	trial.Derive()
	return &trial
}
