package tfdir

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Requirement is a line that needs a provider.
type Requirement struct {
	Provider lockfile.Address
	Origin   Origin
	Version  tffile.Constraint // if it has no text, its position is that of the line itself
	InUse    bool              // the module has a resource of the provider under this name
}

// Origin says how a requirement got its provider's address.
type Origin int

// The origins. Package modules publishes their values.
const (
	Declared Origin = iota // a source in required_providers
	Implied                // a bare name, which means hashicorp/NAME
	InState                // the local state file
)

// collectRequirements lists every constraint on a provider, and the first mention of each provider that has none.
func (m *merger) collectRequirements() {
	f := m.folder
	mentioned, used := map[string]bool{}, map[string]bool{}
	for _, r := range m.resources.Items {
		used[cmp.Or(r.Provider, ImpliedName(r.Type))] = true
	}
	require := func(name string, pos diag.Span, version tffile.Constraint) {
		if version.Text != "" || !mentioned[name] {
			mentioned[name] = true
			first := len(f.Requirements)
			f.addRequirement(name, pos, version)
			if len(f.Requirements) > first {
				f.Requirements[first].InUse = used[name]
			}
		}
	}
	for _, e := range f.Entries.Items {
		require(e.Address, e.Pos, e.Version)
	}
	for _, p := range f.Providers.Items {
		require(p.Name, p.Pos, p.Version)
	}
	for _, r := range m.resources.Items {
		if f.Release.Has(feature.Actions) || !strings.HasPrefix(r.Address, "action.") {
			require(cmp.Or(r.Provider, ImpliedName(r.Type)), r.Pos, tffile.Constraint{})
		}
	}
	for _, i := range f.Imports {
		_, declared := m.resources.Get(i.Target)
		for _, name := range ImportProviders(f.Release, i, declared) {
			require(name, i.Pos, tffile.Constraint{})
		}
	}
}

// ImpliedName returns the local name of the provider that a resource type belongs to by default.
func ImpliedName(resourceType string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	return name
}

// ImportProviders returns the local names of the providers that an import block needs by itself.
// targetDeclared says that the module has a block for the resource that is imported.
func ImportProviders(r feature.Release, i tffile.Import, targetDeclared bool) []string {
	typ, _, _ := strings.Cut(i.Target, ".")
	switch {
	case r.Has(feature.ImportFollowsTarget) && (targetDeclared || i.InChild):
		return nil
	case r.Has(feature.ImportProviderReplaces) || i.Provider == "":
		return []string{cmp.Or(i.Provider, ImpliedName(typ))}
	}
	return []string{i.Provider, ImpliedName(typ)}
}

// addRequirement records that the provider with a local name is required.
func (f *Folder) addRequirement(name string, pos diag.Span, version tffile.Constraint) {
	provider, origin, err := f.resolveProvider(name)
	switch {
	case err != nil:
		f.AddFault(pos, fmt.Sprintf("%q cannot be the name of a provider: %v", name, err), "")
	case provider == lockfile.Address{}:
	case !provider.BuiltIn():
		if version.Text == "" || !f.CheckConstraint(version, constraint.Provider) {
			version = tffile.Constraint{Pos: pos}
		}
		f.Requirements = append(f.Requirements, Requirement{Provider: provider, Origin: origin, Version: version})
	case provider.Type == "test" && !f.Release.Has(feature.TestFiles):
		// This built-in provider served the experiment that test files replaced.
	case provider.Type != "terraform":
		f.AddFault(pos, fmt.Sprintf("there is no built-in provider %s", provider.Type), "")
	case version.Text != "":
		f.AddFault(version.Pos, "the built-in provider takes no version", "delete the version")
	}
}

// resolveProvider resolves a local name. A module inherits no names from its caller.
// The address is zero where the name's entry has a fault, or may not have been seen.
func (f *Folder) resolveProvider(name string) (lockfile.Address, Origin, error) {
	source, origin := name, Implied
	switch entry, declared := f.Entries.Get(name); {
	case declared && entry.Unusable:
		return lockfile.Address{}, origin, nil
	case declared && entry.Source != "":
		source, origin = entry.Source, Declared
	case name == "terraform":
		source = "terraform.io/builtin/terraform"
	case !declared && f.LacksNames:
		return lockfile.Address{}, origin, nil
	}
	provider, err := lockfile.ParseAddress(source, f.Release.Engine)
	return provider, origin, err
}

// ProviderOf resolves NAME or NAME.ALIAS. It gives the zero address for a name that has a fault.
func (f *Folder) ProviderOf(reference string) lockfile.Address {
	provider, _, _ := f.resolveProvider(localName(reference))
	return provider
}
