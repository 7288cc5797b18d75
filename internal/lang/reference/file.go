// Package reference finds where a file reads the outputs of the modules that it calls.
//
// It keeps only the references that the engine is sure to evaluate. One inside try, in a branch, or in the body of a
// loop may never be reached, so a missing output need not be an error there.
package reference

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// Arguments has the references in each argument or nested block of a file's blocks, by a key such as
// "output.endpoint.value". An override file replaces what has the same key.
type Arguments map[string][]Reference

// evaluated lists the blocks in which the engine evaluates references.
var evaluated = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "locals"},
	{Type: "import"},
	{Type: "check", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "output", LabelNames: []string{"name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "action", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "ephemeral", LabelNames: []string{"type", "name"}},
	{Type: "resource", LabelNames: []string{"type", "name"}},
}}

// notEvaluated lists the arguments of some blocks that hold an address, or text that is taken as it stands.
var notEvaluated = map[string][]string{
	"import":   {"to"},
	"output":   {"description"},
	"variable": {"default", "description"},
}

// holdsAddresses reports whether an argument is a list of addresses, in whichever block it stands.
func holdsAddresses(argument string) bool {
	return argument == "depends_on" || argument == "ignore_changes"
}

// In returns the references in a file. With isOverride, it also returns the arguments that have none, since they
// replace others. A file that does not parse has no references.
func In(name string, src []byte, isJSON, isOverride bool) Arguments {
	if !isOverride && !bytes.Contains(src, []byte("module.")) || syntax.CheckLength(src, isJSON) != nil {
		return nil
	}
	body, fault := syntax.Parse(name, src, isJSON)
	if fault != nil {
		return nil
	}
	found := Arguments{}
	content, _, _ := body.PartialContent(evaluated)
	for _, block := range content.Blocks {
		address := strings.Join(append([]string{block.Type}, block.Labels...), ".")
		for argument, references := range inBody(block.Body) {
			if key := address + "." + argument; !slices.Contains(notEvaluated[block.Type], argument) {
				found[key] = append(found[key], references...)
			}
		}
	}
	return found
}

// inBody returns the references in a block, by the argument or the type of nested block that has them.
func inBody(body hcl.Body) Arguments {
	found := Arguments{}
	attributes, _ := body.JustAttributes() // it only complains of nested blocks, which follow
	for name, attribute := range attributes {
		if holdsAddresses(name) {
			continue
		}
		if native, ok := attribute.Expr.(hclsyntax.Expression); ok {
			found[name] = inExpression(native)
		} else {
			found[name] = inJSON(name, attribute.Expr)
		}
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, block := range native.Blocks {
			name := block.Type
			if name == "dynamic" && len(block.Labels) > 0 {
				name = block.Labels[0]
			}
			found[name] = append(found[name], inNestedBlock(block)...)
		}
	}
	return found
}

// inNestedBlock returns the references in a block inside another.
func inNestedBlock(block *hclsyntax.Block) (found []Reference) {
	arguments := inBody(block.Body)
	if block.Type == "dynamic" && !evaluatesContent(block) {
		return arguments["for_each"]
	}
	for _, references := range arguments {
		found = append(found, references...)
	}
	return found
}

// evaluatesContent reports whether the content of a dynamic block is sure to be evaluated, with module in its usual
// meaning. validate does that once for a collection that it does not know, and it knows no variable.
func evaluatesContent(dynamic *hclsyntax.Block) bool {
	iterator := strings.Join(dynamic.Labels, "")
	if named := dynamic.Body.Attributes["iterator"]; named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}
	forEach := dynamic.Body.Attributes["for_each"]
	if forEach == nil || iterator == "module" {
		return false
	}
	items, _ := hcl.ExprList(forEach.Expr)
	isVariable := func(ref hcl.Traversal) bool { return ref.RootName() == "var" }
	return len(items) > 0 || slices.ContainsFunc(forEach.Expr.Variables(), isVariable)
}

// inJSON returns the references in the strings of a JSON property. Each has the position of its whole string.
func inJSON(property string, expr hcl.Expression) (found []Reference) {
	if holdsAddresses(property) || property == "//" || property == "dynamic" {
		return nil
	}
	items, _ := hcl.ExprList(expr)
	for _, item := range items {
		found = append(found, inJSON(property, item)...)
	}
	pairs, _ := hcl.ExprMap(expr)
	for _, pair := range pairs {
		found = append(found, inJSON(jsonString(pair.Key), pair.Value)...)
	}
	if len(items)+len(pairs) > 0 {
		return found
	}
	if template, fault := syntax.ParseTemplate("", []byte(jsonString(expr))); fault == nil {
		for _, r := range inExpression(template) {
			r.Pos = diag.SpanOf(expr.Range())
			found = append(found, r)
		}
	}
	return found
}

// jsonString returns the text of a JSON string as it is written, or "" for another value.
func jsonString(expr hcl.Expression) string {
	if value, _ := expr.Value(nil); value.Type() == cty.String && value.IsKnown() {
		return value.AsString()
	}
	return ""
}

// InOrder returns all the references, by their positions.
func (a Arguments) InOrder() (all []Reference) {
	for _, references := range a {
		all = append(all, references...)
	}
	slices.SortFunc(all, func(a, b Reference) int {
		return cmp.Or(
			cmp.Compare(a.Pos.Filename, b.Pos.Filename),
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column),
		)
	})
	return all
}
