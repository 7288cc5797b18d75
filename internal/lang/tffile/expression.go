package tffile

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Expression is the value of an argument. It is kept as text, which takes a fraction of the memory of a syntax tree.
// Few expressions are ever needed, and those are parsed again.
type Expression struct {
	Text string
	Pos  diag.Span
	JSON bool
}

// plainString returns the content of a string that has no escape and no interpolation, and so reads the same in both
// syntaxes. Nearly every source and version is one.
func (e *Expression) plainString() (string, bool) {
	text, opened := strings.CutPrefix(e.Text, `"`)
	text, closed := strings.CutSuffix(text, `"`)
	special := func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '$' || r == '%' || r == '\\' }
	return text, opened && closed && !strings.ContainsFunc(text, special)
}

// Parse returns the syntax tree. An expression from a broken file may not parse, and then has an unknown value.
func (e *Expression) Parse() hcl.Expression {
	if text, ok := e.plainString(); ok {
		return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text)}
	}
	start := hcl.Pos{Line: e.Pos.Line, Column: e.Pos.Column}
	var expr hcl.Expression
	var diags hcl.Diagnostics
	if e.JSON {
		expr, diags = hcljson.ParseExpressionWithStartPos([]byte(e.Text), e.Pos.Filename, start)
	} else {
		// A heredoc needs the line end that followed it.
		expr, diags = hclsyntax.ParseExpression([]byte(e.Text+"\n"), e.Pos.Filename, start)
	}
	if diags.HasErrors() {
		return hcl.StaticExpr(cty.DynamicVal, hcl.Range{})
	}
	return expr
}

// Constant returns the value of an expression that needs no variable or function.
func (e *Expression) Constant() (cty.Value, bool) {
	expr := e.Parse()
	value, diags := eval.Evaluate(expr, &hcl.EvalContext{})
	return value, !diags.HasErrors() && value.IsWhollyKnown() && len(expr.Variables()) == 0
}

// Literal returns the value of a constant expression as a string.
func (e *Expression) Literal() (string, bool) {
	if value, ok := e.Constant(); ok {
		return syntax.AsString(value)
	}
	return "", false
}

// IsTrue reports whether an argument is present, and is the constant true.
func (e *Expression) IsTrue() bool {
	if e == nil {
		return false
	}
	text, _ := e.Literal()
	return text == "true"
}

// IsEmptyList reports whether the expression is written as [].
func (e *Expression) IsEmptyList() bool {
	items, diags := hcl.ExprList(e.Parse())
	return len(items) == 0 && !diags.HasErrors()
}

var word = lazyregexp.New(`\w+(::\w+)*`)

// Functions returns every name that the expression might call.
// It searches the text, since JSON has no syntax tree to search.
func (e *Expression) Functions() []string {
	if !strings.Contains(e.Text, "(") {
		return nil
	}
	return word.FindAllString(e.Text, -1)
}

// SecondName returns the name after the first dot of a reference, if there is one.
func SecondName(ref hcl.Traversal) (string, bool) {
	if len(ref) < 2 {
		return "", false
	}
	step, ok := ref[1].(hcl.TraverseAttr)
	return step.Name, ok
}
