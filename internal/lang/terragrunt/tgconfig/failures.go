package tgconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/mistakes"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Failures evaluates every local and argument, as Terragrunt does before any command, and returns why some have no
// value.
func (c *Config) Failures() (found []*trace.Doubt) {
	for _, l := range c.everyLayer() {
		found = append(found, trace.Failures(l.allLocals())...)
		found = append(found, l.failuresIn(l.body)...)
	}
	return found
}

// everyLayer adds to the layers the files that are included and not merged, which Terragrunt evaluates all the same.
func (c *Config) everyLayer() []layer {
	layers := slices.Clone(c.layers)
	for _, i := range c.own.includes {
		if i.scope != nil && i.strategy == noMerge {
			layers = append(layers, layer{i.scope, i.scope.file.Block, noMerge})
		}
	}
	return layers
}

func (s *scope) failuresIn(b tgfile.Block) (found []*trace.Doubt) {
	for _, name := range sortedKeys(b.Arguments) {
		found = append(found, s.failuresOf(b.Arguments[name])...)
	}
	for _, inner := range b.Blocks {
		if inner.Kind != "locals" && inner.Kind != "include" {
			found = append(found, s.failuresIn(inner)...)
		}
	}
	return found
}

// failuresOf also looks into the parts of an expression that fails. Its first failure may be a lack, which must not
// hide the others.
func (s *scope) failuresOf(expr hclsyntax.Expression) (found []*trace.Doubt) {
	parts, isSafe := partsOf(expr)
	if !isSafe {
		v := s.value(expr)
		found = trace.Failures(v)
		if v.IsKnown() {
			return found
		}
	}
	for _, part := range parts {
		found = append(found, s.failuresOf(part)...)
	}
	return found
}

// partsOf returns the parts that an expression is sure to evaluate, and whether nothing else in it can fail.
// Most inputs are literals in objects and lists, which then need no evaluation.
func partsOf(expr hclsyntax.Expression) (parts []hclsyntax.Expression, isSafe bool) {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return nil, true
	case *hclsyntax.TemplateExpr:
		return nil, e.IsStringLiteral()
	case *hclsyntax.TupleConsExpr:
		return e.Exprs, true
	case *hclsyntax.ObjectConsExpr:
		isSafe = true
		for _, item := range e.Items {
			parts, isSafe = append(parts, item.ValueExpr), isSafe && hcl.ExprAsKeyword(item.KeyExpr) != ""
		}
	case *hclsyntax.FunctionCallExpr:
		if e.Name != "try" && e.Name != "can" {
			return e.Args, false
		}
	}
	return parts, isSafe
}

// IsWrittenAsObject reports whether the strongest file that sets a top-level argument puts it in braces.
func (c *Config) IsWrittenAsObject(name string) bool {
	i := slices.IndexFunc(c.layers, func(l layer) bool { return l.body.Arguments[name] != nil })
	if i < 0 {
		return false
	}
	_, isObject := c.layers[i].body.Arguments[name].(*hclsyntax.ObjectConsExpr)
	return isObject
}

// AbsentVarFiles returns the required_var_files that are not at their paths from the unit, and where each is named.
// One may still come with the unit's source, or from the pipeline.
func (c *Config) AbsentVarFiles() map[string]diag.Span {
	absent := map[string]diag.Span{}
	for _, terraform := range c.Blocks("terraform") {
		for _, b := range terraform.Blocks() {
			files := b.Setting("required_var_files")
			for _, file := range files.Texts() {
				name := workspace.Join(c.own.dir, file)
				if _, err := c.own.run.view.Probe(name); errors.Is(err, fs.ErrNotExist) {
					absent[c.own.run.view.Actual(name)] = files.Pos
				}
			}
		}
	}
	return absent
}

// Undeclared returns a mistake for the first reference in each file to a dependency, a feature or an include that no
// file has.
func (c *Config) Undeclared() (found []diag.Diagnostic) {
	layers := c.everyLayer()
	isDeclared := func(kind, label string) bool {
		return slices.ContainsFunc(layers, func(l layer) bool {
			return slices.ContainsFunc(l.body.All(kind), func(b tgfile.Block) bool {
				return cmp.Or(b.Label, label) == label
			})
		})
	}
	for _, l := range layers {
		if l.body.Kind != "" {
			continue // the body is a block of a stack's file, whose references are the stack's
		}
		uses := l.run.loader.blockUses.Get(l.file, func() []hcl.Traversal { return mistakes.BlockUses(l.file) })
		i := slices.IndexFunc(uses, func(ref hcl.Traversal) bool {
			return !isDeclared(ref.RootName(), firstStep(ref[1:]))
		})
		if i >= 0 {
			found = append(found,
				refusal.Undeclared(diag.SpanOf(uses[i].SourceRange()), uses[i].RootName(), firstStep(uses[i][1:])))
		}
	}
	return found
}
