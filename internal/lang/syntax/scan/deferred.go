package scan

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// deferred is an expression that is known to be valid, and is parsed when more than its range is first asked for.
// It is not safe for concurrent use.
type deferred struct {
	hclsyntax.ParenthesesExpr // only a type that embeds one of hcl/v2's can stand in its tree

	src []byte // the whole file, or nil once the expression is parsed
}

var placeholder = &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal}

func newDeferred(src []byte, at hcl.Range) deferred {
	return deferred{hclsyntax.ParenthesesExpr{Expression: placeholder, SrcRange: at}, src}
}

// Tree returns the tree that hcl/v2 makes of an argument from [Skimmer.File], and any other expression as it is.
// Only code that looks at the type of a node, or walks the nodes, needs it.
func Tree(expr hcl.Expression) hcl.Expression {
	if d, ok := expr.(*deferred); ok {
		return d.tree()
	}
	return expr
}

func (d *deferred) tree() hclsyntax.Expression {
	if d.src != nil {
		d.Expression, d.src = parse(d.src, d.SrcRange), nil
	}
	return d.Expression
}

// parse builds the tree of a valid expression, with the builder if it is a simple one and otherwise with hcl/v2.
func parse(src []byte, at hcl.Range) hclsyntax.Expression {
	b := builder{newScanner(at.Filename, src[:at.End.Byte], at.Start).lexer}
	if expr := b.value(); !b.gaveUp && b.pos == at.End.Byte {
		return expr
	}
	text := append(slices.Clip(at.SliceBytes(src)), '\n') // a heredoc needs the line end that follows it
	expr, _ := hclsyntax.ParseExpression(text, at.Filename, at.Start)
	return expr
}

func (d *deferred) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return d.tree().Value(ctx)
}

func (d *deferred) Variables() []hcl.Traversal { return d.tree().Variables() }

func (d *deferred) StartRange() hcl.Range { return d.tree().StartRange() }

// UnwrapExpression lets hcl.ExprList, hcl.AbsTraversalForExpr and their like see the tree.
func (d *deferred) UnwrapExpression() hcl.Expression { return d.tree() }
