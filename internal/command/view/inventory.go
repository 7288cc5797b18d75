// Package inventory lists the providers and remote modules of many roots, by version.
package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/modules"
)

// Inventory is what the roots depend on. Its exported fields are its JSON.
type Inventory struct {
	Roots     []string     `json:"roots"`
	Providers []Dependency `json:"providers"` // sorted by name, as Modules is
	Modules   []Dependency `json:"modules"`
	// The roots that were not seen in full, and so may have more dependencies.
	Incomplete []string `json:"incomplete"`
	Libraries  []string `json:"libraries"` // their dependencies are left out, since a library selects no versions

	unfolded bool
}

// Dependency is a provider or a remote module.
type Dependency struct {
	Name     string    `json:"name"`
	Versions []Version `json:"versions"` // the newest first
}

// Version is one version of a dependency, with the roots that use it.
type Version struct {
	Version string   `json:"version"` // a version, a ref or a range; it may be empty
	Basis   Basis    `json:"basis"`
	Roots   []string `json:"roots"`
}

// Basis says how a version is known.
type Basis string

// The bases.
const (
	Locked    Basis = "locked"    // a provider in the lock file
	Unlocked  Basis = "unlocked"  // a provider that is needed and has no entry
	Pinned    Basis = "pinned"    // a call that names one version, tag, commit or checksum
	Installed Basis = "installed" // a floating call, with the version that init took here
	Recorded  Basis = "recorded"  // a floating call, with the version in the module lock
	Resolved  Basis = "resolved"  // a floating call, with the version that init would take now
	Floating  Basis = "floating"  // a floating call, with its range or branch
)

// InventoryOf lists what the roots depend on.
func InventoryOf(roots []*facts.Root) *Inventory {
	inv, providers, calls := new(Inventory), tally{}, tally{}
	for _, r := range roots {
		path := r.Path()
		if r.Library {
			inv.Libraries = append(inv.Libraries, path)
			continue
		}
		inv.Roots = append(inv.Roots, path)
		if !r.Whole() || len(r.Lock.Faults) > 0 {
			inv.Incomplete = append(inv.Incomplete, path)
		}
		for _, p := range r.Providers {
			providers.add(p.Address.String(), providerChoice(p), path)
		}
		for _, call := range r.Calls {
			calls.add(call.Source.Parsed().Origin(), moduleChoice(call.Call, r.Online), path)
		}
	}
	inv.Providers, inv.Modules = providers.dependencies(), calls.dependencies()
	return inv
}

type choice struct {
	version string
	basis   Basis
}

func providerChoice(p *facts.Provider) choice {
	if p.Entry == nil {
		return choice{basis: Unlocked}
	}
	return choice{p.Entry.Version.String(), Locked}
}

func moduleChoice(call *modules.Call, online bool) choice {
	switch pin, to := call.Pin(); {
	case pin != source.Range && pin != source.Branch && pin != source.Unpinned:
		return choice{to, Pinned}
	case call.Target == nil || call.Target.Package.Version == "":
		return choice{to, Floating}
	case online:
		return choice{call.Target.Package.Version, Resolved}
	case call.Target.Package.From == modules.Recorded:
		return choice{call.Target.Package.Version, Recorded}
	default:
		return choice{call.Target.Package.Version, Installed}
	}
}

// tally holds the paths of roots, by the name of a dependency and then by the version that they use.
type tally map[string]map[choice][]string

func (t tally) add(name string, c choice, root string) {
	if t[name] == nil {
		t[name] = map[choice][]string{}
	}
	if roots := t[name][c]; len(roots) == 0 || roots[len(roots)-1] != root { // a root may call one module many times
		t[name][c] = append(roots, root)
	}
}

func (t tally) dependencies() []Dependency {
	var all []Dependency
	for _, name := range slices.Sorted(maps.Keys(t)) {
		d := Dependency{Name: name}
		for _, c := range slices.SortedFunc(maps.Keys(t[name]), newestFirst) {
			d.Versions = append(d.Versions, Version{c.version, c.basis, t[name][c]})
		}
		all = append(all, d)
	}
	return all
}

// newestFirst sorts anything that is not a version number last. That includes a commit that happens to have only
// digits.
func newestFirst(a, b choice) int {
	number := func(c choice) (v constraint.Version) {
		if strings.Contains(c.version, ".") || strings.HasPrefix(c.version, "v") {
			v, _ = constraint.ParseVersion(c.version)
		}
		return v
	}
	return cmp.Or(constraint.Compare(number(b), number(a)), cmp.Compare(b.version, a.version),
		cmp.Compare(b.basis, a.basis))
}

// exact reports whether the version names one release.
func (v Version) exact() bool { return v.Basis != Unlocked && v.Basis != Floating }

// kind is the list of providers or the list of modules, for the formats that treat both alike.
type kind struct {
	name         string
	dependencies []Dependency
}

func (inv *Inventory) kinds() []kind {
	return []kind{{"provider", inv.Providers}, {"module", inv.Modules}}
}
