package modules

import (
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// checkStaticValues evaluates what init wants a value for besides sources: const variables and a provider's for_each.
func (w *walk) checkStaticValues(v *visit) {
	if w.inTests && !w.release.Has(feature.RunVariables) {
		return
	}
	faults, gaps := v.scope.CheckConstants()
	if w.inTests {
		gaps = nil // a run may leave a variable without a value
	}
	w.graph.addAll(v.module, faults, gaps)
	w.checkValidations(v)
	if w.root.Copied || w.root.Component {
		return // a value may be a placeholder, or come from outside the module
	}
	if len(v.scope.InvalidConstants()) > 0 {
		w.unevaluated = append(w.unevaluated, v)
	}
	if !w.inTests {
		faults, gaps = v.scope.CheckProviders()
		w.graph.addAll(v.module, faults, gaps)
	}
}

// addInvalidConstants reports the const variables that init cannot evaluate, unless another fault may be their cause.
func (w *walk) addInvalidConstants() {
	if len(w.graph.Faults) == 0 {
		for _, v := range w.unevaluated {
			w.graph.addAll(v.module, v.scope.InvalidConstants(), nil)
		}
	}
}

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
