package terragrunt

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

func (s *scope) template(e *hclsyntax.TemplateExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	var text trace
	for _, part := range e.Parts {
		if literal, ok := part.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
			text = append(text, s.literal(literal))
			continue
		}
		v, diags := s.eval(part, ctx)
		if diags.HasErrors() {
			return v, diags
		}
		pieces, ok := traceOf(v, syntax.SpanOf(part.Range()))
		if !ok {
			return failure(part, "this cannot be a part of a string")
		}
		text = append(text, pieces...)
	}
	if !text.Weigh(&s.budget) {
		return s.beyondLimit(e), nil
	}
	return text.value(), nil
}

func (s *scope) literal(e *hclsyntax.LiteralValueExpr) piece {
	p := piece{text: e.Val.AsString(), pos: syntax.SpanOf(e.SrcRange), flows: e.SrcRange.End.Line > e.SrcRange.Start.Line}
	if p.flows { // a ~ may have taken blank lines from its start
		p.pos.Line += max(blankLines(string(e.SrcRange.SliceBytes(s.config.src)))-blankLines(p.text), 0)
	}
	return p
}

func blankLines(text string) int {
	return strings.Count(text[:len(text)-len(strings.TrimLeft(text, whitespace))], "\n")
}

const whitespace = " \t\r\n"

// loop evaluates %{ for }.
func (s *scope) loop(e *hclsyntax.TemplateJoinExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	turns, diags := s.eval(e.Tuple, ctx)
	if diags.HasErrors() {
		return turns, diags
	}
	pos := syntax.SpanOf(e.Range())
	if !turns.IsKnown() {
		return trace{{doubt: doubtIn(turns), pos: pos, directive: true, branches: s.anyTurn(e, ctx)}}.value(), nil
	}
	var text trace
	for _, turn := range bare(turns).Elements() {
		pieces, _ := traceOf(turn, pos) // each is a template
		text = append(text, pieces...)
	}
	return text.value(), nil
}

// anyTurn returns what a loop over something unknown writes each time.
func (s *scope) anyTurn(e *hclsyntax.TemplateJoinExpr, ctx *hcl.EvalContext) []trace {
	loop, ok := e.Tuple.(*hclsyntax.ForExpr)
	if !ok {
		return nil
	}
	collection, _ := s.eval(loop.CollExpr, ctx)
	inner := ctx.NewChild()
	inner.Variables = map[string]cty.Value{loop.KeyVar: collection, loop.ValVar: collection}
	turn, _ := s.eval(loop.ValExpr, inner)
	if text, ok := traceOf(turn, syntax.SpanOf(e.Range())); ok {
		return []trace{text}
	}
	return nil
}

// conditional evaluates both ?: and %{ if }.
func (s *scope) conditional(e *hclsyntax.ConditionalExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	condition, diags := s.eval(e.Condition, ctx)
	if diags.HasErrors() {
		return condition, diags
	}
	if !condition.IsKnown() {
		return s.either(e, ctx, doubtIn(condition)), nil
	}
	switch truth, err := convert.Convert(plain(condition), cty.Bool); {
	case err != nil || truth.IsNull():
		return failure(e.Condition, "the condition is neither true nor false")
	case truth.True():
		return s.eval(e.TrueResult, ctx)
	}
	return s.eval(e.FalseResult, ctx)
}

func (s *scope) either(e *hclsyntax.ConditionalExpr, ctx *hcl.EvalContext, why *Doubt) cty.Value {
	hole := piece{doubt: why, pos: syntax.SpanOf(e.Range()), directive: true}
	yes, _ := s.eval(e.TrueResult, ctx) // a branch that fails is unknown, and has no trace
	no, _ := s.eval(e.FalseResult, ctx)
	if yes.IsWhollyKnown() && plain(yes).RawEquals(plain(no)) {
		return yes
	}
	first, isText := traceOf(yes, hole.pos)
	if second, alsoText := traceOf(no, hole.pos); isText && alsoText {
		hole.branches = []trace{first, second}
	}
	return trace{hole}.value()
}
