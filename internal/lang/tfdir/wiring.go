package tfdir

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
)

// checkImports refuses an import that names another provider than its resource does.
func (f *Folder) checkImports() {
	for _, i := range f.Imports {
		target, declared := f.resources.Get(i.Target)
		if !declared || i.InChild || i.Provider == "" || !f.Release.In(feature.Listed) ||
			i.Keyed && !f.Release.In(feature.CheckedImportKeys) {
			continue
		}
		if target.Provider != i.Provider || target.Alias != i.Alias {
			f.AddFault(i.Pos, fmt.Sprintf("the import names the provider %s, and %s does not",
				shape.ProviderRef{Name: i.Provider, Alias: i.Alias}, i.Target),
				"name the provider in the resource, and not in the import")
		}
	}
}

// checkInstances demands a key wherever a provider with for_each is used, and nowhere else.
func (f *Folder) checkInstances() {
	if !f.Release.Has(feature.ProviderForEach) || !f.Release.In(feature.Listed) {
		return
	}
	for _, r := range f.resources.Items {
		if r.Alias != "" {
			f.checkInstance(r.Pos, r.Provider+"."+r.Alias, r.Keyed)
		}
	}
	for _, call := range f.Calls.Items {
		for _, passed := range call.Providers {
			f.checkInstance(passed.Pos, passed.InParent, passed.Keyed)
		}
	}
}

func (f *Folder) checkInstance(pos diag.Span, reference string, keyed bool) {
	p, configured := f.Providers.Get("provider." + reference)
	switch repeated := configured && p.ForEach && p.Aliased; {
	case repeated && !keyed:
		f.AddFault(pos, fmt.Sprintf("the provider %s has for_each, and is used with no key", reference),
			"write "+reference+"[KEY]")
	case keyed && !repeated:
		f.AddFault(pos, fmt.Sprintf("the provider %s is used with a key, and has no for_each in this module",
			reference), "write "+reference)
	}
}
