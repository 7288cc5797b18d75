package computed

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// CheckValues returns what init refuses in the root's variables files.
// It looks only at the strongest value of each declared variable.
func (s *Scope) CheckValues() (faults []diag.Diagnostic) {
	if !s.folder.Release.In(feature.CheckedValues) {
		return nil
	}
	seen := map[string]bool{}
	for _, file := range slices.Backward(s.root.Values) {
		if file.Broken {
			break // it may replace any value of a weaker file
		}
		for _, line := range file.Values {
			if v, declared := s.folder.Variables.Get(line.Address); declared && !seen[line.Address] {
				seen[line.Address] = true
				faults = append(faults, s.checkValue(v, line.Value)...)
			}
		}
	}
	return faults
}

// checkValue returns the fault of a line in a variables file that is no constant, or does not fit a const variable.
func (s *Scope) checkValue(v *tffile.Variable, value *tffile.Expression) []diag.Diagnostic {
	if !value.Pos.IsValid() {
		return nil // it is from the command line
	}
	expr := value.Parse()
	switch _, diags := eval.Evaluate(expr, nil); {
	case eval.Exceeded(diags):
	case diags.HasErrors() && shape.Dependency(expr) != "":
		message := fmt.Sprintf("the value of %s must be a constant, and uses %s", v.Address, shape.Dependency(expr))
		const hint = "write the value itself, or work it out in a local value"
		return []diag.Diagnostic{{Pos: value.Pos, Message: message, Hint: hint}}
	case v.Const.IsTrue() && s.reference(v.Address).invalid != "": // only a const variable gets its type during init
		return []diag.Diagnostic{{Pos: value.Pos, Message: s.reference(v.Address).invalid}}
	}
	return nil
}
