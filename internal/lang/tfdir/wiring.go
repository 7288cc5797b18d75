package tfdir

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
)

// checkImports refuses an import that names another provider than its resource does.
func (m *merger) checkImports() {
	f := m.folder
	if !f.Release.In(feature.Listed) {
		return
	}
	for _, i := range f.Imports {
		if i.InChild || i.Provider == "" || i.Keyed && !f.Release.In(feature.CheckedImportKeys) {
			continue
		}
		target, declared := m.resources.Get(i.Target)
		if declared && (target.Provider != i.Provider || target.Alias != i.Alias) {
			named := shape.ProviderRef{Name: i.Provider, Alias: i.Alias}
			message := fmt.Sprintf("the import names the provider %s, and %s does not", named, i.Target)
			f.AddFault(i.Pos, message, "name the provider in the resource, and not in the import")
		}
	}
}

// checkProviderKeys requires an instance key wherever a provider with for_each is used, and nowhere else.
func (m *merger) checkProviderKeys() {
	f := m.folder
	if !f.Release.Has(feature.ProviderForEach) || !f.Release.In(feature.Listed) {
		return
	}
	for _, r := range m.resources.Items {
		if r.Alias != "" {
			m.checkProviderKey(r.Pos, r.Provider+"."+r.Alias, r.Keyed)
		}
	}
	for _, call := range f.Calls.Items {
		for _, passed := range call.Providers {
			m.checkProviderKey(passed.Pos, passed.InParent, passed.Keyed)
		}
	}
}

// checkProviderKey checks one use of NAME or NAME.ALIAS. keyed says that a key follows it.
func (m *merger) checkProviderKey(pos diag.Span, reference string, keyed bool) {
	p, configured := m.folder.Providers.Get("provider." + reference)
	switch repeated := configured && p.ForEach != nil && p.Aliased; {
	case repeated && !keyed:
		message := fmt.Sprintf("the provider %s has for_each, and is used with no key", reference)
		m.folder.AddFault(pos, message, "write "+reference+"[KEY]")
	case keyed && !repeated:
		message := fmt.Sprintf("the provider %s is used with a key, and has no for_each in this module", reference)
		m.folder.AddFault(pos, message, "write "+reference)
	}
}
