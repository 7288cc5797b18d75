package eval

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// MaxConverted is the size, by [SizeOf], of the largest value that is converted to a type.
// Finding the common type of a list's items takes quadratic time.
const MaxConverted = 256 << 10

// HasSmallDefaults reports whether the defaults in a type are within [MaxConverted].
// Package typeexpr evaluates them with no budget.
func HasSmallDefaults(typ hcl.Expression) bool {
	small := true
	if node, native := typ.(hclsyntax.Node); native {
		_ = hclsyntax.VisitAll(node, func(n hclsyntax.Node) hcl.Diagnostics {
			call, isCall := n.(*hclsyntax.FunctionCallExpr)
			if small && isCall && call.Name == "optional" && len(call.Args) > 1 {
				value, diags := Evaluate(call.Args[1], nil)
				small = !Exceeded(diags) && SizeOf(value) <= MaxConverted
			}
			return nil
		})
	}
	return small
}

// IsTypeKeyword reports whether a reference is one of the words that a type is written with.
func IsTypeKeyword(ref hcl.Traversal) bool {
	name := ref.RootName()
	return len(ref) == 1 && (name == "string" || name == "number" || name == "bool" || name == "any")
}

// Convert returns the function convert(VALUE, TYPE), which only the newer engines have.
// For a value or a type beyond the limits, it calls tooLarge and gives an unknown value.
func Convert(tooLarge func()) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{
			{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
			{Name: "type", Type: customdecode.ExpressionType},
		},
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			value, written := args[0], customdecode.ExpressionFromVal(args[1])
			if SizeOf(value) > MaxConverted || !HasSmallDefaults(written) {
				tooLarge()
				return cty.DynamicVal, nil
			}
			typ, defaults, diags := typeexpr.TypeConstraintWithDefaults(written)
			if diags.HasErrors() {
				return cty.NilVal, errors.New("its second argument is not a valid type")
			}
			if defaults != nil && !value.IsNull() {
				value = defaults.Apply(value)
			}
			return convert.Convert(value, typ)
		},
	})
}
