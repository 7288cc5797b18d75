package modules

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

// keepLockedProviders leaves in the graph only the requirements that bear on the Stack's lock file.
//
// Terraform does not check a module's constraints against that file. They stay where they can all be met, so that fix
// chooses a version that meets them.
func (b *stackBuilder) keepLockedProviders() {
	required, asked := map[lockfile.Address]bool{}, map[lockfile.Address]constraint.Set{}
	for _, m := range b.graph.Modules {
		if s := b.configs[m]; s != nil {
			m.Providers = s.requirements
		}
		for _, need := range m.Providers {
			required[need.Provider] = required[need.Provider] || b.configs[m] != nil
			if c := constraint.Of(constraint.Provider, need.Version.Text); c != nil {
				asked[need.Provider] = append(asked[need.Provider], c)
			}
		}
	}
	for _, m := range b.graph.Modules {
		if b.configs[m] == nil {
			m.Providers = slices.DeleteFunc(slices.Clone(m.Providers), func(need Requirement) bool {
				return !required[need.Provider] || asked[need.Provider].Conflict() != nil
			})
		}
	}
}
