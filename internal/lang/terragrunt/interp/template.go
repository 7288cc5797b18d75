package interp

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

func (in *Evaluator) template(e *hclsyntax.TemplateExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	var text trace.Text
	for _, part := range e.Parts {
		if literal, ok := part.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
			text = append(text, in.literal(literal))
			continue
		}
		v, diags := in.eval(part, ctx)
		if diags.HasErrors() {
			return v, diags
		}
		pieces, ok := trace.Of(v, in.span(part))
		if !ok {
			return Failure(part, "this cannot be a part of a string")
		}
		text = append(text, pieces...)
	}
	if !text.Weigh(&in.meter.budget) {
		return in.beyondLimit(e), nil
	}
	return text.Value(), nil
}

func (in *Evaluator) literal(e *hclsyntax.LiteralValueExpr) trace.Piece {
	p := trace.Piece{Text: e.Val.AsString(), Pos: in.span(e), Flows: e.SrcRange.End.Line > e.SrcRange.Start.Line}
	if p.Flows { // a ~ may have stripped blank lines from the start of the text
		p.SkipLines(blankLines(string(e.SrcRange.SliceBytes(in.file.Src))) - blankLines(p.Text))
	}
	return p
}

// blankLines counts the blank lines at the start of a text.
func blankLines(text string) int {
	return strings.Count(text[:len(text)-len(strings.TrimLeft(text, trace.Whitespace))], "\n")
}

// loop evaluates %{ for }.
func (in *Evaluator) loop(e *hclsyntax.TemplateJoinExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	turns, diags := in.eval(e.Tuple, ctx)
	if diags.HasErrors() {
		return turns, diags
	}
	pos := in.span(e)
	if !turns.IsKnown() {
		return trace.Text{
			{Doubt: trace.DoubtIn(turns), Pos: pos, Directive: true, Branches: in.anyTurn(e, ctx)},
		}.Value(), nil
	}
	var text trace.Text
	for _, turn := range bare(turns).Elements() {
		pieces, _ := trace.Of(turn, pos) // each turn is a template, and so a string
		text = append(text, pieces...)
	}
	return text.Value(), nil
}

// anyTurn returns what a loop over an unknown collection writes in each turn.
func (in *Evaluator) anyTurn(e *hclsyntax.TemplateJoinExpr, ctx *hcl.EvalContext) []trace.Text {
	loop, ok := e.Tuple.(*hclsyntax.ForExpr)
	if !ok {
		return nil
	}
	collection, _ := in.eval(loop.CollExpr, ctx)
	inner := ctx.NewChild()
	inner.Variables = map[string]cty.Value{loop.KeyVar: collection, loop.ValVar: collection}
	turn, _ := in.eval(loop.ValExpr, inner)
	if text, ok := trace.Of(turn, in.span(e)); ok {
		return []trace.Text{text}
	}
	return nil
}

// conditional evaluates both ?: and %{ if }.
func (in *Evaluator) conditional(e *hclsyntax.ConditionalExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	condition, diags := in.eval(e.Condition, ctx)
	if diags.HasErrors() {
		return condition, diags
	}
	condition = in.reveal(e.Condition, ctx, condition)
	if !condition.IsKnown() {
		return in.either(e, ctx, trace.DoubtIn(condition)), nil
	}
	switch truth, err := convert.Convert(plain(condition), cty.Bool); {
	case err != nil || truth.IsNull():
		return Failure(e.Condition, "the condition is neither true nor false")
	case truth.True():
		in.passOver(e.FalseResult, ctx)
		return in.eval(e.TrueResult, ctx)
	}
	in.passOver(e.TrueResult, ctx)
	return in.eval(e.FalseResult, ctx)
}

// passOver evaluates a branch that is not taken if that branch reads a file, so that the file is known for a snippet.
func (in *Evaluator) passOver(branch hclsyntax.Expression, ctx *hcl.EvalContext) {
	if call, ok := branch.(*hclsyntax.FunctionCallExpr); ok && (call.Name == "file" || call.Name == "templatefile") {
		_, _ = in.eval(call, ctx)
	}
}

// either evaluates a conditional whose condition is unknown.
func (in *Evaluator) either(e *hclsyntax.ConditionalExpr, ctx *hcl.EvalContext, why *trace.Doubt) cty.Value {
	hole := trace.Piece{Doubt: why, Pos: in.span(e), Directive: true}
	yes, _ := in.eval(e.TrueResult, ctx) // a branch that fails is unknown and has no mark, so the hole gets no branches
	no, _ := in.eval(e.FalseResult, ctx)
	if yes.IsWhollyKnown() && plain(yes).RawEquals(plain(no)) {
		return yes
	}
	first, isText := trace.Of(yes, hole.Pos)
	if second, alsoText := trace.Of(no, hole.Pos); isText && alsoText {
		hole.Branches = []trace.Text{first, second}
	}
	return trace.Text{hole}.Value()
}
