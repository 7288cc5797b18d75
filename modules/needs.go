package modules

import (
	"cmp"
	"fmt"
	"go/token"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

// deriveNeeds lists every constraint on a provider, and the first mention of each that has none.
func (f *folder) deriveNeeds() {
	mentioned := map[string]bool{}
	need := func(name string, pos token.Position, version Constraint) {
		if version.Text != "" || !mentioned[name] {
			mentioned[name] = true
			f.need(name, pos, version)
		}
	}
	for _, e := range f.entries.items {
		need(e.address, e.pos, e.version)
	}
	for _, p := range f.providers.items {
		need(p.name, p.pos, p.version)
	}
	for _, r := range f.resources.items {
		need(cmp.Or(r.provider, prefix(r.typ)), r.pos, Constraint{})
	}
	for _, i := range f.imports {
		for _, name := range f.importNeeds(i) {
			need(name, i.pos, Constraint{})
		}
	}
}

func prefix(resourceType string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	return name
}

func (f *folder) importNeeds(i importBlock) []string {
	typ, _, _ := strings.Cut(i.target, ".")
	_, configured := f.resources.get(i.target)
	switch follows := f.release.has(importFollowsTarget); {
	case follows && (configured || i.inChild):
		return nil
	case follows || f.release.isTofu() || i.provider == "":
		return []string{cmp.Or(i.provider, prefix(typ))}
	}
	return []string{i.provider, prefix(typ)}
}

// need records that the provider with a local name is required.
func (f *folder) need(name string, pos token.Position, version Constraint) {
	provider, origin, err := f.provider(name)
	switch {
	case err != nil:
		f.fault(pos, fmt.Sprintf("%q cannot be the name of a provider: %v", name, err), "")
	case provider == lockfile.Address{}:
	case !provider.BuiltIn():
		if version.Text == "" || !f.valid(version, constraint.Provider) {
			version = Constraint{Pos: pos}
		}
		f.needs = append(f.needs, Requirement{provider, origin, version})
	case provider.Type != "terraform":
		f.fault(pos, fmt.Sprintf("there is no built-in provider %s", provider.Type), "")
	case version.Text != "":
		f.fault(version.Pos, "the built-in provider takes no version", "delete the version")
	}
}

// provider resolves a local name. Nothing is inherited from a caller.
// The address is zero where the name's entry has a fault, or may not have been seen.
func (f *folder) provider(name string) (lockfile.Address, Origin, error) {
	source, origin := name, Implied
	switch entry, declared := f.entries.get(name); {
	case declared && entry.unusable:
		return lockfile.Address{}, origin, nil
	case declared && entry.source != "":
		source, origin = entry.source, Declared
	case name == "terraform":
		source = "terraform.io/builtin/terraform"
	case !declared && f.lacksNames:
		return lockfile.Address{}, origin, nil
	}
	provider, err := lockfile.ParseAddress(source, f.release.engine)
	return provider, origin, err
}
