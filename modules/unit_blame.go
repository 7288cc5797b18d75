package modules

import (
	"go/token"
	"slices"
)

// part gives the unit's module what its own files brought to the root, so that each line is shown where its author can find it.
// visits are those of the root folder.
func (u *unit) part(g *Graph, root *Module, visits []*visit) {
	own := func(pos token.Position) bool { return u.source.Dir == "" || u.Owns(pos.Filename) }
	for _, v := range visits {
		m := v.module
		m.Providers = moveOut(m.Providers, &u.module.Providers, func(r Requirement) bool { return own(r.Version.Pos) })
		m.RequiredVersion = moveOut(m.RequiredVersion, &u.module.RequiredVersion, func(c Constraint) bool { return own(c.Pos) })
		m.Calls = moveOut(m.Calls, &u.module.Calls, func(c *Call) bool { return own(c.Pos) })
	}
	for _, call := range u.module.Calls {
		call.Caller = u.module
	}
	if u.source.Dir != "" {
		u.call.Target = root
	}
	for i, fault := range g.Faults {
		if fault.Module.folder == u.merged && own(fault.Pos) {
			g.Faults[i].Module = u.module
		}
	}
	for i, gap := range g.Gaps {
		if gap.Module.folder == u.merged && own(gap.Pos) {
			g.Gaps[i].Module = u.module
		}
	}
}

// moveOut returns the items that stay. It adds the others to a list, unless they are in it.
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
func (u *unit) relocate(g *Graph) {
	move := func(pos *token.Position) { *pos = u.Origin(*pos) }
	m := u.module
	for i := range m.Providers {
		move(&m.Providers[i].Version.Pos)
	}
	for i := range m.RequiredVersion {
		move(&m.RequiredVersion[i].Pos)
	}
	for _, m := range g.Modules {
		for _, call := range m.Calls {
			move(&call.Pos)
			move(&call.Version.Pos) // which an override may have given to a call in the source
		}
	}
	for i := range g.Faults {
		move(&g.Faults[i].Pos)
	}
	for i := range g.Gaps {
		move(&g.Gaps[i].Pos)
	}
}
