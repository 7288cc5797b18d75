package shape

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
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

// keys says how much an address has in square brackets. Each includes the one before it.
type keys int

const (
	noKeys keys = iota
	withKeys
	withComputedKeys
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
		a.keys, words[i] = max(a.keys, s.keys), s.name+s.key
		a.badKey = a.badKey || s.badKey
	}
	if a.keys < withComputedKeys {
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
	case len(steps) == 0 || len(steps) > 2 || steps[0].keys != noKeys:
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
	}
	// This also takes the provider named null, which is a keyword to the parser.
	ref, diags := hcl.AbsTraversalForExpr(expr)
	if diags.HasErrors() {
		return nil
	}
	return appendSteps([]step{{name: ref.RootName()}}, ref[1:])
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

// addressForm is a kind of address that some releases take.
type addressForm struct {
	releases feature.Releases
	kinds    kind
	keys     keys
}

// takes says that some releases take an address of these kinds, with at most these keys.
func takes(releases feature.Releases, kinds kind, k keys) addressForm {
	return addressForm{releases, kinds, k}
}

// address returns the check that a value is an address in one of some forms. A message asks for the first form.
func address(forms ...addressForm) check {
	var wanted []string
	for _, k := range []kind{aResource, aDataSource, aModule} {
		if forms[0].kinds&k != 0 {
			wanted = append(wanted, kindNames[k])
		}
	}
	mustBe := " must be the address of " + orList(wanted)
	return func(c checker, what string, expr hcl.Expression) {
		a, ok := AddressOf(expr)
		if !ok {
			c.refuse(expr.Range(), what+mustBe, quotesHint(expr))
			return
		}
		if a.badKey {
			c.refuseKey(what, expr.Range())
			return
		}
		var kindFits, fits feature.Releases
		for _, f := range forms {
			if f.kinds&a.kind != 0 {
				kindFits |= f.releases
				if a.keys <= f.keys {
					fits |= f.releases
				}
			}
		}
		c.in(^kindFits).refuse(expr.Range(), what+mustBe+", and is that of "+kindNames[a.kind], "")
		if c := c.in(kindFits &^ fits); a.keys == withKeys {
			c.refuse(expr.Range(), what+" must be an address with no instance key", "delete the square brackets")
		} else {
			c.refuse(expr.Range(), what+" must not have a key that is computed", "write the key itself")
		}
		typ, _, _ := strings.Cut(a.Resource, ".")
		if a.kind == aResource && !a.prefixed && slices.Contains(notResources, typ) {
			c.in(fits&tf.From(10)).refuse(expr.Range(), what+mustBe+", and "+a.Resource+" is none", "")
		}
		if a.prefixed {
			message := what + " must be an address that does not begin with resource"
			c.in(fits&^tf.From(9)).refuse(expr.Range(), message, "write "+a.Resource)
		}
	}
}

// passedProviders checks the providers argument of a call or a run.
func passedProviders(c checker, what string, expr hcl.Expression) {
	pairs, diags := hcl.ExprMap(expr)
	if diags.HasErrors() {
		c.refuse(expr.Range(), what+" must be a map such as { aws = aws.other }", "")
	}
	seen := map[string]bool{}
	for _, pair := range pairs {
		inChild, keyFits := ProviderRefOf(pair.Key)
		inParent, valueFits := ProviderRefOf(pair.Value)
		switch at := hcl.RangeBetween(pair.Key.Range(), pair.Value.Range()); {
		case !keyFits || !valueFits || inChild.Keyed:
			c.refuse(at, "each side of an entry of "+what+" must be NAME or NAME.ALIAS", "")
		case seen[inChild.String()]:
			c.refuseAlways(at, fmt.Sprintf("%s is passed twice", inChild), "remove one of the two")
		case inParent.Keyed:
			c.use(feature.ProviderForEach, "an index on a provider", pair.Value.Range())
		}
		seen[inChild.String()] = true
	}
}

// orList joins words as "a, b or c".
func orList(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// quotesHint returns the hint to drop the quotes around a string, or "" for any other expression.
func quotesHint(expr hcl.Expression) string {
	switch expr.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr:
		return "write it without quotes"
	}
	return ""
}

// startsWith reports whether a reference begins with some names.
func startsWith(ref hcl.Traversal, names ...string) bool {
	return len(ref) >= len(names) && slices.EqualFunc(ref[:len(names)], names, func(t hcl.Traverser, name string) bool {
		switch t := t.(type) {
		case hcl.TraverseRoot:
			return t.Name == name
		case hcl.TraverseAttr:
			return t.Name == name
		}
		return false
	})
}
