package eval

import (
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

func isSequence(v cty.Value) bool {
	return !v.IsNull() && (v.Type().IsListType() || v.Type().IsTupleType())
}

// index returns the position of a value in a list.
func index(args []cty.Value) (cty.Value, error) {
	if len(args) != 2 || !isSequence(args[0]) {
		return cty.NilVal, errArguments
	}
	for position, element := range args[0].Elements() {
		switch equal := element.Equals(args[1]); {
		case !equal.IsKnown():
			return cty.DynamicVal, nil
		case equal.True():
			return position, nil
		}
	}
	return cty.NilVal, errors.New("no element has that value")
}

// one returns the only element of a list or a set, or null if there is none.
func one(args []cty.Value) (cty.Value, error) {
	if len(args) != 1 || args[0].IsNull() || !isSequence(args[0]) && !args[0].Type().IsSetType() {
		return cty.NilVal, errArguments
	}
	switch elements := args[0].AsValueSlice(); {
	case !args[0].Length().IsKnown():
		return cty.DynamicVal, nil
	case len(elements) == 0:
		return cty.NullVal(cty.DynamicPseudoType), nil
	case len(elements) == 1:
		return elements[0], nil
	}
	return cty.NilVal, errors.New("there is more than one element")
}

var sumFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Type: cty.List(cty.Number)}},
	Type:   function.StaticReturnType(cty.Number),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if args[0].LengthInt() == 0 {
			return cty.NilVal, errors.New("the list is empty")
		}
		total := cty.Zero
		for _, number := range args[0].Elements() {
			if number.IsNull() {
				return cty.NilVal, errors.New("an element is null")
			}
			total = total.Add(number)
		}
		return total, nil
	},
})
