package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
)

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
				if a.keys&^f.keys == 0 {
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
