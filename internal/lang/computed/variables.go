package computed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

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
	case !s.mayUse(v):
		return dynamic(address)
	case s.isRun() && s.folder.Release.Refuses(feature.RunVariables):
		return invalid("init gives no variable to a module that a test runs")
	case v.Sensitive.IsTrue() || v.Ephemeral.IsTrue():
		return evaluation{value: cty.DynamicVal, secret: address}
	}
	typ, defaults := valueType(v)
	o, given := s.givenValue(address, typ)
	if given && o.value.IsNull() && v.Nullable != nil && !v.Nullable.IsTrue() {
		if v.Default == nil {
			return invalid(address + " is null, and has nullable = false")
		}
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

// mayUse reports whether the release lets init use a variable's value.
func (s *Scope) mayUse(v *tffile.Variable) bool {
	if v.Const != nil && s.folder.Release.Has(feature.ConstArgument) {
		return v.Const.IsTrue()
	}
	return !s.folder.Release.Has(feature.ConstVariables)
}

// argument returns what the call, or the test's run, sets a variable to; or nil.
func (s *Scope) argument(name string) *tffile.Expression {
	switch {
	case s.call == nil:
		return nil
	case s.isRun():
		return s.call.RunVariables[name]
	}
	return s.call.Arguments[name]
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
	if s.call != nil {
		if argument := s.argument(name); argument != nil {
			return cmp.Or(s.caller, s.root.scope).evaluate(argument), true
		}
		return evaluation{}, false
	}
	input := s.root.Input(name)
	if input.Unknown != "" {
		o := unavailable(input.Unknown, input.Hint)
		o.gap.NeedsSetting = input.NeedsSetting
		return o, true
	}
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
		if value := s.root.valueIn(values, address); value != nil {
			return s.constantValue(value, address), true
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
	case s.isRun():
		return unavailable(v.Address+", which "+s.call.Address+" does not set", "set it in that run's variables block")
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
