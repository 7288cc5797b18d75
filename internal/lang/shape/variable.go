package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
)

// VariableArgs is the arguments of a variable that must agree with each other. One that the variable lacks is nil.
type VariableArgs struct {
	Type, Default, Nullable hcl.Expression
}

// valueType is a type constraint. It is zero if the constraint is invalid, or beyond the limits.
type valueType struct {
	cty.Type
	defaults *typeexpr.Defaults
}

// typeAndDefault checks a variable's type, and that its default fits that type.
func typeAndDefault(c checker, n *node) {
	c.checkVariable(VariableArgs{n.value("type"), n.value("default"), n.value("nullable")})
}

// CheckOverride returns the faults that a variable has once an override file has changed it.
// It returns none if either block has a fault of its own.
func CheckOverride(base, over VariableArgs) []Diagnostic {
	var alone, merged Result
	c := checker{Result: &alone, releases: feature.Every}
	typ, value := c.checkVariable(base)
	overType, overValue := c.checkVariable(over)
	at := base.Default
	if over.Type != nil {
		typ, at = overType, over.Type
	}
	if over.Default != nil {
		value, at = overValue, over.Default
	}
	if over.Nullable != nil {
		base.Nullable = over.Nullable
	}
	c.Result = &merged
	if len(alone.Faults) == 0 && value != cty.NilVal {
		c.convertDefault(value, valueType{Type: typ.Type}, base.Nullable, at.Range())
	}
	return merged.Faults
}

// checkVariable checks one block of a variable, and returns its type and its converted default.
// Either is zero if it is invalid or beyond the limits.
func (c checker) checkVariable(v VariableArgs) (valueType, cty.Value) {
	typ := valueType{Type: cty.DynamicPseudoType}
	if v.Type != nil {
		typ = c.variableType(v.Type)
	}
	if v.Default == nil {
		return typ, cty.NilVal
	}
	value, ok := c.evaluate("the default", v.Default)
	if !ok {
		return typ, cty.NilVal
	}
	return typ, c.convertDefault(value, typ, v.Nullable, v.Default.Range())
}

// convertDefault converts a default to its variable's type, and refuses one that does not fit.
// It returns cty.NilVal after that, and for a default that is too large to convert.
func (c checker) convertDefault(value cty.Value, typ valueType, nullable hcl.Expression, at hcl.Range) cty.Value {
	if value.IsNull() && isConstant(nullable, "false") {
		const message = "the default is null, and the variable has nullable = false"
		c.refuseAlways(at, message, "give it another default, or none")
		return cty.NilVal
	}
	if typ.Type == cty.NilType || eval.SizeOf(value) > eval.MaxConverted {
		return cty.NilVal
	}
	if typ.defaults != nil && !value.IsNull() {
		value = typ.defaults.Apply(value)
	}
	converted, err := convert.Convert(value, typ.Type)
	if err != nil {
		c.refuseAlways(at, "the default does not fit the variable's type: "+err.Error(), "")
		return cty.NilVal
	}
	return converted
}

// variableType is [checker.valueType] with the forms of old configurations.
func (c checker) variableType(expr hcl.Expression) valueType {
	if _, quoted := expr.(*hclsyntax.TemplateExpr); quoted {
		written, _ := textOf(expr)
		hint := quotesHint(expr)
		if written == "list" || written == "map" {
			hint = "write " + written + "(string)"
		}
		c.refuse(expr.Range(), "a type must not be in quotes", hint)
		return valueType{}
	}
	switch hcl.ExprAsKeyword(expr) {
	case "list":
		return valueType{Type: cty.List(cty.DynamicPseudoType)}
	case "map":
		return valueType{Type: cty.Map(cty.DynamicPseudoType)}
	}
	return c.valueType(expr)
}

func typeConstraint(c checker, _ string, expr hcl.Expression) { c.valueType(expr) }

// valueType reads a type constraint, and refuses an invalid one.
func (c checker) valueType(expr hcl.Expression) valueType {
	tree := fromJSON(expr)
	if !eval.HasSmallDefaults(tree) {
		return valueType{}
	}
	typ, defaults, diags := typeexpr.TypeConstraintWithDefaults(tree)
	if !diags.HasErrors() {
		return valueType{typ, defaults}
	}
	at, why := expr.Range(), diags[0].Detail
	if diags[0].Subject != nil && tree == expr {
		at = *diags[0].Subject
	}
	// Package typeexpr tells an attribute that is named twice from its other errors only in words.
	// Earlier releases of the engines let the last of the two count.
	if strings.Contains(why, "must be unique") {
		c = c.in(tf.From(7) | tofu.From(9))
	}
	c.refuse(at, "the type is invalid: "+strings.ToLower(why[:1])+strings.TrimSuffix(why[1:], "."), "")
	return valueType{}
}

// reservedNames refuses a variable whose name has a meaning of its own in a module block.
func reservedNames(releases feature.Releases, names ...string) rule {
	return func(c checker, n *node) {
		if slices.Contains(names, n.Labels[0]) {
			const format = "a variable cannot be named %s, which has a meaning of its own in a module block"
			c.in(releases).refuseAlways(n.LabelRanges[0], fmt.Sprintf(format, n.Labels[0]), "rename it")
		}
	}
}

// validatesItself refuses a validation whose condition does not refer to its own variable.
func validatesItself(c checker, n *node) {
	for _, validation := range n.inner("validation") {
		condition := validation.value("condition")
		if condition == nil {
			continue
		}
		if refs := condition.Variables(); len(refs) > 0 && !slices.ContainsFunc(refs, n.isVariable) {
			message := "the condition does not refer to var." + n.Labels[0] + ", which it is to validate"
			c.refuse(condition.Range(), message, "")
		}
	}
}

// validatesOnlyItself refuses a validation that refers to anything but its own variable, as early releases do.
func validatesOnlyItself(releases feature.Releases) rule {
	return func(c checker, n *node) {
		for _, validation := range n.inner("validation") {
			for _, attr := range validation.args {
				refs := attr.Expr.Variables()
				if i := slices.IndexFunc(refs, func(ref hcl.Traversal) bool { return !n.isVariable(ref) }); i >= 0 {
					const format = "before release 1.9, a validation of var.%s cannot use %s"
					const hint = "use release 1.9 or later, or move the check to a precondition"
					c.in(releases).refuse(attr.Expr.Range(), fmt.Sprintf(format, n.Labels[0], RefName(refs[i])), hint)
				}
			}
		}
	}
}

// isVariable reports whether a reference is to the variable that this block declares.
func (n *node) isVariable(ref hcl.Traversal) bool { return startsWith(ref, "var", n.Labels[0]) }
