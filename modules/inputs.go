package modules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// InputMismatch is a diagnostic about the arguments of a call, with the names that it is about.
type InputMismatch struct {
	Diagnostic
	Unknown string   // an argument that is no variable of the module, or ""
	Missing []string // or else the required variables that get no value
}

// inputFaults returns the diagnostics of a call's unknown and missing arguments.
func inputFaults(call *tffile.Call, child *tfdir.Folder) (faults []diag.Diagnostic) {
	for _, m := range inputMismatchesOf(call, child) {
		faults = append(faults, m.Diagnostic)
	}
	return faults
}

// inputMismatchesOf returns a call's unknown and missing arguments. A misspelt argument is one mismatch, and not two.
func inputMismatchesOf(call *tffile.Call, child *tfdir.Folder) (mismatches []InputMismatch) {
	unknown, missing := child.MismatchedInputs(call)
	for _, name := range unknown {
		hint := "delete the argument, or declare the variable in that module"
		if meant, near := text.Nearest(name, unsetVariables(call, child)); near {
			hint = "write " + meant
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == meant })
		}
		mismatches = append(mismatches, InputMismatch{Unknown: name, Diagnostic: Diagnostic{
			Pos:     call.Arguments[name].Pos,
			Message: fmt.Sprintf("%s sets %s, which is no variable of that module", call.Address, name),
			Hint:    hint,
		}})
	}
	if len(missing) > 0 {
		hint := "add " + missing[0] + " = ... to the call"
		if call.Arguments[missing[0]] != nil {
			hint += "; an override file cannot be the only one to set it"
		}
		mismatches = append(mismatches, InputMismatch{Missing: missing, Diagnostic: Diagnostic{
			Pos:     call.Pos,
			Message: fmt.Sprintf("%s does not set %s, which that module requires", call.Address, text.Some(missing, 6)),
			Hint:    hint,
		}})
	}
	return mismatches
}

// unsetVariables returns the names of a module's variables that a call gives no value.
func unsetVariables(call *tffile.Call, child *tfdir.Folder) (names []string) {
	for _, v := range child.Variables.Items {
		if call.Arguments[v.Name()] == nil {
			names = append(names, v.Name())
		}
	}
	return names
}
