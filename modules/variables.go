package modules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

func (s *scope) variable(address string) outcome {
	v, ok := s.folder.variables.get(address)
	switch {
	case !ok:
		return s.undeclared(address)
	case s.folder.release.has(constVariables) && !v.isConst.isTrue():
		return dynamic(address)
	case v.sensitive.isTrue() || v.ephemeral.isTrue():
		return unknown(obstacles{secret: address})
	}
	typ, defaults := v.valueType()
	o, given := s.given(address, typ)
	if given && o.value.IsNull() && v.nullable != nil && !v.nullable.isTrue() {
		given = false
	}
	if !given {
		o = s.fallback(v)
	}
	if defaults != nil && !o.value.IsNull() {
		o.value = defaults.Apply(o.value)
	}
	converted, err := convert.Convert(o.value, typ)
	if err != nil {
		return invalid(fmt.Sprintf("the value of %s does not fit its type: %v", address, err))
	}
	o.value = converted
	return o
}

// checkConstants evaluates what Terraform does during init, whether or not a source uses it.
func (w *walk) checkConstants(v *visit) {
	if !w.release.has(constVariables) {
		return
	}
	for _, variable := range v.folder.variables.items {
		if !variable.isConst.isTrue() {
			continue
		}
		switch o := v.reference(variable.address); {
		case o.value.IsWhollyKnown():
		case o.doubt.reason != "":
			w.gap(v.module, Gap{Kind: NotEvaluated, Pos: variable.pos, Reason: "a const variable depends on " + o.doubt.reason, Hint: o.doubt.hint})
		case o.dynamic != "":
			message := fmt.Sprintf("%s is const, and its value uses %s", variable.address, o.dynamic)
			w.fault(v.module, Fault{Kind: NonConstant, Pos: variable.pos, Message: message, Hint: "give it a constant, or remove const"})
		}
	}
}

func (v *variableBlock) valueType() (cty.Type, *typeexpr.Defaults) {
	if v.typ != nil {
		if typ, defaults, diags := typeexpr.TypeConstraintWithDefaults(v.typ.parse()); !diags.HasErrors() {
			return typ, defaults
		}
	}
	return cty.DynamicPseudoType, nil
}

// given returns the value that a variable gets from outside its module, if it gets one.
func (s *scope) given(address string, typ cty.Type) (outcome, bool) {
	name := strings.TrimPrefix(address, "var.")
	if s.caller != nil {
		if argument, ok := s.call.arguments[name]; ok {
			return s.caller.value(argument), true
		}
		return outcome{}, false
	}
	text, ok, unsure := s.walk.fromEnvironment(name)
	if unsure != nil {
		return *unsure, true
	}
	for _, values := range slices.Backward(s.walk.values) {
		if values.broken {
			return doubtful(address+", and a variables file could not be read", "make the variables file readable"), true
		}
		if i := slices.IndexFunc(values.values, func(v namedValue) bool { return v.address == address }); i >= 0 {
			return plainValue(values.values[i].value, address), true
		}
	}
	if !ok || typ.IsPrimitiveType() || typ == cty.DynamicPseudoType {
		return outcome{value: cty.StringVal(text)}, ok
	}
	if _, problem := syntax.ParseExpression(text); problem != nil {
		return invalid("TF_VAR_" + name + " is not a valid value"), true
	}
	return plainValue(&expression{text: text}, address), true
}

func (s *scope) fallback(v *variableBlock) outcome {
	switch {
	case v.fallback != nil:
		return plainValue(v.fallback, v.address)
	case s.caller != nil:
		return invalid(fmt.Sprintf("%s gives no value for %s", s.call.address, v.address))
	}
	return doubtful(v.address+", which has no value", "set TF_VAR_"+strings.TrimPrefix(v.address, "var."))
}

// plainValue reads a default, or a value in a variables file. Neither may refer to anything.
func plainValue(e *expression, address string) outcome {
	value, diags := eval.Evaluate(e.parse(), nil)
	if diags.HasErrors() {
		return invalid("the value of " + address + " is not a constant")
	}
	return outcome{value: value}
}

// readValues reads the variable files, which releases that compute sources refuse if they are broken.
func (w *walk) readValues(root *Module) {
	if !w.release.has(computedSources) {
		return
	}
	for _, ref := range valuesIn(w.list, w.root) {
		values := w.file(ref)
		if values.absent && ref.stem == "terraform" {
			continue // the engines look this name up, and so take a link that leads nowhere for no file
		}
		w.values = append(w.values, values)
		for _, fault := range values.faults {
			w.fault(root, fault)
		}
	}
}
