package tgeval

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// CallError is the error of a [Function] on which Terragrunt would fail too, with the files and the environment at
// hand. If a function returns any other error, Terragrunt might still succeed.
type CallError struct {
	Message, Hint string
	Missing       Missing
	Uncertain     bool // Terragrunt may succeed after all, as when git ignores the missing file
}

// Error returns the message.
func (e CallError) Error() string { return e.Message }

// ErrArguments is the error for arguments of the wrong number or type.
var ErrArguments = errors.New("wrong arguments")

// Errorf returns the result of an expression that Terragrunt could not evaluate either. try catches it.
func Errorf(at hcl.Expression, format string, args ...any) (cty.Value, hcl.Diagnostics) {
	return cty.DynamicVal, hcl.Diagnostics{
		{Severity: hcl.DiagError, Summary: fmt.Sprintf(format, args...), Subject: at.Range().Ptr()},
	}
}

// callFailed returns the result of a call whose function returned err. The diagnostic carries a [CallError].
func callFailed(call hcl.Expression, name string, err error) (cty.Value, hcl.Diagnostics) {
	callErr, ok := errors.AsType[CallError](err)
	if !ok {
		callErr = CallError{Uncertain: true}
	}
	v, diags := Errorf(call, "%s: %v", name, err)
	diags[0].Extra = callErr
	return v, diags
}

// callErrorIn returns what [callFailed] attached to a diagnostic. For one of HCL's own it returns the zero value,
// which is right: that error is certain, and nothing is missing.
func callErrorIn(diags hcl.Diagnostics) CallError {
	callErr, _ := diags[0].Extra.(CallError)
	return callErr
}

// reasonForError turns the error of an expression into the reason why its value is unknown.
func (ev *Evaluator) reasonForError(diags hcl.Diagnostics) *Reason {
	first := syntax.Diagnostics(ev.filename, diags)[0]
	callErr := callErrorIn(diags)
	reason := &Reason{
		What:    fmt.Sprintf("an expression that fails here (%s)", first.Message),
		Pos:     ev.inFile(first.Pos),
		Missing: callErr.Missing,
	}
	if !callErr.Uncertain {
		reason.Hint, reason.NeedsSetting = callErr.Hint, callErr.Missing.Variable
		reason.Diagnostic = &diag.Diagnostic{Pos: reason.Pos, Message: first.Message, Hint: callErr.Hint}
	}
	return reason
}
