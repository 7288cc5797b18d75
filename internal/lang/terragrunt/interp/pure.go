package interp

import (
	"encoding/base64"
	"maps"
	"path"

	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// pureFunctions depend on nothing but their arguments.
var pureFunctions = func() map[string]function.Function {
	all := map[string]function.Function{
		"base64decode": onText(base64Decode),
		"base64encode": onText(func(text string) (string, error) { return base64.StdEncoding.EncodeToString([]byte(text)), nil }),
		"basename":     onText(func(name string) (string, error) { return path.Base(name), nil }),
		"coalescelist": stdlib.CoalesceListFunc,
		"dirname":      onText(func(name string) (string, error) { return path.Dir(name), nil }),
		"distinct":     stdlib.DistinctFunc,
		"formatlist":   stdlib.FormatListFunc,
		"indent":       stdlib.IndentFunc,
		"jsonencode":   stdlib.JSONEncodeFunc,
		"max":          stdlib.MaxFunc,
		"min":          stdlib.MinFunc,
		"range":        stdlib.RangeFunc,
		"reverse":      stdlib.ReverseListFunc,
		"setunion":     stdlib.SetUnionFunc,
		"slice":        stdlib.SliceFunc,
		"sort":         stdlib.SortFunc,
		"title":        stdlib.TitleFunc,
		"tobool":       stdlib.MakeToFunc(cty.Bool),
		"tolist":       stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
		"tomap":        stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset":        stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		"yamldecode":   eval.Variadic(yamlDecode),
		"zipmap":       stdlib.ZipmapFunc,
	}
	maps.Copy(all, eval.Functions)
	return all
}()

func onText(f func(string) (string, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			text, err := f(args[0].AsString())
			return cty.StringVal(text), err
		},
	})
}

func base64Decode(text string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return string(decoded), err
}

// yamlDecode declares no result type, because a few lines of YAML with aliases can have a type that is too large to compare.
func yamlDecode(args []cty.Value) (cty.Value, error) {
	if len(args) != 1 {
		return cty.NilVal, ErrArguments
	}
	text, ok := syntax.AsString(args[0])
	if !ok {
		return cty.NilVal, ErrArguments
	}
	return yaml.Standard.Unmarshal([]byte(text), cty.DynamicPseudoType)
}
