package computed

import (
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// CheckValidations holds the module's const variables against their own conditions, as Terraform does during init.
// A message has neither the value nor the error_message, which may be built from it, since the value may be a secret.
func (s *Scope) CheckValidations() (faults []diag.Fault) {
	if !s.folder.Release.In(feature.ValidatedConstants) {
		return nil
	}
	for _, v := range s.folder.Variables.Items {
		if !v.Const.IsTrue() {
			continue
		}
		for _, condition := range v.Conditions {
			if s.isFalse(condition) {
				faults = append(faults, s.failedValidation(v.Address, condition))
			}
		}
	}
	return faults
}

// isFalse reports whether a condition is false, with nothing in it that could not be evaluated.
func (s *Scope) isFalse(condition *tffile.Expression) bool {
	o := s.value(condition)
	text, _ := syntax.AsString(o.value)
	return text == "false" && o.obstacles == obstacles{}
}

func (s *Scope) failedValidation(address string, condition *tffile.Expression) diag.Fault {
	value := "its value"
	if s.call != nil {
		value = "its value in " + s.call.Address
	}
	return diag.Fault{
		Pos: condition.Pos, Message: address + " is const, and " + value + " fails this validation",
		Hint: "give it a value that meets the condition",
	}
}
