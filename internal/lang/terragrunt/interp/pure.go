package interp

import (
	"encoding/base64"
	"maps"
	"path"
	"strings"

	"github.com/hashicorp/go-cty-funcs/cidr"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// pureFunctions depend on nothing but their arguments.
var pureFunctions = func() map[string]function.Function {
	all := map[string]function.Function{
		"base64decode": onText(base64Decode),
		"base64encode": onText(func(text string) (string, error) {
			return base64.StdEncoding.EncodeToString([]byte(text)), nil
		}),
		"basename":    onText(func(name string) (string, error) { return path.Base(name), nil }),
		"cidrhost":    onIPv4(cidr.HostFunc),
		"cidrnetmask": onIPv4(cidr.NetmaskFunc),
		"cidrsubnet":  onIPv4(cidr.SubnetFunc),
		"cidrsubnets": onIPv4(cidr.SubnetsFunc),
		"dirname":     onText(func(name string) (string, error) { return path.Dir(name), nil }),
		"yamldecode":  eval.Variadic(yamlDecode),
		"yamlencode":  yaml.YAMLEncodeFunc,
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

// onIPv4 leaves an IPv6 prefix unknown, because the library refuses large numbers that Terragrunt takes.
func onIPv4(f function.Function) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if strings.Contains(args[0].AsString(), ":") {
				return cty.DynamicVal, nil
			}
			return f.Call(args)
		},
	})
}

func base64Decode(text string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return string(decoded), err
}

// yamlDecode declares no result type, because a few lines of YAML with aliases can have a type that is too large to
// compare.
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
