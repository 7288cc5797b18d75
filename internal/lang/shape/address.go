package shape

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// Address is what a moved, removed, import or override block points at.
type Address struct {
	Resource string // TYPE.NAME, or "" for a module
	InChild  bool   // it begins with a module
	Text     string // in one spelling, or "" if a key is computed

	kind     kind
	keys     keys
	prefixed bool // it is written as resource.TYPE.NAME
	badKey   bool // one of its keys cannot be that of any instance
}

// Keyed reports whether the address has an instance key.
func (a Address) Keyed() bool { return a.keys != noKeys }

// kind is a set of the things that an address may point at.
type kind int

const (
	aResource kind = 1 << iota
	aDataSource
	anEphemeral
	aModule
)

var (
	prefixes  = map[string]kind{"resource": aResource, "data": aDataSource, "ephemeral": anEphemeral}
	kindNames = map[kind]string{
		aResource:   "a resource",
		aDataSource: "a data source",
		anEphemeral: "an ephemeral resource",
		aModule:     "a module",
	}
)

// keys is a set of what an address has in square brackets.
type keys int

const (
	noKeys           keys = 0
	withKeys         keys = 1
	withComputedKeys      = withKeys | 2
	withWildcards         = withKeys | 4 // [*]
)

// step is a name in a reference, with the key after it.
type step struct {
	name string
	keys keys
	key  string

	badKey bool
}

// AddressOf reads an address such as module.a[each.key].aws_vpc.main.
func AddressOf(expr hcl.Expression) (Address, bool) {
	all := stepsOf(fromJSON(syntax.Tree(expr)))
	a, rest := Address{kind: aModule}, all
	for len(rest) >= 2 && rest[0] == (step{name: "module"}) {
		a.InChild, rest = true, rest[2:]
	}
	if len(rest) > 0 {
		a.kind = aResource
		if k, ok := prefixes[rest[0].name]; ok && len(rest) == 3 && rest[0].keys == noKeys {
			a.kind, a.prefixed, rest = k, k == aResource, rest[1:]
		}
		if len(rest) != 2 || rest[0].keys != noKeys {
			return Address{}, false
		}
		a.Resource = rest[0].name + "." + rest[1].name
	}
	words := make([]string, len(all))
	for i, s := range all {
		a.keys, words[i] = a.keys|s.keys, s.name+s.key
		a.badKey = a.badKey || s.badKey
	}
	if a.keys&^withKeys == 0 {
		a.Text = strings.Join(words, ".")
	}
	return a, len(all) > 0
}

// ProviderRef is a reference to a provider's configuration.
type ProviderRef struct {
	Name, Alias string
	Keyed       bool // it picks one instance of a provider block that has for_each
}

// String returns NAME or NAME.ALIAS.
func (p ProviderRef) String() string {
	if p.Alias == "" {
		return p.Name
	}
	return p.Name + "." + p.Alias
}

// ProviderRefOf reads NAME, NAME.ALIAS or NAME.ALIAS[KEY]. It may be in quotes, as in old configurations.
func ProviderRefOf(expr hcl.Expression) (ProviderRef, bool) {
	switch steps := stepsOf(unquoted(fromJSON(syntax.Tree(expr)))); {
	case len(steps) == 0 || len(steps) > 2 || steps[0].keys != noKeys || steps[len(steps)-1].keys == withWildcards:
		return ProviderRef{}, false
	case len(steps) == 1:
		return ProviderRef{Name: steps[0].name}, true
	default:
		return ProviderRef{steps[0].name, steps[1].name, steps[1].keys != noKeys}, true
	}
}

// stepsOf returns nil for an expression that is not a plain reference.
func stepsOf(expr hcl.Expression) []step {
	switch e := expr.(type) {
	case *hclsyntax.IndexExpr:
		return appendSteps(stepsOf(e.Collection), hcl.Traversal{hcl.TraverseIndex{Key: cty.DynamicVal}})
	case *hclsyntax.RelativeTraversalExpr:
		return appendSteps(stepsOf(e.Source), e.Traversal)
	case *hclsyntax.SplatExpr:
		return splatSteps(e)
	case *hclsyntax.AnonSymbolExpr:
		return []step{{}} // it stands for the step before a wildcard
	}
	// This also takes the provider named null, which is a keyword to the parser.
	ref, diags := hcl.AbsTraversalForExpr(expr)
	if diags.HasErrors() {
		return nil
	}
	return appendSteps([]step{{name: ref.RootName()}}, ref[1:])
}

// splatSteps is [stepsOf] for a reference with a wildcard.
func splatSteps(e *hclsyntax.SplatExpr) []step {
	before, after := stepsOf(e.Source), stepsOf(e.Each)
	if len(before) == 0 || len(after) == 0 || before[len(before)-1].keys|after[0].keys != noKeys {
		return nil
	}
	before[len(before)-1].keys = withWildcards
	return append(before, after[1:]...)
}

// appendSteps adds the names and the keys of a traversal to a reference. It returns nil if a name would have two keys.
func appendSteps(steps []step, more hcl.Traversal) []step {
	for _, next := range more {
		if len(steps) == 0 {
			return nil
		}
		last := &steps[len(steps)-1]
		switch next := next.(type) {
		case hcl.TraverseAttr:
			steps = append(steps, step{name: next.Name})
		case hcl.TraverseIndex:
			if last.keys != noKeys {
				return nil
			}
			last.keys, last.key = keyOf(next.Key)
			last.badKey = !mayBeInstanceKey(next.Key)
		}
	}
	return steps
}

// keyOf says whether an instance key is computed, and returns it in square brackets if it is not.
func keyOf(key cty.Value) (keys, string) {
	switch text, ok := syntax.AsString(key); {
	case !ok:
		return withComputedKeys, ""
	case key.Type() == cty.String:
		return withKeys, fmt.Sprintf("[%q]", text)
	default:
		return withKeys, "[" + text + "]"
	}
}

// mayBeInstanceKey reports whether a key is a string or a whole number of 64 bits, or is not known yet.
func mayBeInstanceKey(key cty.Value) bool {
	switch {
	case !key.IsKnown():
		return true
	case key.IsNull():
		return false
	case key.Type() == cty.Number:
		_, accuracy := key.AsBigFloat().Int64()
		return accuracy == big.Exact
	}
	return key.Type() == cty.String
}

// refuseKey refuses an address whose instance key is of no usable type.
func (c checker) refuseKey(what string, at hcl.Range) {
	c.refuse(at, what+" has an instance key that is neither a string nor a whole number", "put the key in quotes")
}

// fromJSON returns the expression that a JSON string holds, and any other expression as it is.
func fromJSON(expr hcl.Expression) hcl.Expression {
	if hcljson.IsJSONExpression(expr) {
		return parseString(expr)
	}
	return expr
}

// unquoted is [fromJSON] for a string in native syntax, which is how references were written before Terraform 0.12.
func unquoted(expr hcl.Expression) hcl.Expression {
	if key, ok := expr.(*hclsyntax.ObjectConsKeyExpr); ok {
		expr = key.Wrapped
	}
	if _, quoted := expr.(*hclsyntax.TemplateExpr); quoted {
		return parseString(expr)
	}
	return expr
}

// parseString parses what a string holds. The positions in the result are not those of the file.
func parseString(expr hcl.Expression) hcl.Expression {
	value, _ := eval.Evaluate(expr, nil)
	if text, ok := syntax.AsString(value); ok {
		if inner, fault := syntax.ParseExpression(text); fault == nil {
			return inner
		}
	}
	return hcl.StaticExpr(value, expr.Range())
}
