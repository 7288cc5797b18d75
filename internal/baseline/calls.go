package baseline

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/modules"
)

// mismatchesOf returns what does not fit in those calls of a root that the change touches, in the caller or in the
// module. No other call is worth the parse. other is the root on the other side of the change, or nil.
func mismatchesOf(s *sides, r, other *facts.Root) (found []facts.Mismatch) {
	hasChanged := func(m *modules.Module) bool {
		if m.Package == nil {
			return s.change().touches(m.Dir)
		}
		return other == nil || !slices.ContainsFunc(other.Graph.Modules, func(o *modules.Module) bool {
			return o.Package != nil && o.Dir == m.Dir
		})
	}
	for _, m := range r.Graph.Modules {
		for _, call := range m.Calls {
			if call.Target == nil || !hasChanged(m) && !hasChanged(call.Target) {
				continue
			}
			for _, mismatch := range call.Mismatches() {
				found = append(found, facts.Mismatch{Mismatch: mismatch, Call: call})
			}
		}
	}
	return found
}
