package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// only limits a check to some releases.
func only(releases feature.Releases, inner check) check {
	return func(c checker, what string, expr hcl.Expression) { inner(c.in(releases), what, expr) }
}

// both returns a check that makes two checks.
func both(first, second check) check {
	return func(c checker, what string, expr hcl.Expression) {
		first(c, what, expr)
		second(c, what, expr)
	}
}

// listOf checks that a value is written as a list, and checks each item.
func listOf(item check) check {
	return func(c checker, what string, expr hcl.Expression) {
		items, diags := hcl.ExprList(expr)
		if diags.HasErrors() {
			c.refuse(expr.Range(), what+" must be a list in square brackets, and cannot be computed", "")
		}
		for _, expr := range items {
			item(c, "an item of "+what, expr)
		}
	}
}

func notEmpty(c checker, what string, expr hcl.Expression) {
	if items, diags := hcl.ExprList(expr); len(items) == 0 && !diags.HasErrors() {
		c.refuse(expr.Range(), what+" must not be empty", "")
	}
}

// noRepeats refuses a keyword that is twice in a list.
func noRepeats(c checker, what string, expr hcl.Expression) {
	items, _ := hcl.ExprList(expr)
	seen := map[string]bool{}
	for _, item := range items {
		word := hcl.ExprAsKeyword(item)
		if seen[word] {
			c.refuse(item.Range(), fmt.Sprintf("%s has %s twice", what, word), "remove one of the two")
		}
		seen[word] = word != ""
	}
}

// notOverridden refuses a list in an override file, unless it is empty.
func notOverridden(releases feature.Releases) check {
	return func(c checker, what string, expr hcl.Expression) {
		if items, _ := hcl.ExprList(expr); c.override && len(items) > 0 {
			message := what + " cannot be overridden"
			c.in(releases).refuse(expr.Range(), message, "move it to the block that this one overrides")
		}
	}
}

// Dependency names the first variable or function in an expression, or returns "".
func Dependency(expr hcl.Expression) string {
	if refs := expr.Variables(); len(refs) > 0 {
		return RefName(refs[0])
	}
	name := ""
	if node, native := syntax.Tree(expr).(hclsyntax.Node); native {
		_ = hclsyntax.VisitAll(node, func(n hclsyntax.Node) hcl.Diagnostics {
			if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && name == "" {
				name = call.Name + "()"
			}
			return nil
		})
	}
	return name
}

// RefName returns the first two steps of a reference, such as var.region.
func RefName(ref hcl.Traversal) string {
	if len(ref) > 1 {
		if step, ok := ref[1].(hcl.TraverseAttr); ok {
			return ref.RootName() + "." + step.Name
		}
	}
	return ref.RootName()
}

// evaluate returns the value of a constant, and refuses any other expression.
// It reports false after that, and for a value beyond the limits.
func (c checker) evaluate(what string, expr hcl.Expression) (cty.Value, bool) {
	value, diags := eval.Evaluate(expr, nil)
	if !diags.HasErrors() || eval.Exceeded(diags) {
		return value, !diags.HasErrors()
	}
	if name := Dependency(expr); name != "" {
		c.refuse(expr.Range(), fmt.Sprintf("%s must be a constant, and uses %s", what, name), "write the value itself")
	} else {
		c.refuse(expr.Range(), what+" is invalid: "+syntax.Describe(diags[0]), "")
	}
	return value, false
}

func constant(c checker, what string, expr hcl.Expression) { c.evaluate(what, expr) }

func constantObject(c checker, what string, expr hcl.Expression) {
	if value, ok := c.evaluate(what, expr); ok && !value.Type().IsObjectType() {
		c.refuse(expr.Range(), what+" must be an object", "")
	}
}

// constantOf returns the check that a value is a constant of a type. wanted words that type for a message.
func constantOf(typ cty.Type, wanted string) check {
	return func(c checker, what string, expr hcl.Expression) {
		if value, ok := c.evaluate(what, expr); ok {
			if _, err := convert.Convert(value, typ); err != nil || value.IsNull() {
				c.refuse(expr.Range(), what+" must be "+wanted, "")
			}
		}
	}
}

var (
	flag         = constantOf(cty.Bool, "true or false")
	constantText = constantOf(cty.String, "a string")
	deprecation  = both(constantText, only(tofu.All(), notBlank))
)

// textOf returns the value of a constant as a string. It reports false for nil, and for anything else.
func textOf(expr hcl.Expression) (string, bool) {
	if expr == nil {
		return "", false
	}
	value, diags := eval.Evaluate(expr, nil)
	text, ok := syntax.AsString(value)
	return text, ok && !diags.HasErrors()
}

// isConstant reports whether an expression is there, and is a certain constant.
func isConstant(expr hcl.Expression, wanted string) bool {
	text, ok := textOf(expr)
	return ok && text == wanted
}

func notBlank(c checker, what string, expr hcl.Expression) {
	if text, ok := textOf(expr); ok && strings.TrimSpace(text) == "" {
		c.refuse(expr.Range(), what+" must not be empty", "say what to use in its place")
	}
}

