package tgconfig

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// JSON does not tell blocks from arguments, so these lists name the blocks that lockaudit reads.
var (
	plainBlocks    = []string{"locals", "terraform", "remote_state"}
	labelledBlocks = []string{"include", "generate", "before_hook", "after_hook"}
)

// jsonBody translates a file into native syntax, so that one evaluator serves both.
func jsonBody(body hcl.Body, src []byte) RawBlock {
	attrs, _ := body.JustAttributes() // this fails only if the file is not a JSON object
	var pairs []hcl.KeyValuePair
	for _, attr := range syntax.InOrder(attrs) {
		key := hcl.StaticExpr(cty.StringVal(attr.Name), attr.NameRange)
		pairs = append(pairs, hcl.KeyValuePair{Key: key, Value: attr.Expr})
	}
	return jsonTranslator{tabbed: bytes.IndexByte(src, '\t') >= 0}.block(pairs, true)
}

// jsonTranslator turns the values of one JSON file into native syntax.
type jsonTranslator struct{ tabbed bool }

// span returns a range without its end if the file has tabs. HCL's JSON parser counts a tab as two columns, so that end
// may lie beyond the end of its line.
func (t jsonTranslator) span(r hcl.Range) hcl.Range {
	if t.tabbed {
		r.End = hcl.Pos{}
	}
	return r
}

// block translates the members of an object. Unless nests is set, all of them are arguments.
func (t jsonTranslator) block(pairs []hcl.KeyValuePair, nests bool) RawBlock {
	b := RawBlock{Arguments: map[string]hclsyntax.Expression{}}
	add := func(kind, label string, at hcl.Range, pairs []hcl.KeyValuePair) {
		inner := t.block(pairs, kind == "terraform")
		inner.Kind, inner.Label, inner.Pos = kind, label, diag.SpanOf(t.span(at))
		b.Blocks = append(b.Blocks, inner)
	}
	for _, pair := range pairs {
		name, bodies := keyOf(pair), objectsIn(pair.Value)
		labelled := slices.Contains(labelledBlocks, name)
		if !nests || bodies == nil || !labelled && !slices.Contains(plainBlocks, name) {
			b.Arguments[name] = t.expression(pair.Value)
			continue
		}
		for _, body := range bodies {
			if !labelled || len(body) > 0 && objectsIn(body[0].Value) == nil { // an include needs no label
				add(name, "", pair.Key.Range(), body)
				continue
			}
			for _, member := range body {
				add(name, keyOf(member), member.Key.Range(), slices.Concat(objectsIn(member.Value)...))
			}
		}
	}
	return b
}

// keyOf returns the name of a member of a JSON object.
func keyOf(pair hcl.KeyValuePair) string {
	value, _ := pair.Key.Value(nil) // without a context, HCL does not treat the string as a template
	key, _ := syntax.AsString(value)
	return key
}

// objectsIn returns the members of an object, or of each object in a list.
func objectsIn(expr hcl.Expression) (objects [][]hcl.KeyValuePair) {
	items, diags := hcl.ExprList(expr)
	if diags.HasErrors() {
		items = []hcl.Expression{expr}
	}
	for _, item := range items {
		if pairs, diags := hcl.ExprMap(item); !diags.HasErrors() {
			objects = append(objects, pairs)
		}
	}
	return objects
}

// expression translates a JSON value. A string is a template, and one that does not parse is unknown.
func (t jsonTranslator) expression(expr hcl.Expression) hclsyntax.Expression {
	at := t.span(expr.Range())
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: at}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, t.expression(item))
		}
		return tuple
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: at}
		for _, pair := range pairs {
			item := hclsyntax.ObjectConsItem{KeyExpr: t.expression(pair.Key), ValueExpr: t.expression(pair.Value)}
			object.Items = append(object.Items, item)
		}
		return object
	}
	value, _ := expr.Value(nil)
	if value.Type() != cty.String {
		return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}
	}
	// By the empty name, the evaluator recognises a position that counts from the start of the string.
	template, invalid := syntax.ParseTemplate("", []byte(value.AsString()))
	if invalid != nil {
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
	}
	moveTo(template, at)
	return &hclsyntax.ParenthesesExpr{Expression: template, SrcRange: at}
}

// moveTo moves the literals, references and calls of a template to the JSON string that holds it,
// because their own positions count from the start of that string.
func moveTo(template hclsyntax.Expression, at hcl.Range) {
	_ = hclsyntax.VisitAll(template, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			node.SrcRange = at
		case *hclsyntax.ScopeTraversalExpr:
			node.SrcRange = at
		case *hclsyntax.TemplateExpr:
			node.SrcRange = at
		case *hclsyntax.FunctionCallExpr:
			node.NameRange, node.CloseParenRange = at, at
		}
		return nil
	})
}
