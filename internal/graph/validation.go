package graph

import (
	"path"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// checkValidations passes over the modules of tests and of a Stack's components, which get their values after init.
func (w *walk) checkValidations(v *visit) {
	if w.inTests || w.root.Component {
		return
	}
	for _, fault := range v.scope.CheckValidations() {
		// A condition in a generated file may hold a placeholder for a part that is not known.
		file := fault.Pos.Filename
		if generated := workspace.IsMounted(file) && path.Dir(file) != v.module.Dir; !generated {
			w.Graph.AddFault(v.module, fault)
		}
	}
}
