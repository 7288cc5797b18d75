package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

var exceeded = &hcl.Diagnostic{Severity: hcl.DiagError, Summary: "Its values are beyond the limit of 64 MiB"}

// Exceeded reports whether the diagnostics say that [Evaluate] ran out of budget.
func Exceeded(diags hcl.Diagnostics) bool { return slices.Contains(diags, exceeded) }

// Evaluate is expr.Value within one full budget. It changes expr while it runs, so no other goroutine may use expr.
func Evaluate(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	left := FullBudget
	if native := asNative(expr, ctx); native != nil {
		if literal := literalIn(native); literal != nil {
			expr, ctx = literal, nil
		} else {
			expr = native
			defer left.meterLoops(native)()
		}
	}
	value, diags := expr.Value(left.meteredContext(ctx))
	if !left.Charge(value) {
		return cty.DynamicVal, hcl.Diagnostics{exceeded}
	}
	return value, diags
}

// Calls returns the names of the functions that an expression has, whether or not it would get to call them.
func Calls(expr hcl.Expression) (names []string) {
	if native := asNative(expr, new(hcl.EvalContext)); native != nil {
		_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
				names = append(names, call.Name)
			}
			return nil
		})
	}
	return names
}

// asNative returns the expression in HCL's native syntax, or nil.
// When there is a context, HCL evaluates a JSON string as a template, so such a string is parsed as a template here.
func asNative(expr hcl.Expression, ctx *hcl.EvalContext) hclsyntax.Expression {
	native, ok := syntax.Tree(expr).(hclsyntax.Expression)
	if !ok && ctx != nil {
		if text, _ := expr.Value(nil); text.Type() == cty.String {
			native, _ = syntax.ParseTemplate("", []byte(text.AsString())) // on failure, evaluating expr reports why
		}
	}
	return native
}

// literalIn returns the literal that an expression or a plain string is, or nil.
// Most expressions that are evaluated are one, and need no metering.
func literalIn(expr hclsyntax.Expression) *hclsyntax.LiteralValueExpr {
	if text, ok := expr.(*hclsyntax.TemplateExpr); ok && text.IsStringLiteral() {
		if part := text.Parts[0].(*hclsyntax.LiteralValueExpr); part.Val.Type() == cty.String {
			return part
		}
	}
	literal, _ := expr.(*hclsyntax.LiteralValueExpr)
	return literal
}

// meterLoops wraps the collection and the body of each for expression in a [meteredExpr].
// It returns the function that unwraps them.
func (b *Budget) meterLoops(expr hclsyntax.Expression) (undo func()) {
	costs := map[*hclsyntax.Expression]int{}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if loop, ok := node.(*hclsyntax.ForExpr); ok {
			costs[&loop.CollExpr], costs[&loop.ValExpr] = 0, loop.SrcRange.End.Byte-loop.SrcRange.Start.Byte
		}
		return nil
	})
	for place, cost := range costs {
		*place = meteredExpr{&hclsyntax.ParenthesesExpr{Expression: *place, SrcRange: (*place).Range()}, b, cost}
	}
	return func() {
		for place := range costs {
			*place = (*place).(meteredExpr).Expression
		}
	}
}

// meteredExpr charges a budget for each evaluation of an expression, and for its result.
// Once the budget is spent, its result is unknown.
type meteredExpr struct {
	*hclsyntax.ParenthesesExpr
	left *Budget
	cost int
}

func (t meteredExpr) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if t.left.Spend(t.cost) {
		if value, diags := t.Expression.Value(ctx); t.left.Charge(value) {
			return value, diags
		}
	}
	return cty.DynamicVal, nil
}

// meteredContext returns a context whose functions pay for their arguments and their work before they run.
func (b *Budget) meteredContext(ctx *hcl.EvalContext) *hcl.EvalContext {
	if ctx == nil || len(ctx.Functions) == 0 {
		return ctx
	}
	charged := ctx.NewChild()
	charged.Functions = map[string]function.Function{}
	for name, f := range ctx.Functions {
		plain := strings.TrimPrefix(name, "core::")
		if plain == "try" || plain == "can" {
			continue // their arguments are expressions, which are charged when they are evaluated
		}
		charged.Functions[name] = function.New(&function.Spec{
			Params: f.Params(), VarParam: f.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				if !b.Charge(cty.TupleVal(args)) || !b.Spend(CostOf(plain, args)) {
					return cty.DynamicVal, nil
				}
				return f.Call(args)
			},
		})
	}
	return charged
}
