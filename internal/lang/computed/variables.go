package computed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// variable returns the value of var.NAME, converted to its type: the given one, or else its default.
func (s *Scope) variable(address string) evaluation {
	v, ok := s.folder.Variables.Get(address)
	switch {
	case !ok:
		return s.undeclared(address)
	case s.folder.Release.Has(feature.ConstVariables) && !v.Const.IsTrue():
		return dynamic(address)
	case v.Sensitive.IsTrue() || v.Ephemeral.IsTrue():
		return evaluation{value: cty.DynamicVal, secret: address}
	}
	typ, defaults := valueType(v)
	o, given := s.givenValue(address, typ)
	if given && o.value.IsNull() && v.Nullable != nil && !v.Nullable.IsTrue() {
		given = false
	}
	if !given {
		o = s.defaultValue(v)
	}
	if defaults != nil && !o.value.IsNull() {
		o.value = defaults.Apply(o.value)
	}
	converted, err := convert.Convert(o.value, typ)
	if err != nil {
		why := "the value of " + address + " does not fit its type"
		return o.failed(why, fmt.Sprintf("%s: %v", why, err))
	}
	o.value, o.private = converted, o.private && !isSafeToShow(converted)
	return o
}

// valueType returns a variable's type, with the defaults of its optional attributes. A missing or invalid type is any.
func valueType(v *tffile.Variable) (cty.Type, *typeexpr.Defaults) {
	if v.Type != nil {
		if typ, defaults, diags := typeexpr.TypeConstraintWithDefaults(v.Type.Parse()); !diags.HasErrors() {
			return typ, defaults
		}
	}
	return cty.DynamicPseudoType, nil
}

// givenValue returns the value that a variable gets from its call or, in a root, from a variables file or the
// environment. It reports false if there is none.
func (s *Scope) givenValue(address string, typ cty.Type) (evaluation, bool) {
	name := strings.TrimPrefix(address, "var.")
	if s.caller != nil {
		if argument, ok := s.call.Arguments[name]; ok {
			return s.caller.evaluate(argument), true
		}
		return evaluation{}, false
	}
	input := s.root.Input(name)
	if input.Unknown != "" {
		o := unavailable(input.Unknown, input.Hint)
		o.gap.NeedsSetting = input.NeedsSetting
		return o, true
	}
	setsIt := func(v tffile.NamedValue) bool { return v.Address == address }
	for _, values := range slices.Backward(s.root.Values) {
		if values.Absent && values.Gap != nil {
			o := unavailable(address+", and "+values.Gap.Reason, values.Gap.Hint)
			o.gap.NeedsSetting = values.Gap.NeedsSetting
			return o, true
		}
		if values.Broken {
			const hint = "make the variables file readable"
			return unavailable(address+", and a variables file could not be read", hint), true
		}
		if i := slices.IndexFunc(values.Values, setsIt); i >= 0 {
			return s.constantValue(values.Values[i].Value, address), true
		}
	}
	private := input.FromProcess && s.root.Private != nil
	if !input.Given || typ.IsPrimitiveType() || typ == cty.DynamicPseudoType {
		return evaluation{value: cty.StringVal(input.Text), private: private}, input.Given
	}
	if _, fault := syntax.ParseExpression(input.Text); fault != nil {
		return invalid("TF_VAR_" + name + " is not a valid value"), true
	}
	o := s.constantValue(&tffile.Expression{Text: input.Text}, address)
	o.private = private
	return o, true
}

// defaultValue returns the value of a variable that is given none. With no default, that is invalid in a called
// module, and a gap in a root.
func (s *Scope) defaultValue(v *tffile.Variable) evaluation {
	switch {
	case v.Default != nil:
		return s.constantValue(v.Default, v.Address)
	case s.caller != nil:
		return invalid(fmt.Sprintf("%s gives no value for %s", s.call.Address, v.Address))
	}
	input := s.root.Input(v.Name())
	o := unavailable(v.Address+", which has no value", cmp.Or(input.Hint, "set TF_VAR_"+v.Name()))
	o.gap.NoValue, o.gap.NeedsSetting = true, input.NeedsSetting
	return o
}

// Assignment returns a variables file that does what -var does.
// The text is a string, unless the variable's type calls for an expression.
func Assignment(v *tffile.Variable, text string) *tffile.File {
	value := &tffile.Expression{Text: text}
	if typ, _ := valueType(v); typ.IsPrimitiveType() || v.Type == nil {
		value.Text = `"` + stringEscaper.Replace(text) + `"`
	} else if _, fault := syntax.ParseExpression(text); fault != nil {
		return &tffile.File{Broken: true}
	}
	return &tffile.File{Values: []tffile.NamedValue{{Declaration: v.Declaration, Value: value}}}
}

var stringEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "${", "$${", "%{", "%%{")

// constantValue reads a default, or a value in a variables file. Neither may refer to anything.
func (s *Scope) constantValue(e *tffile.Expression, address string) evaluation {
	value, diags := eval.Evaluate(e.Parse(), nil)
	if diags.HasErrors() {
		return invalid("the value of " + address + " is not a constant")
	}
	return evaluation{value: value, private: s.root.isPrivate(e)}
}

// CheckConstants evaluates the module's const variables. Terraform does that during init, even
// for those that no source uses.
func (s *Scope) CheckConstants() (faults []diag.Diagnostic, gaps []diag.Gap) {
	if !s.folder.Release.Has(feature.ConstVariables) {
		return nil, nil
	}
	for _, v := range s.folder.Variables.Items {
		if !v.Const.IsTrue() {
			continue
		}
		switch o := s.reference(v.Address); {
		case o.value.IsWhollyKnown():
		case o.hasGap():
			gaps = append(gaps, diag.Gap{
				Kind:   diag.NotEvaluated,
				Pos:    v.Pos,
				Reason: "a const variable depends on " + o.gap.Reason,
				Hint:   o.gap.Hint,

				NeedsSetting: o.gap.NeedsSetting,
			})
		case o.dynamic != "":
			faults = append(faults, diag.Diagnostic{
				Kind:    diag.NonConstant,
				Pos:     v.Pos,
				Message: fmt.Sprintf("%s is const, and its value uses %s", v.Address, o.dynamic),
				Hint:    "give it a constant, or remove const",
			})
		}
	}
	return faults, gaps
}
