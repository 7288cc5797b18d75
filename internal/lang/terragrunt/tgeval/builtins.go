package tgeval

import (
	"encoding/base64"
	"maps"
	"path"

	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// pureFunctions depend on nothing but their arguments.
var pureFunctions = func() map[string]function.Function {
	all := map[string]function.Function{
		"base64decode": stringFunction(base64Decode),
		"base64encode": stringFunction(func(text string) (string, error) {
			return base64.StdEncoding.EncodeToString([]byte(text)), nil
		}),
		"basename":    stringFunction(func(name string) (string, error) { return path.Base(name), nil }),
		"cidrhost":    cidrHostFunc,
		"cidrnetmask": cidrNetmaskFunc,
		"cidrsubnet":  cidrSubnetFunc,
		"cidrsubnets": cidrSubnetsFunc,
		"dirname":     stringFunction(func(name string) (string, error) { return path.Dir(name), nil }),
		"yamldecode":  eval.Variadic(yamlDecode),
		"yamlencode":  yaml.YAMLEncodeFunc,
	}
	maps.Copy(all, eval.Functions)
	return all
}()

// stringFunction makes a cty function from one string to another.
func stringFunction(f func(string) (string, error)) function.Function {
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

// yamlDecode implements yamldecode. It declares no result type, because a few lines of YAML with aliases can have a
// type that is too large to compare.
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
