package eval

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// stringPredicate makes a function such as startswith from a test of a string and a part.
func stringPredicate(f func(text, part string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(f(args[0].AsString(), args[1].AsString())), nil
		},
	})
}

// quantifier makes anytrue, which a true item decides, or alltrue, which a false one does. Null counts as false.
func quantifier(deciding bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.List(cty.Bool)}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if !args[0].IsWhollyKnown() {
				return cty.UnknownVal(cty.Bool), nil
			}
			for _, item := range args[0].AsValueSlice() {
				if item.RawEquals(cty.True) == deciding {
					return cty.BoolVal(deciding), nil
				}
			}
			return cty.BoolVal(!deciding), nil
		},
	})
}

// length is the engines' function of that name, which unlike cty's also accepts strings and objects.
func length(args []cty.Value) (cty.Value, error) {
	switch {
	case len(args) != 1 || args[0].IsNull():
	case args[0].Type() == cty.String:
		return stdlib.Strlen(args[0])
	case args[0].CanIterateElements():
		return args[0].Length(), nil
	}
	return cty.NilVal, errArguments
}
