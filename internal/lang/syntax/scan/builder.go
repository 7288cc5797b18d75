package scan

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// builder makes the trees of the simple expressions, which are nearly all of those that are read: constants, plain
// strings, references, and the lists, objects and calls of these. Its text is known to be valid.
// It gives up on any other expression.
type builder struct{ lexer }

func (b *builder) value() hclsyntax.Expression {
	switch first := b.peek(); {
	case first == '"':
		return b.quoted()
	case first == '[':
		list := new(hclsyntax.TupleConsExpr)
		list.OpenRange = b.rangeOf(b.take(1))
		list.Exprs = b.values(']')
		list.SrcRange = hcl.RangeBetween(list.OpenRange, b.rangeOf(b.expect(']')))
		return list
	case first == '{':
		return b.object()
	case is(first, digit):
		digits := b.number(false)
		value, err := cty.ParseNumberVal(string(b.text(digits)))
		b.require(err == nil)
		return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: b.rangeOf(digits)}
	default:
		return b.named()
	}
}

func (b *builder) quoted() hclsyntax.Expression {
	whole := b.plainString()
	if b.gaveUp {
		return nil
	}
	start, inside := b.position(whole.start), extent{whole.start + 1, whole.end - 1}
	part := &hclsyntax.LiteralValueExpr{Val: cty.StringVal(string(b.text(inside))), SrcRange: b.rangeOf(inside)}
	at := hcl.Range{Filename: b.filename, Start: start, End: b.position(whole.end)}
	if inside.start == inside.end {
		part.SrcRange.Start, part.SrcRange.End = at.End, at.End // as hcl/v2 has it
	}
	return &hclsyntax.TemplateExpr{Parts: []hclsyntax.Expression{part}, SrcRange: at}
}

var constants = map[string]cty.Value{"true": cty.True, "false": cty.False, "null": cty.NullVal(cty.DynamicPseudoType)}

// named reads what starts with a name: a function call, a constant or a reference.
func (b *builder) named() hclsyntax.Expression {
	word := b.name()
	name, at := string(b.text(word)), b.rangeOf(word)
	if b.peek() == '(' {
		call := &hclsyntax.FunctionCallExpr{Name: name, NameRange: at, OpenParenRange: b.rangeOf(b.take(1))}
		call.Args = b.values(')')
		call.CloseParenRange = b.rangeOf(b.expect(')'))
		return call
	}
	if value, ok := constants[name]; ok {
		return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}
	}
	ref := &hclsyntax.ScopeTraversalExpr{
		Traversal: hcl.Traversal{hcl.TraverseRoot{Name: name, SrcRange: at}}, SrcRange: at,
	}
	for b.peek() == '.' {
		dot, word := b.take(1), b.name()
		step := hcl.TraverseAttr{Name: string(b.text(word)), SrcRange: b.rangeOf(extent{dot.start, word.end})}
		ref.Traversal, ref.SrcRange.End = append(ref.Traversal, step), step.SrcRange.End
	}
	return ref
}

// values reads up to a closer. It gives up on a for expression, since no comma follows its first word.
func (b *builder) values(closer byte) (values []hclsyntax.Expression) {
	outer := b.lines
	for b.lines = false; b.peek() != closer; {
		values = append(values, b.value())
		if !b.accept(",") {
			break
		}
	}
	b.peek()
	b.lines = outer
	return values
}

func (b *builder) object() hclsyntax.Expression {
	object, outer := &hclsyntax.ObjectConsExpr{OpenRange: b.rangeOf(b.take(1))}, b.lines
	b.lines = true
	for b.skipLines(); b.peek() != '}' && !b.gaveUp; b.skipLines() {
		key := &hclsyntax.ObjectConsKeyExpr{Wrapped: b.value()}
		b.require(b.accept("=") || b.accept(":"))
		object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: key, ValueExpr: b.value()})
		b.require(b.accept(",") || b.peek() == '\n' || b.peek() == '}')
	}
	object.SrcRange = hcl.RangeBetween(object.OpenRange, b.rangeOf(b.expect('}')))
	b.lines = outer
	return object
}
