package computed

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// CheckValidations runs the validation blocks of the module's const variables, as Terraform does during init.
// A message has neither the value nor the error_message, which may be built from it, since the value may be a secret.
func (s *Scope) CheckValidations() (faults []diag.Diagnostic, gaps []diag.Gap) {
	if !s.folder.Release.In(feature.ValidatedConstants) {
		return nil, nil
	}
	for _, v := range s.folder.Variables.Items {
		if !v.Const.IsTrue() || !s.reference(v.Address).value.IsWhollyKnown() {
			continue // CheckConstants reports a variable that has no value
		}
		for _, condition := range v.Conditions {
			switch o, racing := s.evaluate(condition), s.racingReference(v.Address, condition); {
			case o.failsAsCondition():
				faults = append(faults, s.failedValidation(v.Address, condition))
			case racing != "":
				why := racing + ", which init may not have evaluated yet"
				gaps = append(gaps, validationGap(v.Address, condition, why))
			case !o.value.IsKnown() && o.hasGap():
				gaps = append(gaps, validationGap(v.Address, condition, o.gap.Reason))
			}
		}
	}
	return faults, gaps
}

// failsAsCondition reports whether the result is sure to be an error, or a value other than true.
func (o evaluation) failsAsCondition() bool {
	if o.hasGap() || o.secret != "" {
		return false
	}
	if !o.value.IsKnown() {
		return o.invalid != ""
	}
	truth, err := convert.Convert(o.value, cty.Bool)
	return err != nil || !truth.RawEquals(cty.True)
}

// racingReference returns the first local value or other const variable that a variable's condition uses, or "".
// Terraform 1.15.5 does not wait for those, so the same init passes on one run and fails on the next.
func (s *Scope) racingReference(address string, condition *tffile.Expression) string {
	for _, ref := range condition.Parse().Variables() {
		name := shape.RefName(ref)
		other, isVariable := s.folder.Variables.Get(name)
		if strings.HasPrefix(name, "local.") || isVariable && name != address && other.Const.IsTrue() {
			return name
		}
	}
	return ""
}

// failedValidation returns the fault of a const variable whose value does not meet a condition.
func (s *Scope) failedValidation(address string, condition *tffile.Expression) diag.Diagnostic {
	value := "its value"
	if s.call != nil {
		value = "its value in " + s.call.Address
	}
	return diag.Diagnostic{
		Pos:     condition.Pos,
		Message: address + " is const, and " + value + " fails this validation",
		Hint:    "give it a value that meets the condition",
	}
}

// validationGap returns the gap of a condition whose result is not known. why names what it depends on.
func validationGap(address string, condition *tffile.Expression, why string) diag.Gap {
	return diag.Gap{
		Kind:   diag.NotEvaluated,
		Pos:    condition.Pos,
		Reason: address + " is const, and its validation depends on " + why,
		Hint:   "write the condition without that, or make it a precondition",
	}
}
