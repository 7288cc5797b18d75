package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Inventory is what the roots depend on. Its exported fields are its JSON.
type Inventory struct {
	Roots     []string     `json:"roots"`
	Providers []Dependency `json:"providers"` // sorted by name, as Modules and Engines are
	Modules   []Dependency `json:"modules"`
	Engines   []Dependency `json:"engines"`
	// The roots that were not seen in full, and so may have more dependencies.
	Incomplete []string `json:"incomplete"`
	Libraries  []string `json:"libraries"` // their dependencies are left out, since a library selects no versions

	folding
}

// Dependency is a provider, a remote module or an engine.
type Dependency struct {
	Name     string    `json:"name"`
	Versions []Version `json:"versions"` // the newest first
	// Every way in which the calls write a module's source, if there are several. Name is the most common.
	Spellings []string `json:"spellings,omitempty"`
}

// Version is one version of a dependency, with the roots that use it.
type Version struct {
	Version string   `json:"version"`       // a version, a ref or a range; it may be empty
	Tag     string   `json:"tag,omitempty"` // of a commit; it may be only what comments claim
	Basis   Basis    `json:"basis"`
	Roots   []string `json:"roots"`

	content content
}

// Basis says how a version is known.
type Basis string

// The bases.
const (
	Locked    Basis = "locked"    // a provider in the lock file
	Unlocked  Basis = "unlocked"  // a provider that is needed and has no entry
	Pinned    Basis = "pinned"    // a call that names one version, tag, commit or checksum; or a named engine
	Installed Basis = "installed" // a floating call, with the version that init took here; or the engine on PATH
	Recorded  Basis = "recorded"  // a floating call, with the version in the module lock
	Resolved  Basis = "resolved"  // a floating call, with the version that init would take now
	Floating  Basis = "floating"  // a floating call, with its range or branch
	Unknown   Basis = "unknown"   // an engine whose version neither a file nor a binary gives
)

// InventoryOf lists what the roots depend on.
func InventoryOf(roots []*facts.Root) *Inventory {
	inv := new(Inventory)
	providers, calls, engines := rootIndex{}, rootIndex{}, rootIndex{}
	names := moduleNamesIn(roots)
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
			providers.add(p.Address.String(), providerSelection(p), providerContent(p), path)
		}
		for _, call := range r.Calls {
			calls.add(names.of(call.Call), moduleSelection(call.Call, r.Online), moduleContent(call.Call), path)
		}
		engines.add(string(r.Engine.Name), engineSelection(r), content{}, path)
	}
	inv.Providers, inv.Modules, inv.Engines = providers.dependencies(), calls.dependencies(), engines.dependencies()
	for i, d := range inv.Modules {
		inv.Modules[i].Spellings = names.spellings[d.Name]
	}
	return inv
}

// Keep drops every dependency that none of the words is a part of. It fails if a word matches no dependency.
func (inv *Inventory) Keep(words []string) error {
	all := slices.Concat(inv.Providers, inv.Modules, inv.Engines)
	for _, word := range words {
		if !slices.ContainsFunc(all, func(d Dependency) bool { return d.matches(word) }) {
			return fmt.Errorf("no provider or module has %q in its name", word)
		}
	}
	unwanted := func(d Dependency) bool { return !slices.ContainsFunc(words, d.matches) }
	inv.Providers = slices.DeleteFunc(inv.Providers, unwanted)
	inv.Modules = slices.DeleteFunc(inv.Modules, unwanted)
	inv.Engines = slices.DeleteFunc(inv.Engines, unwanted)
	return nil
}

// matches reports whether a word is a part of the name, in any spelling. The word engine matches both engines.
func (d Dependency) matches(word string) bool {
	word = strings.ToLower(word)
	isEngine := d.Name == string(lockfile.Terraform) || d.Name == string(lockfile.OpenTofu)
	if isEngine && word == string(dependency.Engine) {
		return true
	}
	return slices.ContainsFunc(append([]string{d.Name}, d.Spellings...), func(name string) bool {
		return strings.Contains(strings.ToLower(name), word)
	})
}

// selection is the version of a dependency that a root uses, and how that is known.
type selection struct {
	version string
	basis   Basis
}

// providerSelection returns the locked version of a provider, if it has one.
func providerSelection(p *facts.Provider) selection {
	if p.Entry == nil {
		return selection{basis: Unlocked}
	}
	return selection{p.Entry.Version.String(), Locked}
}

// engineSelection returns the version of the engine that the audit judges a root for.
func engineSelection(r *facts.Root) selection {
	switch r.Engine.Source {
	case facts.NotKnown:
		return selection{basis: Unknown}
	case facts.FromBinary:
		return selection{r.Engine.Version.String(), Installed}
	default:
		return selection{r.Engine.Version.String(), Pinned}
	}
}

// moduleSelection returns what a call is pinned to. For a floating call it returns the version that the call has
// resolved to, or else its range or branch.
func moduleSelection(call *modules.Call, online bool) selection {
	switch pin, to := call.Pin(); {
	case !pin.Floats():
		return selection{to, Pinned}
	case call.Target == nil || call.Target.Package.Version == "":
		return selection{to, Floating}
	case online:
		return selection{call.Target.Package.Version, Resolved}
	case call.Target.Package.From == modules.Recorded:
		return selection{call.Target.Package.Version, Recorded}
	default:
		return selection{call.Target.Package.Version, Installed}
	}
}

// rootIndex holds the versions that roots use, by the name of a dependency and then by the selection.
type rootIndex map[string]map[selection]Version

// add notes that a root uses a dependency at a version. One root's uses must be added together.
func (t rootIndex) add(name string, c selection, files content, root string) {
	if t[name] == nil {
		t[name] = map[selection]Version{}
	}
	v := t[name][c]
	if len(v.Roots) == 0 || v.Roots[len(v.Roots)-1] != root { // a root may call one module many times
		v.Roots = append(v.Roots, root)
	}
	files = files.join(v.content)
	t[name][c] = Version{c.version, files.tag(), c.basis, v.Roots, files}
}

// dependencies returns the content of the index sorted by name, each with its newest version first.
func (t rootIndex) dependencies() []Dependency {
	var all []Dependency
	for _, name := range slices.Sorted(maps.Keys(t)) {
		d := Dependency{Name: name}
		for _, c := range slices.SortedFunc(maps.Keys(t[name]), newestFirst) {
			d.Versions = append(d.Versions, t[name][c])
		}
		all = append(all, d)
	}
	return all
}

// newestFirst orders selections by their version or date, the newest first. Anything else comes last.
func newestFirst(a, b selection) int {
	return cmp.Or(source.CompareTags(b.version, a.version), cmp.Compare(b.basis, a.basis))
}

// exact reports whether the version names one release.
func (v Version) exact() bool { return !v.missing() && v.Basis != Floating }

// missing reports whether there is no version, and not even a range.
func (v Version) missing() bool { return v.Basis == Unlocked || v.Basis == Unknown }

// section is the dependencies of one kind, for the formats that treat all kinds alike.
type section struct {
	kind         dependency.Kind
	dependencies []Dependency
}

// sections returns the providers, the modules, and then the engines.
func (inv *Inventory) sections() []section {
	return []section{
		{dependency.Provider, inv.Providers}, {dependency.Module, inv.Modules}, {dependency.Engine, inv.Engines},
	}
}
