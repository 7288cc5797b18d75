package modules

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// isOwn reports whether a file is the unit's own or generated, and so no part of its source.
func (b *unitBuilder) isOwn(file string) bool { return b.source.Dir == "" || b.layout.Owns(file) }

// moveToOwnModule moves to the unit's own module whatever its own files brought to the root folder,
// so that each line is shown where its author can find it. modules are those of the root folder.
func (b *unitBuilder) moveToOwnModule(modules []*Module) {
	for _, m := range modules {
		m.Providers = moveOut(m.Providers, &b.own.Providers, func(n Requirement) bool {
			return b.isOwn(n.Version.Pos.Filename)
		})
		m.RequiredVersion = moveOut(m.RequiredVersion, &b.own.RequiredVersion, func(c tffile.Constraint) bool {
			return b.isOwn(c.Pos.Filename)
		})
		m.Calls = moveOut(m.Calls, &b.own.Calls, func(c *Call) bool { return b.isOwn(c.Pos.Filename) })
	}
	for _, call := range b.own.Calls {
		call.Caller = b.own
	}
	if b.source.Dir != "" {
		b.call.Target = modules[0]
	}
	for i, fault := range b.graph.Faults {
		if slices.Contains(modules, fault.Module) && b.isOwn(fault.Pos.Filename) {
			b.graph.Faults[i].Module = b.own
		}
	}
	for i, gap := range b.graph.Gaps {
		if slices.Contains(modules, gap.Module) && b.isOwn(gap.Pos.Filename) {
			b.graph.Gaps[i].Module = b.own
		}
	}
}

// moveOut appends the items for which moves is true to another list, unless that has them
// already, and returns the rest.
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

// relocateGenerated turns each position in a generated file into the one where that line was written.
func (b *unitBuilder) relocateGenerated() {
	move := func(pos *diag.Span) { *pos = b.layout.Origin(*pos) }
	for i := range b.own.Providers {
		move(&b.own.Providers[i].Version.Pos)
	}
	for i := range b.own.RequiredVersion {
		move(&b.own.RequiredVersion[i].Pos)
	}
	for _, m := range b.graph.Modules {
		for _, call := range m.Calls {
			written := *call.WrittenCall
			move(&written.Pos)
			move(&written.Version.Pos) // a generated override may have given a version to a call in the source
			if written != *call.WrittenCall {
				call.WrittenCall = new(written)
			}
			if call.site != nil {
				call.site.origin = b.layout.Origin
			}
		}
	}
	for i := range b.graph.Faults {
		move(&b.graph.Faults[i].Pos)
	}
	for i := range b.graph.Gaps {
		move(&b.graph.Gaps[i].Pos)
	}
}
