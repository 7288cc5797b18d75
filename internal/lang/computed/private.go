package computed

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// isPrivate reports whether an expression is written in a private file, or comes from the environment.
func (r *Root) isPrivate(e *tffile.Expression) bool {
	return r.Private != nil && (!e.Pos.IsValid() || r.Private(e.Pos.Filename))
}

// failed returns the evaluation of an error in o. A library's words for it may quote the value, so a private value gets
// the general words instead.
func (o evaluation) failed(general, detailed string) evaluation {
	if o.private {
		return evaluation{value: cty.DynamicVal, private: true, invalid: general}
	}
	return invalid(detailed)
}

// isSafeToShow reports whether a private value may be shown all the same: a version, a truth value or null.
func isSafeToShow(v cty.Value) bool {
	text, _ := syntax.AsString(v)
	return v.IsNull() || v.Type() == cty.Bool || constraint.IsPlain(text)
}

// isPublicChoice reports whether a value is a string that the expression or one of its public operands holds whole.
// Private text has then only chosen among what the repository says.
func isPublicChoice(v cty.Value, e *tffile.Expression, operands []cty.Value) bool {
	if !v.IsKnown() || v.Type() != cty.String {
		return false
	}
	for _, part := range cty.DeepValues(cty.TupleVal(operands)) {
		if part.RawEquals(v) {
			return true
		}
	}
	return strings.Contains(e.Text, `"`+v.AsString()+`"`)
}

// conceal keeps a private source or version out of a call's target.
func conceal(target *tfdir.Target, call tffile.Call, privateSource, privateVersion bool) *tfdir.Target {
	const hint = "the value is not shown, since it comes from the environment or from a private file"
	switch {
	case !privateSource && !privateVersion:
	case target.Fault != nil:
		target.Fault = &diag.Diagnostic{
			Kind:    target.Fault.Kind,
			Pos:     target.Fault.Pos,
			Message: "the source or the version of " + call.Address + " is invalid",
			Hint:    hint,
		}
	case privateVersion:
		target.WrittenCall = tfdir.WrittenCall{Name: target.Name, Pos: target.Pos}
		target.Gap = &diag.Gap{
			Kind:   diag.NotEvaluated,
			Pos:    call.Version.Pos,
			Reason: "the version of " + call.Address + " is private, and more than a plain constraint",
			Hint:   "write the version itself; " + hint,
		}
	case target.Gap == nil:
		written := strings.Join(strings.Fields(call.Source.Text), " ")
		if inner, quoted := strings.CutPrefix(written, `"`); quoted {
			written = strings.TrimSuffix(inner, `"`)
		}
		target.Source = target.Source.AsPrivate(fmt.Sprintf("%.200s", written))
	}
	return target
}