// keyword returns the check that a value is one of some bare words.
func keyword(choices ...string) check {
	return func(c checker, what string, expr hcl.Expression) {
		if !slices.Contains(choices, hcl.ExprAsKeyword(expr)) {
			hint := ""
			if text, _ := textOf(expr); slices.Contains(choices, text) {
				hint = quotesHint(expr)
			}
			c.refuse(expr.Range(), what+" must be "+orList(choices), hint)
		}
	}
}

// quotable also takes a keyword or a reference in quotes, which the engines only warn of.
func quotable(inner check) check {
	return func(c checker, what string, expr hcl.Expression) { inner(c, what, asReference(expr)) }
}

// asReference returns the reference that a string in native syntax holds, and any other expression as it is.
func asReference(expr hcl.Expression) hcl.Expression {
	if _, quoted := expr.(*hclsyntax.TemplateExpr); quoted {
		text, _ := textOf(expr)
		// This keeps the text within the parser's limits.
		if _, fault := syntax.ParseExpression(text); fault == nil {
			if ref, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos); !diags.HasErrors() {
				return &hclsyntax.ScopeTraversalExpr{Traversal: ref, SrcRange: expr.Range()}
			}
		}
	}
	return expr
}

// reference refuses anything but a static reference such as aws_vpc.main.
func reference(c checker, what string, expr hcl.Expression) {
	if _, diags := hcl.AbsTraversalForExpr(expr); diags.HasErrors() {
		c.refuse(expr.Range(), what+" must be a plain reference, with nothing computed in it", "")
	}
}

var dependencies = listOf(quotable(both(reference, only(tf.From(14), notAnAction))))

func notAnAction(c checker, what string, expr hcl.Expression) {
	if ref, _ := hcl.AbsTraversalForExpr(expr); startsWith(ref, "action") {
		c.refuse(expr.Range(), what+" cannot be an action", "")
	}
}

// anAction checks an item of a trigger's actions, which is one action with whatever picks its instance.
func anAction(c checker, what string, expr hcl.Expression) {
	actions := 0
	for _, ref := range fromJSON(expr).Variables() {
		refusing := listed
		switch root := ref.RootName(); {
		case root == "action":
			actions++
			continue
		case root == "count" || root == "each":
			continue
		case root != "module" && slices.Contains(notResources, root):
			refusing = tf.From(16)
		}
		c.in(refusing).refuse(expr.Range(), what+" cannot use "+RefName(ref), "write action.TYPE.NAME")
		c = c.in(^refusing)
	}
	if actions != 1 {
		c.refuse(expr.Range(), what+" must be one action of this module", "write action.TYPE.NAME")
	}
}

// ignoredChanges checks ignore_changes, which is the keyword all or a list of attributes.
func ignoredChanges(c checker, what string, expr hcl.Expression) {
	switch {
	case hcl.ExprAsKeyword(expr) == "all":
	case isConstant(expr, "all"):
		c.refuse(expr.Range(), what+" must be all, or a list", quotesHint(expr))
	default:
		listOf(ignoredChange)(c, what, expr)
	}
}

// ignoredChange checks an item of ignore_changes.
func ignoredChange(c checker, what string, expr hcl.Expression) {
	expr = asReference(expr)
	if hcl.ExprAsKeyword(expr) == "" && isConstant(expr, "*") {
		c.refuse(expr.Range(), what+` cannot be "*"`, "write ignore_changes = all")
	} else {
		reference(c, what, expr)
	}
}

// notResources are the first names of the references that do not lead to a resource.
var notResources = []string{"var", "local", "module", "path", "terraform", "self", "each", "count"}

// trigger checks an item of replace_triggered_by.
func trigger(c checker, what string, expr hcl.Expression) {
	resources := 0
	for _, ref := range fromJSON(expr).Variables() {
		switch {
		case startsWith(ref, "each", "key") || startsWith(ref, "count", "index"):
		case slices.Contains(notResources, ref.RootName()) || len(ref) == 1:
			message := what + " can use only a resource, count.index and each.key, and uses " + RefName(ref)
			c.refuse(expr.Range(), message, "put the value in a terraform_data resource, and name that here")
			return
		case hasBadKey(ref):
			c.refuseKey(what, expr.Range())
			return
		default:
			resources++
		}
	}
	if resources != 1 {
		c.refuse(expr.Range(), what+" must refer to one resource", quotesHint(expr))
	}
}

// hasBadKey reports whether the key after a resource's name cannot be an instance key. Any
// later key indexes an attribute.
func hasBadKey(ref hcl.Traversal) bool {
	at := 2
	if startsWith(ref, "data") {
		at++
	}
	if len(ref) <= at {
		return false
	}
	index, keyed := ref[at].(hcl.TraverseIndex)
	return keyed && !mayBeInstanceKey(index.Key)
}

// refersToSomething refuses a condition that is a constant.
func refersToSomething(c checker, what string, expr hcl.Expression) {
	if len(expr.Variables()) == 0 {
		c.refuse(expr.Range(), "the "+what+" refers to nothing, so its result can never change", "")
	}
}

// reserved refuses an argument whatever its value.
func reserved(c checker, what string, expr hcl.Expression) {
	c.refuse(expr.Range(), what+" cannot be used in this block", "")
}

func noExperiments(c checker, _ string, expr hcl.Expression) {
	c.refuse(expr.Range(), "this release of the engine has no experiments", "delete the experiments argument")
}
