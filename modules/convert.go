package modules

import (
	"github.com/lockaudit/lockaudit/internal/graph"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// The types of this package never change incompatibly, and those of the internal graph change with every feature.
// This file copies between the two.

func (o Options) internal() graph.Options {
	opts := graph.Options{Engine: o.Engine, Version: o.Version, DataDir: o.DataDir, Getenv: o.Getenv, Lock: o.Lock.internal(), KeepLocked: o.KeepLocked}
	if o.Fetch != nil {
		opts.Fetch = func(source, version string) graph.Download { return o.Fetch(source, version).internal() }
	}
	return opts
}

func (d Download) internal() graph.Download {
	download := graph.Download{Files: d.Files, Dir: d.Dir, Version: d.Version, Commit: d.Commit, Hash: d.Hash}
	if f := d.Fault; f != nil {
		download.Fault = &diag.Fault{Kind: diag.FaultKind(f.Kind), Message: f.Message, Hint: f.Hint}
	}
	if g := d.Gap; g != nil {
		download.Gap = &diag.Gap{Kind: diag.GapKind(g.Kind), Reason: g.Reason, Hint: g.Hint}
	}
	return download
}

// publisher copies each module, call and package once, so that pointers which are equal stay equal.
type publisher struct {
	modules  map[*graph.Module]*Module
	calls    map[*graph.Call]*Call
	packages map[*graph.Package]*Package
}

func publish(g *graph.Graph) *Graph {
	p := publisher{map[*graph.Module]*Module{}, map[*graph.Call]*Call{}, map[*graph.Package]*Package{}}
	return &Graph{Modules: each(g.Modules, p.module), Faults: each(g.Faults, p.fault), Gaps: each(g.Gaps, p.gap), Empty: g.Empty, built: g}
}

func (p publisher) module(m *graph.Module) *Module {
	return copyOnce(p.modules, m, func() Module {
		return Module{
			Dir: m.Dir, Via: p.call(m.Via), Package: p.pack(m.Package), Calls: each(m.Calls, p.call),
			Providers: each(m.Providers, requirementOf), RequiredVersion: each(m.RequiredVersion, constraintOf),
		}
	})
}

func (p publisher) call(c *graph.Call) *Call {
	return copyOnce(p.calls, c, func() Call {
		return Call{
			Name: c.Name, Caller: p.module(c.Caller), Pos: c.Pos.Begin(), Source: Source{SourceKind(c.Source.Kind), c.Source},
			Version: constraintOf(c.Version), Target: p.module(c.Target), Outdated: c.Outdated, Locked: p.pack(c.Locked),
		}
	})
}

func (p publisher) pack(pkg *graph.Package) *Package {
	return copyOnce(p.packages, pkg, func() Package {
		return Package{Name: pkg.Name, Version: pkg.Version, Commit: pkg.Commit, Hash: pkg.Hash, Dir: pkg.Dir, Grown: pkg.Grown}
	})
}

func (p publisher) fault(f graph.Fault) Fault {
	return Fault{Kind: FaultKind(f.Kind), Module: p.module(f.Module), Pos: f.Pos.Begin(), Message: f.Message, Hint: f.Hint, TooNew: f.TooNew}
}

func (p publisher) gap(g graph.Gap) Gap {
	return Gap{Kind: GapKind(g.Kind), Module: p.module(g.Module), Pos: g.Pos.Begin(), Reason: g.Reason, Hint: g.Hint, BeyondLimit: g.BeyondLimit}
}

func requirementOf(n tfdir.Need) Requirement {
	return Requirement{n.Provider, Origin(n.Origin), constraintOf(n.Version)}
}

func constraintOf(c tffile.Constraint) Constraint { return Constraint{c.Text, c.Pos.Begin()} }

// copyOnce notes the copy before it fills it in, since modules and calls point at each other.
func copyOnce[From, To any](copies map[*From]*To, original *From, fill func() To) *To {
	if original != nil && copies[original] == nil {
		copied := new(To)
		copies[original] = copied
		*copied = fill()
	}
	return copies[original]
}

func each[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
