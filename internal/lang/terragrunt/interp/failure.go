package interp

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// Refusal is the error of a [Function] on which Terragrunt would fail too, with the files and the environment at hand.
// Any other error may be lockaudit's alone.
type Refusal struct {
	Message, Hint string
	trace.Lack
	Unsure bool // Terragrunt may get past it, as where git ignores the file that is lacking
}

func (r Refusal) Error() string { return r.Message }

// unsure is the Extra of a diagnostic that Terragrunt may not have. A diagnostic without it is sure, as HCL's own are.
type unsure struct{}

// Failure is the result of an expression that Terragrunt could not evaluate either. try catches it.
func Failure(at hcl.Expression, format string, args ...any) (cty.Value, hcl.Diagnostics) {
	return cty.DynamicVal, hcl.Diagnostics{
		{Severity: hcl.DiagError, Summary: fmt.Sprintf(format, args...), Subject: at.Range().Ptr()},
	}
}

// failureOf is [Failure] for the error of a function.
func failureOf(call hcl.Expression, name string, err error) (cty.Value, hcl.Diagnostics) {
	v, diags := Failure(call, "%s: %v", name, err)
	if refusal, sure := errors.AsType[Refusal](err); sure {
		diags[0].Extra = refusal
	} else {
		diags[0].Extra = unsure{}
	}
	return v, diags
}

func isSure(diags hcl.Diagnostics) bool {
	_, doubtful := diags[0].Extra.(unsure)
	return !doubtful && !refusalIn(diags).Unsure
}

// refusalIn returns zero for a failure that is HCL's own.
func refusalIn(diags hcl.Diagnostics) Refusal {
	refusal, _ := diags[0].Extra.(Refusal)
	return refusal
}

// doubtAbout turns a failure into the reason for an unknown value.
func (in *Evaluator) doubtAbout(diags hcl.Diagnostics) *trace.Doubt {
	problem := syntax.Diagnostics(in.file.Name, diags)[0]
	d := &trace.Doubt{
		What: fmt.Sprintf("an expression that fails here (%s)", problem.Message), Pos: in.file.Locate(problem.Pos),
	}
	refusal := refusalIn(diags)
	d.Lack = refusal.Lack
	if isSure(diags) {
		d.Failure, d.Remedy = problem.Message, refusal.Hint
		d.NeedsSetting = refusal.Lack.Variable
	}
	return d
}
