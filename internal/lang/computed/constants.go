package computed

import (
	"fmt"
	"iter"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// CheckConstants evaluates the module's const variables, as init does even for those that no source uses.
func (s *Scope) CheckConstants() (faults []diag.Diagnostic, gaps []diag.Gap) {
	for v, o := range s.constants() {
		switch {
		case o.value.IsWhollyKnown() && !s.usesDynamicEagerly(o):
		case o.hasGap():
			gaps = append(gaps, diag.Gap{
				Kind:   diag.NotEvaluated,
				Pos:    v.Pos,
				Reason: "a const variable depends on " + o.gap.Reason,
				Hint:   o.gap.Hint,

				NeedsSetting: o.gap.NeedsSetting,
			})
		case o.dynamic != "":
			faults = append(faults, diag.Diagnostic{
				Kind:    diag.NonConstant,
				Pos:     v.Pos,
				Message: fmt.Sprintf("%s is const, and its value uses %s", v.Address, o.dynamic),
				Hint:    "give it a constant, or remove const",
			})
		}
	}
	return faults, gaps
}

// InvalidConstants returns a fault for each const variable whose value is missing, fails or does not fit.
// Another check often has better words for the same cause.
func (s *Scope) InvalidConstants() (faults []diag.Diagnostic) {
	for v, o := range s.constants() {
		if o.invalid == "" || o.hasGap() {
			continue
		}
		pos := v.Pos
		if argument := s.argument(v.Name()); argument != nil {
			pos = argument.Pos
		}
		message := fmt.Sprintf("%s is const, and init cannot evaluate it: %s", v.Address, o.invalid)
		faults = append(faults, diag.Diagnostic{Pos: pos, Message: message})
	}
	return faults
}

// constants evaluates each const variable, in a release that has them.
func (s *Scope) constants() iter.Seq2[*tffile.Variable, evaluation] {
	return func(yield func(*tffile.Variable, evaluation) bool) {
		if !s.folder.Release.Has(feature.ConstArgument) {
			return
		}
		for i := range s.folder.Variables.Items {
			if v := &s.folder.Variables.Items[i]; v.Const.IsTrue() && !yield(v, s.reference(v.Address)) {
				return
			}
		}
	}
}

// usesDynamicEagerly reports whether the release stops at a reference that it does not know, although the value has no
// need of it.
func (s *Scope) usesDynamicEagerly(o evaluation) bool {
	return o.dynamic != "" && s.folder.Release.Has(feature.EagerReferences)
}
