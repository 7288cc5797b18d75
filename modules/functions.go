package modules

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/lockaudit/lockaudit/internal/syntax"
)

// functions are the pure ones that people build sources from, where ours is known to behave as the engines' does.
var functions = map[string]function.Function{
	"can":        tryfunc.CanFunc,
	"chomp":      stdlib.ChompFunc,
	"coalesce":   anyArguments(coalesce),
	"compact":    stdlib.CompactFunc,
	"concat":     stdlib.ConcatFunc,
	"contains":   stdlib.ContainsFunc,
	"element":    stdlib.ElementFunc,
	"flatten":    stdlib.FlattenFunc,
	"format":     stdlib.FormatFunc,
	"join":       stdlib.JoinFunc,
	"jsondecode": stdlib.JSONDecodeFunc,
	"keys":       stdlib.KeysFunc,
	"lookup":     anyArguments(lookup),
	"lower":      stdlib.LowerFunc,
	"merge":      stdlib.MergeFunc,
	"regex":      stdlib.RegexFunc,
	"replace":    anyArguments(replace),
	"split":      stdlib.SplitFunc,
	"substr":     stdlib.SubstrFunc,
	"tonumber":   stdlib.MakeToFunc(cty.Number),
	"tostring":   stdlib.MakeToFunc(cty.String),
	"trim":       stdlib.TrimFunc,
	"trimprefix": stdlib.TrimPrefixFunc,
	"trimspace":  stdlib.TrimSpaceFunc,
	"trimsuffix": stdlib.TrimSuffixFunc,
	"try":        tryfunc.TryFunc,
	"upper":      stdlib.UpperFunc,
	"values":     stdlib.ValuesFunc,
}

// functionsFor returns the functions that e may call. Any that is not ours gives an unknown value and
// tells lacking, since a plain error would send try() down a branch that the engine does not take.
func functionsFor(e *expression, lacking func(name string)) map[string]function.Function {
	table := map[string]function.Function{}
	for _, name := range e.functions() {
		f, ok := functions[strings.TrimPrefix(name, "core::")]
		if !ok {
			f = anyArguments(func([]cty.Value) (cty.Value, error) {
				lacking(name)
				return cty.DynamicVal, nil
			})
		}
		table[name] = f
	}
	return table
}

var errArguments = errors.New("wrong arguments")

func anyArguments(call func(args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return call(args) },
	})
}

// coalesce skips empty strings as well as null.
func coalesce(args []cty.Value) (cty.Value, error) {
	for _, arg := range args {
		if !arg.IsNull() && !arg.RawEquals(cty.StringVal("")) {
			return arg, nil
		}
	}
	return cty.NilVal, errors.New("every argument is null or empty")
}

// lookup has an optional default.
func lookup(args []cty.Value) (cty.Value, error) {
	if len(args) != 2 && len(args) != 3 {
		return cty.NilVal, errArguments
	}
	value, diags := hcl.Index(args[0], args[1], nil)
	switch {
	case !diags.HasErrors():
		return value, nil
	case len(args) == 3:
		return args[2], nil
	}
	return cty.NilVal, errors.New("no such key")
}

// replace takes a pattern between slashes as a regular expression.
func replace(args []cty.Value) (cty.Value, error) {
	if len(args) != 3 {
		return cty.NilVal, errArguments
	}
	texts := make([]cty.Value, len(args))
	for i, arg := range args {
		text, ok := syntax.AsString(arg)
		if !ok {
			return cty.NilVal, errArguments
		}
		texts[i] = cty.StringVal(text)
	}
	if old := texts[1].AsString(); len(old) > 1 && strings.HasPrefix(old, "/") && strings.HasSuffix(old, "/") {
		return stdlib.RegexReplace(texts[0], cty.StringVal(old[1:len(old)-1]), texts[2])
	}
	return stdlib.Replace(texts[0], texts[1], texts[2])
}
