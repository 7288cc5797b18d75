package modules

import (
	"go/token"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// expression is kept as text, which is a fraction of the size of its syntax tree.
// Few are ever needed, and those are parsed again.
type expression struct {
	text   string
	pos    token.Position
	offset int // of the text in its file; zero if it is not there to the letter
	isJSON bool
}

// plainString has no escape and no interpolation, and so reads the same in both syntaxes.
var plainString = regexp.MustCompile(`^"[ !#&-\[\]-~]*"$`)

func (e *expression) parse() hcl.Expression {
	if plainString.MatchString(e.text) {
		return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(e.text[1 : len(e.text)-1])} // nearly every source and version
	}
	start := hcl.Pos{Line: e.pos.Line, Column: e.pos.Column}
	var expr hcl.Expression
	var diags hcl.Diagnostics
	if e.isJSON {
		expr, diags = hcljson.ParseExpressionWithStartPos([]byte(e.text), e.pos.Filename, start)
	} else {
		// A heredoc needs the line end that followed it.
		expr, diags = hclsyntax.ParseExpression([]byte(e.text+"\n"), e.pos.Filename, start)
	}
	if diags.HasErrors() {
		return hcl.StaticExpr(cty.DynamicVal, hcl.Range{}) // it is from a broken file
	}
	return expr
}

// constant returns the value of an expression that needs no variable or function.
func (e *expression) constant() (cty.Value, bool) {
	expr := e.parse()
	value, diags := eval.Evaluate(expr, &hcl.EvalContext{})
	return value, !diags.HasErrors() && value.IsWhollyKnown() && len(expr.Variables()) == 0
}

func (e *expression) literal() (string, bool) {
	if value, ok := e.constant(); ok {
		return syntax.AsString(value)
	}
	return "", false
}

func (e *expression) isTrue() bool {
	if e == nil {
		return false
	}
	text, _ := e.literal()
	return text == "true"
}

var word = regexp.MustCompile(`\w+(::\w+)*`)

// functions returns every name that the expression might call. JSON offers no syntax tree to look in.
func (e *expression) functions() []string {
	if !strings.Contains(e.text, "(") {
		return nil
	}
	return word.FindAllString(e.text, -1)
}

// dependency names the first variable or function in an expression, or returns "".
func dependency(expr hcl.Expression) string {
	if refs := expr.Variables(); len(refs) > 0 {
		return refName(refs[0])
	}
	name := ""
	if node, native := expr.(hclsyntax.Node); native {
		_ = hclsyntax.VisitAll(node, func(n hclsyntax.Node) hcl.Diagnostics {
			if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && name == "" {
				name = call.Name + "()"
			}
			return nil
		})
	}
	return name
}

// refName returns the first two steps of a reference, such as var.region.
func refName(ref hcl.Traversal) string {
	if attr, ok := secondStep(ref); ok {
		return ref.RootName() + "." + attr
	}
	return ref.RootName()
}

func secondStep(ref hcl.Traversal) (string, bool) {
	if len(ref) < 2 {
		return "", false
	}
	step, ok := ref[1].(hcl.TraverseAttr)
	return step.Name, ok
}

// steps returns the names in an address such as module.a[each.key].aws_vpc.main, and whether it has an index.
// A quoted address, as JSON and old configurations have it, is read as its content.
func steps(expr hcl.Expression) (names []string, indexed bool) {
	var ref hcl.Traversal
	switch e := expr.(type) {
	case *hclsyntax.IndexExpr:
		names, _ = steps(e.Collection)
		return names, true
	case *hclsyntax.RelativeTraversalExpr:
		names, indexed = steps(e.Source)
		ref = e.Traversal
	case *hclsyntax.ScopeTraversalExpr:
		ref = e.Traversal
	case *hclsyntax.LiteralValueExpr:
		ref = e.AsTraversal() // the provider named null is a keyword to the parser
	default:
		return quotedSteps(expr)
	}
	for _, step := range ref {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		default:
			indexed = true
		}
	}
	return names, indexed
}

func quotedSteps(expr hcl.Expression) ([]string, bool) {
	_, native := expr.(hclsyntax.Expression)
	if _, quoted := expr.(*hclsyntax.TemplateExpr); native && !quoted {
		return nil, false
	}
	value, _ := eval.Evaluate(expr, nil)
	text, ok := syntax.AsString(value)
	if !ok {
		return nil, false
	}
	inner, problem := syntax.ParseExpression(text)
	if _, quoted := inner.(*hclsyntax.TemplateExpr); quoted || problem != nil {
		return nil, false
	}
	return steps(inner)
}
