package terragrunt

import (
	"encoding/base64"
	"errors"
	"maps"
	"path"
	"regexp"
	"strconv"
	"strings"

	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/lockaudit/lockaudit/internal/pure"
	"github.com/lockaudit/lockaudit/internal/syntax"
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
		"endswith":     comparing(strings.HasSuffix),
		"formatlist":   stdlib.FormatListFunc,
		"indent":       stdlib.IndentFunc,
		"jsonencode":   stdlib.JSONEncodeFunc,
		"length":       pure.Variadic(length),
		"max":          stdlib.MaxFunc,
		"min":          stdlib.MinFunc,
		"range":        stdlib.RangeFunc,
		"regexall":     stdlib.RegexAllFunc,
		"reverse":      stdlib.ReverseListFunc,
		"setunion":     stdlib.SetUnionFunc,
		"slice":        stdlib.SliceFunc,
		"sort":         stdlib.SortFunc,
		"startswith":   comparing(strings.HasPrefix),
		"strcontains":  comparing(strings.Contains),
		"title":        stdlib.TitleFunc,
		"tobool":       stdlib.MakeToFunc(cty.Bool),
		"tolist":       stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
		"tomap":        stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset":        stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		"yamldecode":   pure.Variadic(yamlDecode),
		"zipmap":       stdlib.ZipmapFunc,
	}
	maps.Copy(all, pure.Functions)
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

func comparing(f func(text, part string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(f(args[0].AsString(), args[1].AsString())), nil
		},
	})
}

func base64Decode(text string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return string(decoded), err
}

var errArguments = errors.New("wrong arguments")

// length takes strings and objects too.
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

// yamlDecode declares no type of its own: with aliases, a few lines have one that is too large to compare.
func yamlDecode(args []cty.Value) (cty.Value, error) {
	if len(args) != 1 {
		return cty.NilVal, errArguments
	}
	text, ok := syntax.AsString(args[0])
	if !ok {
		return cty.NilVal, errArguments
	}
	return yaml.Standard.Unmarshal([]byte(text), cty.DynamicPseudoType)
}

// costOf bounds the work of a function that can make far more than it is given. The rest are weighed afterwards.
func costOf(name string, args []cty.Value) int {
	size, text := make([]int, len(args)+3), make([]string, len(args)+3)
	for i, arg := range args {
		size[i] = sizeOf(arg)
		text[i], _ = syntax.AsString(bare(arg))
	}
	switch name {
	case "replace":
		return len(text[0]) * (len(text[1]) + len(text[2])) / 8
	case "regex", "regexall":
		return len(text[0]) * len(text[1])
	case "join":
		return len(text[0]) * sizeOf(cty.TupleVal(args)) / valueCost
	case "split":
		return valueCost * strings.Count(text[1], text[0])
	case "indent":
		return width(text[0]) * (1 + strings.Count(text[1], "\n"))
	case "format", "formatlist":
		return formatCost(text[0], sizeOf(cty.TupleVal(args)))
	case "distinct":
		return size[0] * size[0] / valueCost / 8
	case "jsondecode", "yamldecode":
		return len(text[0]) * (8 + nesting(text[0]))
	}
	return 0
}

var verbs = regexp.MustCompile(`%[^a-zA-Z%]*`)

var digits = regexp.MustCompile(`\d+`)

func formatCost(format string, size int) (cost int) {
	for _, verb := range verbs.FindAllString(format, -1) {
		cost += size
		for _, number := range digits.FindAllString(verb, -1) {
			cost += width(number) * size / valueCost
		}
		cost = min(cost, int(fullBudget)+1)
	}
	return cost
}

func width(number string) int {
	n, _ := strconv.ParseFloat(number, 64) // infinite if it is too large
	return int(min(max(n, 0), float64(fullBudget)))
}

// nesting counts brackets, whether or not they are in a string.
func nesting(text string) (deepest int) {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}
