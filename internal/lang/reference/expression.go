package reference

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
)

// Reference is an expression that starts with module.NAME, and goes on.
type Reference struct {
	Call string // module.NAME
	Pos  diag.Span

	selector selector      // what follows the call's name
	steps    hcl.Traversal // what follows that
}

// selector is a way to choose among a call's instances that is no plain step.
type selector int

const (
	none     selector = iota
	splat             // [*]
	computed          // such as [each.key]
)

// Repetition says how a call makes instances of its module.
type Repetition int

// The ways.
const (
	Single Repetition = iota
	Count
	ForEach
)

// Output returns the name of the output that the reference reads, or "" if it reads none for sure.
func (r Reference) Output(of Repetition) string {
	steps := r.steps
	switch {
	case r.selector == splat && of == ForEach: // it makes a list of the whole map, so an instance's key comes next
		return ""
	case r.selector == computed && of == Single: // the key is the output's name
		return ""
	case r.selector == none && of != Single:
		steps = steps[1:]
	}
	if len(steps) == 0 {
		return ""
	}
	switch step := steps[0].(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}

// inExpression returns the references that are evaluated whenever an expression is.
func inExpression(expr hclsyntax.Expression) (found []Reference) {
	var unsure []hcl.Range
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		unsure = append(unsure, partsThatMayFail(node)...)
		isInside := func(part hcl.Range) bool { return part.ContainsOffset(node.Range().Start.Byte) }
		if r, ok := referenceOf(node); ok && !slices.ContainsFunc(unsure, isInside) {
			found = append(found, r)
		}
		return nil
	})
	return found
}

// partsThatMayFail returns the parts of an expression whose errors need not be the expression's own.
// In the body of a loop, module may also be the name of the loop's variable.
func partsThatMayFail(node hclsyntax.Node) (parts []hcl.Range) {
	switch e := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		if name := strings.TrimPrefix(e.Name, "core::"); name == "try" || name == "can" {
			return []hcl.Range{e.Range()}
		}
	case *hclsyntax.ConditionalExpr:
		return []hcl.Range{e.TrueResult.Range(), e.FalseResult.Range()}
	case *hclsyntax.BinaryOpExpr:
		if e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr { // either side may decide alone
			return []hcl.Range{e.Range()}
		}
	case *hclsyntax.ForExpr:
		for _, part := range []hclsyntax.Expression{e.KeyExpr, e.ValExpr, e.CondExpr} {
			if part != nil {
				parts = append(parts, part.Range())
			}
		}
	}
	return parts
}

// referenceOf returns a node as a reference, if it is one.
func referenceOf(node hclsyntax.Node) (_ Reference, ok bool) {
	r := Reference{Pos: diag.SpanOf(node.Range())}
	var start hcl.Traversal
	switch e := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if len(e.Traversal) > 2 {
			start, r.steps = e.Traversal[:2], e.Traversal[2:]
		}
	case *hclsyntax.SplatExpr:
		if each, goesOn := e.Each.(*hclsyntax.RelativeTraversalExpr); goesOn && each.Source == e.Item {
			start, _ = hcl.AbsTraversalForExpr(e.Source)
			r.steps, r.selector = each.Traversal, splat
		}
	case *hclsyntax.RelativeTraversalExpr:
		if index, isIndexed := e.Source.(*hclsyntax.IndexExpr); isIndexed {
			start, _ = hcl.AbsTraversalForExpr(index.Collection)
			r.steps, r.selector = e.Traversal, computed
		}
	}
	if len(start) != 2 {
		return r, false
	}
	r.Call = shape.RefName(start)
	return r, strings.HasPrefix(r.Call, "module.")
}
