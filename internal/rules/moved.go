package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/modules"
)

// successor returns the provider that has most likely taken the place of one which the code no longer names, or nil.
// That is the only one of the same type that the code does name, in another namespace or at another host.
func successor(r *facts.Root, p *facts.Provider) (next *facts.Provider) {
	inCode := func(p *facts.Provider) bool {
		return slices.ContainsFunc(p.Requirements, func(d modules.VersionRequirement) bool {
			return d.Origin != tfdir.InState
		})
	}
	if inCode(p) {
		return nil
	}
	for _, other := range r.Providers {
		if other.Address.Type == p.Address.Type && inCode(other) {
			if next != nil {
				return nil
			}
			next = other
		}
	}
	return next
}

// movesState gives a hit its remedy if it is about a provider that has moved, and that only the local state still
// names. Locking that provider would not help: its old address is often gone, and the resources would stay with it.
func movesState(r *facts.Root, p *facts.Provider, h *Hit) bool {
	next := successor(r, p)
	if next == nil || len(p.Requirements) == 0 {
		return false
	}
	h.Advice = fmt.Sprintf("the code now uses %s, so move the resources in the state to it:", name(r, next))
	h.Command, h.Mendable = r.Command(fmt.Sprintf("state replace-provider %s %s", p.Address, next.Address)), false
	return true
}
