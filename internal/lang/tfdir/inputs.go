package tfdir

import (
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// MismatchedInputs compares a call's arguments with the variables of its module f, which must be [Folder.Complete].
// It returns the arguments that name no variable, and the required variables that get no value. Every release refuses
// both, though not all do so during init.
func (f *Folder) MismatchedInputs(call *tffile.Call) (unknown, missing []string) {
	// Once an override file touches a call, the engines pass over its unknown arguments, and look for the required ones
	// in the first block alone.
	given := call.Arguments
	if call.Overridden != nil {
		given = call.Overridden
	}
	for _, name := range call.Inputs() {
		if _, declared := f.Variables.Get("var." + name); !declared && call.Overridden == nil {
			unknown = append(unknown, name)
		}
	}
	for i := range f.Variables.Items {
		if v := &f.Variables.Items[i]; v.Required() && given[v.Name()] == nil && !call.Recorded {
			missing = append(missing, v.Name())
		}
	}
	return unknown, missing
}

// InitNeedsInput reports whether an init that checks inputs refuses a call for the lack of a required variable.
func (f *Folder) InitNeedsInput(name string) bool {
	v, declared := f.Variables.Get("var." + name)
	return f.Release.In(feature.CheckedPlainInputs) || declared && v.Const.IsTrue()
}
