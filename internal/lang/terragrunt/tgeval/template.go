package tgeval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// template evaluates a quoted string or a heredoc. Each unknown interpolation becomes a hole.
func (ev *Evaluator) template(e *hclsyntax.TemplateExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	var text Text
	for _, part := range e.Parts {
		if literal, ok := part.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
			text = append(text, ev.literal(literal))
			continue
		}
		v, diags := ev.eval(part, ctx)
		if diags.HasErrors() {
			return v, diags
		}
		pieces, ok := ToText(v, ev.span(part))
		if !ok {
			return Errorf(part, "this cannot be a part of a string")
		}
		text = append(text, pieces...)
	}
	if !text.Charge(&ev.meter.budget) {
		return ev.overLimit(e), nil
	}
	return text.Value(), nil
}

// literal returns the piece for a literal part of a template.
func (ev *Evaluator) literal(e *hclsyntax.LiteralValueExpr) Piece {
	p := Piece{Text: e.Val.AsString(), Pos: ev.span(e), Verbatim: e.SrcRange.End.Line > e.SrcRange.Start.Line}
	if p.Verbatim { // a ~ may have stripped blank lines from the start of the text
		p.skipLines(blankLines(string(e.SrcRange.SliceBytes(ev.src))) - blankLines(p.Text))
	}
	return p
}

// blankLines counts the blank lines at the start of a text.
func blankLines(text string) int {
	return strings.Count(text[:len(text)-len(strings.TrimLeft(text, Whitespace))], "\n")
}

// forDirective evaluates %{ for }.
func (ev *Evaluator) forDirective(e *hclsyntax.TemplateJoinExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	iterations, diags := ev.eval(e.Tuple, ctx)
	if diags.HasErrors() {
		return iterations, diags
	}
	pos := ev.span(e)
	if !iterations.IsKnown() {
		hole := Piece{Reason: ReasonIn(iterations), Pos: pos, Directive: true, Branches: ev.unknownLoopBody(e, ctx)}
		return Text{hole}.Value(), nil
	}
	var text Text
	for _, iteration := range Unmark(iterations).Elements() {
		pieces, _ := ToText(iteration, pos) // each iteration is a template, and so a string
		text = append(text, pieces...)
	}
	return text.Value(), nil
}

// unknownLoopBody returns the text that a %{ for } over an unknown collection writes in each iteration,
// or nil if that cannot be told.
func (ev *Evaluator) unknownLoopBody(e *hclsyntax.TemplateJoinExpr, ctx *hcl.EvalContext) []Text {
	loop, ok := e.Tuple.(*hclsyntax.ForExpr)
	if !ok {
		return nil
	}
	collection, _ := ev.eval(loop.CollExpr, ctx)
	inner := ctx.NewChild()
	inner.Variables = map[string]cty.Value{loop.KeyVar: collection, loop.ValVar: collection}
	iteration, _ := ev.eval(loop.ValExpr, inner)
	if text, ok := ToText(iteration, ev.span(e)); ok {
		return []Text{text}
	}
	return nil
}

// conditional evaluates both ?: and %{ if }.
func (ev *Evaluator) conditional(e *hclsyntax.ConditionalExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	condition, diags := ev.eval(e.Condition, ctx)
	if diags.HasErrors() {
		return condition, diags
	}
	condition = ev.reveal(e.Condition, ctx, condition)
	if !condition.IsKnown() {
		return ev.unknownConditional(e, ctx, ReasonIn(condition)), nil
	}
	switch truth, err := convert.Convert(UnmarkDeep(condition), cty.Bool); {
	case err != nil || truth.IsNull():
		return Errorf(e.Condition, "the condition is neither true nor false")
	case truth.True():
		ev.readUntakenBranch(e.FalseResult, ctx)
		return ev.eval(e.TrueResult, ctx)
	}
	ev.readUntakenBranch(e.TrueResult, ctx)
	return ev.eval(e.FalseResult, ctx)
}

// readUntakenBranch evaluates a branch that is not taken, if that branch reads a file. The scope then counts the file
// as read, so that its folder is not mistaken for a root module.
func (ev *Evaluator) readUntakenBranch(branch hclsyntax.Expression, ctx *hcl.EvalContext) {
	if call, ok := branch.(*hclsyntax.FunctionCallExpr); ok && (call.Name == "file" || call.Name == "templatefile") {
		_, _ = ev.eval(call, ctx)
	}
}

// unknownConditional evaluates a conditional whose condition is unknown. The result is known if both branches are
// equal, and is otherwise a hole that lists the branches.
func (ev *Evaluator) unknownConditional(e *hclsyntax.ConditionalExpr, ctx *hcl.EvalContext, why *Reason) cty.Value {
	hole := Piece{Reason: why, Pos: ev.span(e), Directive: true}
	yes, _ := ev.eval(e.TrueResult, ctx) // a branch that fails is unknown and has no mark, so the hole gets no branches
	no, _ := ev.eval(e.FalseResult, ctx)
	if isWhollyKnown(yes) && UnmarkDeep(yes).RawEquals(UnmarkDeep(no)) {
		return yes
	}
	yesText, yesIsText := ToText(yes, hole.Pos)
	noText, noIsText := ToText(no, hole.Pos)
	if yesIsText && noIsText {
		hole.Branches = []Text{yesText, noText}
	}
	return Text{hole}.Value()
}
