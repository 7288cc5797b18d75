package tfdir

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// override merges an override file into what the other files have declared.
func (m *merger) override(file *tffile.File, ref tffile.Ref) {
	f := m.folder
	if constraints := EngineConstraints(f.Release, file, ref); len(constraints) > 0 {
		if !f.Release.In(feature.KeptEngineConstraints) {
			f.RequiredVersion = nil
		}
		f.RequiredVersion = append(f.RequiredVersion, constraints...)
	}
	for _, required := range file.Requirements {
		for _, entry := range required.Entries {
			f.Entries.Put(entry)
		}
	}
	if len(file.Backends) > 0 {
		f.backendType = file.BackendType
	}
	for _, p := range file.Providers {
		if _, ok := f.Providers.Get(p.Address); !ok && !p.Aliased {
			f.Providers.Put(p) // a default configuration exists even where no block does
		}
	}
	f.Providers.override(f, file.Providers, overrideProvider)
	resources := slices.DeleteFunc(slices.Collect(file.Resources.All()), m.ignoresOverride)
	m.resources.override(f, resources, overrideResource)
	f.Calls.override(f, file.Calls, m.overrideCall)
	f.Variables.override(f, file.Variables, m.overrideVariable)
	m.names.override(f, file.Outputs, func(*tffile.Declaration, tffile.Declaration) {})
	f.Locals.override(f, file.Values, func(base *tffile.NamedValue, over tffile.NamedValue) { base.Value = over.Value })
}

// ignoresOverride reports whether the release passes over this block in an override file.
func (m *merger) ignoresOverride(r tffile.Resource) bool {
	return !m.folder.Release.Has(feature.EphemeralOverrides) && strings.HasPrefix(r.Address, "ephemeral.")
}

func overrideProvider(base *tffile.Provider, over tffile.Provider) {
	base.Version = cmp.Or(over.Version, base.Version)
	base.Empty = base.Empty && over.Empty
}

func overrideResource(base *tffile.Resource, over tffile.Resource) {
	if over.Provider != "" {
		base.Provider, base.Alias, base.Keyed = over.Provider, over.Alias, over.Keyed
	}
}

func (m *merger) overrideCall(base *tffile.Call, over tffile.Call) {
	f := m.folder
	// A release that does not compute sources checks a call as it reads it, so an override cannot mend its faults.
	if base.Source == nil || !f.Release.Has(feature.ComputedSources) && (over.Source != nil || over.Version != nil) {
		if t := Resolve(*base, f.Release, oldReleaseEvaluator(f.Release)); t.Fault != nil {
			f.Faults = append(f.Faults, *t.Fault)
		}
	}
	base.Source, base.Version = cmp.Or(over.Source, base.Source), cmp.Or(over.Version, base.Version)
	if base.Overridden == nil {
		base.Overridden = base.Arguments
	}
	base.Arguments = maps.Clone(base.Arguments)
	maps.Copy(base.Arguments, over.Arguments)
	if len(over.Providers) > 0 {
		base.Providers, base.PassesUnknown = over.Providers, false
	} else if over.PassesUnknown {
		base.PassesUnknown = true
	}
}

func (m *merger) overrideVariable(base *tffile.Variable, over tffile.Variable) {
	f := m.folder
	for _, fault := range f.faultsInRelease(shape.CheckOverride(variableArgs(*base), variableArgs(over))) {
		f.AddFault(over.Pos, "with this override, "+fault.Message, fault.Hint)
	}
	base.Default, base.Type = cmp.Or(over.Default, base.Default), cmp.Or(over.Type, base.Type)
	base.Const, base.Nullable = cmp.Or(over.Const, base.Const), cmp.Or(over.Nullable, base.Nullable)
	base.Sensitive, base.Ephemeral = cmp.Or(over.Sensitive, base.Sensitive), cmp.Or(over.Ephemeral, base.Ephemeral)
}

// variableArgs parses a variable's type, default and nullable arguments, which must agree with each other.
func variableArgs(v tffile.Variable) shape.VariableArgs {
	parse := func(e *tffile.Expression) hcl.Expression {
		if e == nil {
			return nil
		}
		return e.Parse()
	}
	return shape.VariableArgs{Type: parse(v.Type), Default: parse(v.Default), Nullable: parse(v.Nullable)}
}
