package modules

import (
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// checkValidations runs the validation blocks of a module's const variables. It passes over the modules of tests and of
// a Stack's components, which get their values after init.
func (w *walk) checkValidations(v *visit) {
	if w.inTests || w.root.Component {
		return
	}
	faults, gaps := v.scope.CheckValidations()
	w.graph.addAll(v.module, nil, gaps)
	for _, fault := range faults {
		// A condition in a generated file may hold a placeholder for a part that is not known.
		if file := fault.Pos.Filename; workspace.IsMounted(file) && path.Dir(file) != v.module.Dir {
			w.graph.AddGap(v.module, diag.Gap{
				Kind:   diag.NotAssembled,
				Pos:    fault.Pos,
				Reason: "a const variable may fail this generated validation",
				Hint:   "check its value, or declare the variable in a file that is not generated",
			})
		} else {
			w.graph.addFault(v.module, fault)
		}
	}
}
