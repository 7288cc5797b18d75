package facts

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/graph"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Provider is one provider as a root needs it and as its lock has it.
type Provider struct {
	Address  lockfile.Address
	Needs    Demands         // every mention, the nearest to the root first; none if nothing visible needs it
	Demands  Demands         // those of them that have a constraint
	Conflict Demands         // a minimal subset that admits nothing, or nil
	Entry    *lockfile.Entry // nil unless the provider is in a valid lock file

	Mirror Mirror // zero unless the CLI config file has the provider installed from a mirror alone

	Published *Published       // nil unless the provider was looked up
	Release   *release.Release // of the locked version: looked up, or else from the cache, or nil

	// Donor is an entry of another release, at the base of the change under review, whose hashes Entry has. It is nil if there is none.
	Donor *lockfile.Entry
	// Unverified is set if the change under review adds hashes to Entry that could not be held against any package.
	Unverified bool
}

// Mirror is a mirror as providers lock has to be told of it.
type Mirror struct {
	Flag     string
	Location string // "" for a URL with a path, which is private, since some mirrors have their token there
}

// Published is what a provider's registry or mirrors said.
type Published struct {
	Where    string
	Versions []constraint.Version // in order
	Portable []constraint.Version // those of them that are listed with a package for every required platform
	Strays   []lockfile.Hash      // the h1 hashes that the change under review adds to the entry, and that no package has
	Refusal  *Failure             // why the locked version cannot be installed, though it is listed
	Failure  *Failure             // if it is set, nothing else that was learned is used

	Objection *policy.Objection   // to the version that init -upgrade would take, or nil
	Permitted *constraint.Version // the newest upgrade that the policy permits, if the root was vetted and there is one
}

// Failure is a look-up that gave no answer.
type Failure struct {
	Reason, Remedy string
}

// LookedUp reports whether the registry has answered in this run.
func (p *Provider) LookedUp() bool { return p.Published != nil && p.Published.Failure == nil }

// Newest returns what init -upgrade would select.
func (p *Provider) Newest() (constraint.Version, bool) {
	return p.Demands.Set().Newest(p.Published.Versions)
}

// Beyond returns the newest release of all, and the demands that exclude it.
func (p *Provider) Beyond() (constraint.Version, Demands) {
	newest, ok := constraint.Set(nil).Newest(p.Published.Versions)
	if !ok {
		return newest, nil
	}
	return newest, p.Demands.Excluding(newest)
}

// Way is a version of one of the user's own calls that ends a conflict.
type Way struct {
	Call    *graph.Call
	Version string
}

// Call is a call to a remote module.
type Call struct {
	*graph.Call
	Demands Demands // its version, if it has one
}

// Demand is a line that asks for a provider, a module or the engine.
type Demand struct {
	Constraint *constraint.Constraint // nil if it takes any version
	Origin     tfdir.Origin
	Module     *graph.Module
	Pos        syntax.Span
}

// InConfiguration reports whether the line is part of what plan reads, and not of a test or the state.
func (d Demand) InConfiguration() bool {
	return d.Origin != tfdir.InState && !strings.HasPrefix(d.Module.Path(), "run.") && filename.Of(d.Pos.Filename).Kind != filename.Test
}

// Demands is a list of demands that must all be met.
type Demands []Demand

// Set returns the constraints. Every demand must have one.
func (ds Demands) Set() constraint.Set {
	set := make(constraint.Set, len(ds))
	for i, d := range ds {
		set[i] = d.Constraint
	}
	return set
}

// Where returns the demands for which keep is true.
func (ds Demands) Where(keep func(Demand) bool) Demands {
	drop := func(d Demand) bool { return !keep(d) }
	first := slices.IndexFunc(ds, drop)
	if first < 0 {
		return slices.Clip(ds) // this is the usual case, and needs no copy since demands are never changed
	}
	return slices.Concat(ds[:first], slices.DeleteFunc(slices.Clone(ds[first+1:]), drop))
}

// Excluding returns the demands that v is outside.
func (ds Demands) Excluding(v constraint.Version) Demands {
	return ds.Where(func(d Demand) bool { return !d.Constraint.Bounds(v) })
}

// Conflict returns a minimal subset that admits nothing, or nil if some version meets them all.
func (ds Demands) Conflict() Demands {
	var members Demands
	for _, i := range ds.Set().Conflict() {
		members = append(members, ds[i])
	}
	return members
}

// InstalledTexts returns the versions of a provider that init has unpacked in a root, as text.
func InstalledTexts(r *Root, p *Provider) []string {
	texts := make([]string, len(r.Installed[p.Address]))
	for i, v := range r.Installed[p.Address] {
		texts[i] = v.String()
	}
	return texts
}
