package computed

import (
	"cmp"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// evaluation is a value, with the first reason of each kind why it or a part of it is not known.
type evaluation struct {
	value   cty.Value
	private bool // the value is made from private text

	dynamic string   // a reference that the engine does not know during init
	secret  string   // a sensitive or ephemeral variable, which a source must not use
	invalid string   // why the engine would fail to evaluate it
	gap     diag.Gap // its Reason names something that the engine may know, and that is not at hand here
}

func dynamic(reference string) evaluation {
	return evaluation{value: cty.DynamicVal, dynamic: reference}
}
func invalid(why string) evaluation { return evaluation{value: cty.DynamicVal, invalid: why} }

// unavailable returns the evaluation of something that is not at hand here. what completes "it depends on".
func unavailable(what, hint string) evaluation {
	return evaluation{value: cty.DynamicVal, gap: diag.Gap{Reason: what, Hint: hint}}
}

func (o evaluation) hasGap() bool { return o.gap.Reason != "" }

// inherit takes over from an operand its privacy, and each reason for being unknown that o does not have yet.
func (o *evaluation) inherit(operand evaluation) {
	o.private = o.private || operand.private
	o.dynamic = cmp.Or(o.dynamic, operand.dynamic)
	o.secret = cmp.Or(o.secret, operand.secret)
	o.invalid = cmp.Or(o.invalid, operand.invalid)
	o.gap = cmp.Or(o.gap, operand.gap)
}

// equal reports whether two evaluations have the same value, and the same reasons for being unknown.
func (o evaluation) equal(other evaluation) bool {
	sameValue := o.value.RawEquals(other.value)
	o.value, other.value = cty.NilVal, cty.NilVal // == may panic on other values
	return sameValue && o == other
}
