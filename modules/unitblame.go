package modules

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// isOwn reports whether a file is the unit's own or generated, and so no part of its source.
func (a *unitBuilder) isOwn(file string) bool { return a.source.Dir == "" || a.layout.Owns(file) }

// takeOwnLines moves to the unit's own module whatever its own files brought to the root folder,
// so that each line is shown where its author can find it. modules are those of the root folder.
func (a *unitBuilder) takeOwnLines(modules []*Module) {
	for _, m := range modules {
		m.Providers = moveOut(m.Providers, &a.own.Providers, func(n Requirement) bool {
			return a.isOwn(n.Version.Pos.Filename)
		})
		m.RequiredVersion = moveOut(m.RequiredVersion, &a.own.RequiredVersion, func(c tffile.Constraint) bool {
			return a.isOwn(c.Pos.Filename)
		})
		m.Calls = moveOut(m.Calls, &a.own.Calls, func(c *Call) bool { return a.isOwn(c.Pos.Filename) })
	}
	for _, call := range a.own.Calls {
		call.Caller = a.own
	}
	if a.source.Dir != "" {
		a.call.Target = modules[0]
	}
	for i, fault := range a.graph.Faults {
		if slices.Contains(modules, fault.Module) && a.isOwn(fault.Pos.Filename) {
			a.graph.Faults[i].Module = a.own
		}
	}
	for i, gap := range a.graph.Gaps {
		if slices.Contains(modules, gap.Module) && a.isOwn(gap.Pos.Filename) {
			a.graph.Gaps[i].Module = a.own
		}
	}
}

// moveOut returns the items that stay. It adds the others to a list, unless that list has them already.
func moveOut[T comparable](items []T, to *[]T, moves func(T) bool) (staying []T) {
	for _, item := range items {
		if !moves(item) {
			staying = append(staying, item)
		} else if !slices.Contains(*to, item) {
			*to = append(*to, item)
		}
	}
	return staying
}

// relocate turns each position in a generated file into the one where that line was written.
func (a *unitBuilder) relocate() {
	move := func(pos *diag.Span) { *pos = a.layout.Origin(*pos) }
	for i := range a.own.Providers {
		move(&a.own.Providers[i].Version.Pos)
	}
	for i := range a.own.RequiredVersion {
		move(&a.own.RequiredVersion[i].Pos)
	}
	for _, m := range a.graph.Modules {
		for _, call := range m.Calls {
			written := *call.Written
			move(&written.Pos)
			move(&written.Version.Pos) // a generated override may have given a version to a call in the source
			if written != *call.Written {
				call.Written = new(written)
			}
		}
	}
	for i := range a.graph.Faults {
		move(&a.graph.Faults[i].Pos)
	}
	for i := range a.graph.Gaps {
		move(&a.graph.Gaps[i].Pos)
	}
}
