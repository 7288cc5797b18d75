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

func (s *Scope) variable(address string) evaluation {
	v, ok := s.folder.Variables.Get(address)
	switch {
	case !ok:
		return s.undeclared(address)
	case s.folder.Release.Has(feature.ConstVariables) && !v.Const.IsTrue():
		return dynamic(address)
	case v.Sensitive.IsTrue() || v.Ephemeral.IsTrue():
		return unknown(obstacles{secret: address})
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
		return o.failed("the value of "+address+" does not fit its type",
			fmt.Sprintf("the value of %s does not fit its type: %v", address, err))
	}
	o.value, o.private = converted, o.private && !isSafeToShow(converted)
	return o
}

func valueType(v *tffile.Variable) (cty.Type, *typeexpr.Defaults) {
	if v.Type != nil {
		if typ, defaults, diags := typeexpr.TypeConstraintWithDefaults(v.Type.Parse()); !diags.HasErrors() {
			return typ, defaults
		}
	}
	return cty.DynamicPseudoType, nil
}

// givenValue returns the value that a variable gets from outside its module, if it gets one.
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
		return doubtful(input.Unknown, input.Hint), true
	}
	for _, values := range slices.Backward(s.root.Values) {
		if values.Absent && values.Gap != nil {
			return doubtful(address+", and "+values.Gap.Reason, values.Gap.Hint), true
		} else if values.Broken {
			return doubtful(address+", and a variables file could not be read",
				"make the variables file readable"), true
		}
		if i := slices.IndexFunc(values.Values, func(v tffile.NamedValue) bool {
			return v.Address == address
		}); i >= 0 {
			return s.constantValue(values.Values[i].Value, address), true
		}
	}
	private := input.FromProcess && s.root.Private != nil
	if !input.Given || typ.IsPrimitiveType() || typ == cty.DynamicPseudoType {
		return evaluation{value: cty.StringVal(input.Text), private: private}, input.Given
	}
	if _, problem := syntax.ParseExpression(input.Text); problem != nil {
		return invalid("TF_VAR_" + name + " is not a valid value"), true
	}
	o := s.constantValue(&tffile.Expression{Text: input.Text}, address)
	o.private = private
	return o, true
}

func (s *Scope) defaultValue(v *tffile.Variable) evaluation {
	switch {
	case v.Default != nil:
		return s.constantValue(v.Default, v.Address)
	case s.caller != nil:
		return invalid(fmt.Sprintf("%s gives no value for %s", s.call.Address, v.Address))
	}
	name := strings.TrimPrefix(v.Address, "var.")
	hint := cmp.Or(s.root.Input(name).Hint, "set TF_VAR_"+name)
	return unknown(obstacles{doubt: doubt{reason: v.Address + ", which has no value", hint: hint, noValue: true}})
}

// Assignment returns a variables file that does what -var does. The text is a string, unless the variable's type calls
// for more.
func Assignment(v *tffile.Variable, text string) *tffile.File {
	value := &tffile.Expression{Text: text}
	if typ, _ := valueType(v); typ.IsPrimitiveType() || v.Type == nil {
		value.Text = `"` + stringEscaper.Replace(text) + `"`
	} else if _, problem := syntax.ParseExpression(text); problem != nil {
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

// CheckConstants evaluates the module's const variables, as Terraform does during init whether or not a source uses
// them.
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
		case o.doubt.reason != "":
			gaps = append(gaps, diag.Gap{
				Kind:   diag.NotEvaluated,
				Pos:    v.Pos,
				Reason: "a const variable depends on " + o.doubt.reason,
				Hint:   o.doubt.hint,
			})
		case o.dynamic != "":
			message := fmt.Sprintf("%s is const, and its value uses %s", v.Address, o.dynamic)
			faults = append(faults, diag.Diagnostic{
				Kind: diag.NonConstant, Pos: v.Pos, Message: message, Hint: "give it a constant, or remove const",
			})
		}
	}
	return faults, gaps
}
