package modules

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// override merges an override file into what the other files have declared.
func (f *folder) override(file *file, ref listedFile) {
	if constraints := f.engineConstraints(file, ref); len(constraints) > 0 {
		f.requiredVersion = slices.Clone(constraints)
	}
	for _, required := range file.requirements {
		for _, entry := range required.entries {
			f.entries.put(entry)
		}
	}
	for _, i := range file.imports {
		f.fault(i.pos, "an import block is in an override file", "move it to another file")
	}
	for _, p := range file.providers {
		if _, ok := f.providers.get(p.address); !ok && !p.aliased {
			f.providers.put(p) // a default configuration exists even where no block does
		}
	}
	f.providers.override(f, file.providers, func(base *providerBlock, over providerBlock) {
		base.version, base.empty = cmp.Or(over.version, base.version), base.empty && over.empty
	})
	f.resources.override(f, slices.DeleteFunc(slices.Clone(file.resources), f.skipsOverride), func(base *resourceBlock, over resourceBlock) {
		base.provider = cmp.Or(over.provider, base.provider)
	})
	f.calls.override(f, file.calls, f.overrideCall)
	f.variables.override(f, file.variables, overrideVariable)
	f.locals.override(f, file.values, func(base *namedValue, over namedValue) { base.value = over.value })
}

func (f *folder) skipsOverride(r resourceBlock) bool {
	return !f.release.has(ephemeralOverrides) && strings.HasPrefix(r.address, "ephemeral.")
}

func (f *folder) overrideCall(base *callBlock, over callBlock) {
	// Releases that do not compute sources check a call as they read it, before any override.
	if base.source == nil || !f.release.has(computedSources) && (over.source != nil || over.version != nil) {
		if t := resolve(*base, f.release, f.release.uncomputed); t.fault != nil {
			f.faults = append(f.faults, *t.fault)
		}
	}
	base.source, base.version = cmp.Or(over.source, base.source), cmp.Or(over.version, base.version)
	base.arguments = maps.Clone(base.arguments)
	maps.Copy(base.arguments, over.arguments)
	if len(over.providers) > 0 {
		base.providers, base.passesUnknown = over.providers, false
	} else if over.passesUnknown {
		base.passesUnknown = true
	}
}

func overrideVariable(base *variableBlock, over variableBlock) {
	base.fallback, base.typ = cmp.Or(over.fallback, base.fallback), cmp.Or(over.typ, base.typ)
	base.isConst, base.nullable = cmp.Or(over.isConst, base.isConst), cmp.Or(over.nullable, base.nullable)
	base.sensitive, base.ephemeral = cmp.Or(over.sensitive, base.sensitive), cmp.Or(over.ephemeral, base.ephemeral)
}
