package terragrunt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// call never fails for want of a function: that would send try() down a branch that Terragrunt does not take.
func (n *node) call(e *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if e.Name == "try" || e.Name == "can" {
		return n.try(e, ctx)
	}
	f, isPure := pureFunctions[e.Name]
	local := n.function(e.Name)
	if !isPure && local == nil {
		return unknown(doubtAt(e, spellCall(e))), nil
	}
	args, diags := n.operands(e, ctx)
	var v cty.Value
	var err error
	switch {
	case diags.HasErrors() || args == nil:
		return cty.DynamicVal, diags
	case isPure:
		v, err = n.callPure(e, f, args)
	default:
		v, err = local(invocation{e, args})
	}
	if err != nil {
		return failure(e, "%s: %v", spellCall(e), err)
	}
	return v, nil
}

// spellCall shows a first argument that is a name or a path, and no other: a default or a command may hold a secret.
func spellCall(e *hclsyntax.FunctionCallExpr) string {
	if len(e.Args) == 0 {
		return e.Name + "()"
	}
	if first, ok := e.Args[0].(*hclsyntax.TemplateExpr); ok && first.IsStringLiteral() {
		value, _ := first.Value(nil)
		if text := value.AsString(); nameOrPath.MatchString(text) {
			if len(e.Args) > 1 {
				return fmt.Sprintf("%s(%q, ...)", e.Name, text)
			}
			return fmt.Sprintf("%s(%q)", e.Name, text)
		}
	}
	return e.Name + "(...)"
}

var nameOrPath = regexp.MustCompile(`^[\w./][\w./-]{0,60}$`)

// operands returns nil if it is not even known how many there are.
func (n *node) operands(e *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) ([]cty.Value, hcl.Diagnostics) {
	args := make([]cty.Value, len(e.Args))
	for i, arg := range e.Args {
		var diags hcl.Diagnostics
		if args[i], diags = n.bind(arg, whole).Value(ctx); diags.HasErrors() {
			return nil, diags
		}
	}
	if !e.ExpandFinal {
		return args, nil
	}
	last := bare(args[len(args)-1])
	if !last.IsKnown() || last.IsNull() || !last.CanIterateElements() {
		return nil, nil
	}
	return append(args[:len(args)-1], last.AsValueSlice()...), nil
}

func (s *scope) try(e *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	for _, arg := range e.Args {
		switch v, diags := s.eval(arg, ctx); {
		case diags.HasErrors():
		case !v.IsKnown():
			return unknown(doubtIn(v)), nil // it may yet fail, so not even its known parts are sure
		case e.Name == "can":
			return cty.True, nil
		default:
			return v, nil
		}
	}
	if e.Name == "can" {
		return cty.False, nil
	}
	return failure(e, "no argument of try has a value")
}

func (n *node) callPure(e *hclsyntax.FunctionCallExpr, f function.Function, args []cty.Value) (cty.Value, error) {
	if len(args) == 1 && markOf(args[0]) != nil && (e.Name == "trimspace" || e.Name == "chomp") {
		if e.Name == "chomp" {
			return markOf(args[0]).trim("", "\r\n").value(), nil
		}
		return markOf(args[0]).trim(whitespace, whitespace).value(), nil
	}
	if n.doubt != nil && slices.Contains(copyingFunctions, e.Name) {
		var holes standIns
		if v, err := n.apply(e, f, holes.fill(args), plain); err == nil && v.IsKnown() && v.Type() == cty.String {
			return holes.restore(v.AsString(), e).value(), nil
		}
	}
	if len(args) == 1 && (e.Name == "jsondecode" || e.Name == "yamldecode") {
		if text, ok := syntax.AsString(bare(args[0])); ok {
			return n.decode(e, f, text)
		}
	}
	if e.Name == "merge" || e.Name == "lookup" { // they only pick among values
		return n.apply(e, f, args, bare)
	}
	return n.apply(e, f, args, plain)
}

// decode does the work once for all the units whose parent decodes the same file.
func (n *node) decode(e *hclsyntax.FunctionCallExpr, f function.Function, text string) (cty.Value, error) {
	if !n.budget.Spend(len(text) * (8 + nesting(text))) {
		return n.beyondLimit(e), nil
	}
	result, err := n.decoded.Get([2]string{e.Name, text}, func() (weighed, error) {
		v, err := f.Call([]cty.Value{cty.StringVal(text)})
		if err != nil {
			return weighed{}, errRefused
		}
		return weighed{v, eval.SizeOf(v)}, nil
	})
	if n.settled = true; !n.budget.Spend(result.cost) {
		return n.beyondLimit(e), nil
	}
	return result.value, err
}

// apply leaves the conversion of arguments to HCL.
func (n *node) apply(e *hclsyntax.FunctionCallExpr, f function.Function, args []cty.Value, pass func(cty.Value) cty.Value) (cty.Value, error) {
	if !n.budget.Spend(eval.CostOf(e.Name, args)) {
		return n.beyondLimit(e), nil
	}
	call := &hclsyntax.FunctionCallExpr{Name: e.Name}
	for _, arg := range args {
		call.Args = append(call.Args, &hclsyntax.LiteralValueExpr{Val: pass(arg)})
	}
	v, diags := call.Value(&hcl.EvalContext{Functions: map[string]function.Function{e.Name: f}})
	if diags.HasErrors() {
		return v, errRefused // its own words may quote a value, which may be from a file of secrets
	}
	return v, nil
}

var errRefused = errors.New("it does not take these arguments")

// copyingFunctions put their arguments into a string as they are, so what surrounds an unknown one is still known.
var copyingFunctions = []string{"format", "indent", "join", "jsonencode"}

// standIns are the holes that were taken out of some arguments, so that a function could be called.
type standIns []piece

// A stand-in is a hole's number between two characters that Unicode keeps for private use.
var standIn = regexp.MustCompile("\uE000([0-9]+)\uE001")

func (holes *standIns) fill(args []cty.Value) []cty.Value {
	filled, _ := cty.Transform(cty.TupleVal(args), func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsKnown() {
			return v, nil
		}
		var text []byte
		for _, p := range markOf(v) {
			if text = append(text, p.text...); p.doubt != nil {
				text = fmt.Appendf(text, "\uE000%d\uE001", len(*holes))
				*holes = append(*holes, piece{doubt: p.doubt, pos: p.pos})
			}
		}
		return cty.StringVal(string(text)), nil
	})
	return filled.AsValueSlice()
}

func (holes standIns) restore(text string, at hcl.Expression) (t trace) {
	pos, done := syntax.SpanOf(at.Range()), 0
	for _, match := range standIn.FindAllStringSubmatchIndex(text, -1) {
		if i, err := strconv.Atoi(text[match[2]:match[3]]); err == nil && i < len(holes) {
			t, done = append(t, piece{text: text[done:match[0]], pos: pos}, holes[i]), match[1]
		}
	}
	if t == nil {
		return trace{holes[0]} // the function has looked into a stand-in, so its result means nothing
	}
	return append(t, piece{text: text[done:], pos: pos})
}
