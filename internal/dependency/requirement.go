package dependency

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// requirement is a line in a downloaded module, or in one that it calls, that asks for a provider or the engine.
type requirement struct {
	provider   *lockfile.Address // nil for the engine
	constraint *constraint.Constraint
	at         *report.Location
}

// requirementsBelow returns the requirements of a call's module, as the graph of a root has it. Of those that repeat
// each other it keeps the first, and it leaves out the lines of a Terragrunt unit's own files.
func requirementsBelow(r *facts.Root, call *modules.Call) (all []requirement) {
	if call.Target == nil {
		return nil
	}
	for _, m := range call.Target.Below() {
		add := func(provider *lockfile.Address, c *constraint.Constraint, pos diag.Span) {
			isSame := func(other requirement) bool {
				return other.constraint == c && (other.provider == provider ||
					other.provider != nil && provider != nil && *other.provider == *provider)
			}
			if slices.ContainsFunc(all, isSame) {
				return
			}
			if site := r.Site(m, pos); site.Downloaded() {
				all = append(all, requirement{provider, c, &site.At})
			}
		}
		for _, need := range m.Providers {
			add(&need.Provider, constraint.Of(constraint.Provider, need.Version.Text), need.Version.Pos)
		}
		for _, c := range m.RequiredVersion {
			add(nil, constraint.Of(constraint.Engine, c.Text), c.Pos)
		}
	}
	return all
}

// moduleRelease is all that the requirements of a release depend on, so that hundreds of like calls share one reading.
type moduleRelease struct {
	engine  facts.Engine
	source  string
	release string
	caller  *modules.Call // nil unless the caller has a say: see [dependsOnCaller]
}

// dependsOnCaller reports whether what a call's module requires may be another thing for another caller: a Terragrunt
// unit lays its files over its source, and an argument may decide a source inside the module.
func dependsOnCaller(call *modules.Call) bool {
	isComputed := func(c *modules.Call) bool { return c.Source.Computed() }
	hasComputedCall := func(m *modules.Module) bool { return slices.ContainsFunc(m.Calls, isComputed) }
	return call.AsRoot || call.Target != nil && slices.ContainsFunc(call.Target.Below(), hasComputedCall)
}

// requirements returns what another release of a call's module requires. It takes a download.
func (c *Catalog) requirements(ctx context.Context, u Use, engine facts.Engine, r Release) ([]requirement, error) {
	key := moduleRelease{
		engine:  facts.Engine{Name: engine.Name, Version: engine.Version},
		source:  u.Call.Source.Actual().WithRef(""),
		release: r.Name,
	}
	if dependsOnCaller(u.Call) {
		key.caller = u.Call
	}
	return c.required.Get(key, func() ([]requirement, error) {
		t, err := c.try(ctx, u, engine, r)
		return requirementsBelow(u.Root, t.call), err
	})
}
