package tgconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// StaticErrors returns the first error in each of the merged files that can be told without evaluating it.
func (c *Config) StaticErrors() (found []diag.Diagnostic) {
	for _, l := range c.layers {
		if l.isAutoincludeBlock() {
			continue
		}
		check := func() *diag.Diagnostic { return checkUnitFile(l.file) }
		if invalid := l.evaluation.loader.store.cache.staticErrors.Get(l.file, check); invalid != nil {
			found = append(found, *invalid)
		}
	}
	return found
}

// FailedExpressions evaluates every local and argument, as Terragrunt does before any command. It returns the reasons
// for those that fail, or that miss a file or a variable.
func (c *Config) FailedExpressions() (found []*tgeval.Reason) {
	for _, l := range c.everyLayer() {
		found = append(found, tgeval.FailuresIn(l.allLocals())...)
		failures := l.failuresInBlock(l.body)
		if inputs := l.body.Arguments["inputs"]; inputs != nil && l.scope == c.own && c.hasAutoinclude() {
			// The autoinclude may set an input that the unit cannot evaluate, so Terragrunt 1.1.3 lets that pass.
			failures = slices.DeleteFunc(failures, func(r *tgeval.Reason) bool {
				return !r.Missing.Any() && isWithin(r.Pos, inputs.Range())
			})
		}
		found = append(found, failures...)
	}
	return found
}

// isWithin reports whether a place is on the lines of a range.
func isWithin(pos diag.Span, r hcl.Range) bool {
	return pos.Filename == r.Filename && r.Start.Line <= pos.Line && pos.Line <= r.End.Line
}

// everyLayer returns the layers together with the files that are included with no_merge, which
// Terragrunt evaluates all the same.
func (c *Config) everyLayer() []layer {
	layers := slices.Clone(c.layers)
	for _, i := range c.own.includes {
		if i.scope != nil && i.strategy == noMerge {
			layers = append(layers, layer{i.scope, i.scope.file.Body, noMerge})
		}
	}
	return layers
}

// failuresInBlock is [Config.FailedExpressions] for one block and those nested in it, apart from locals and includes.
func (s *scope) failuresInBlock(b RawBlock) (found []*tgeval.Reason) {
	for _, name := range sortedKeys(b.Arguments) {
		found = append(found, s.failuresInExpression(b.Arguments[name])...)
	}
	for _, inner := range b.Blocks {
		if inner.Kind != "locals" && inner.Kind != "include" {
			found = append(found, s.failuresInBlock(inner)...)
		}
	}
	return found
}

// failuresInExpression returns the failures of an expression, and of each of its parts if it fails as a whole.
// Evaluation stops at the first error, which may be only a missing file and must not hide the others.
func (s *scope) failuresInExpression(expr hclsyntax.Expression) (found []*tgeval.Reason) {
	parts, onlyPartsFail := partsOf(expr)
	if !onlyPartsFail {
		v := s.value(expr)
		found = tgeval.FailuresIn(v)
		if v.IsKnown() {
			return found
		}
	}
	for _, part := range parts {
		found = append(found, s.failuresInExpression(part)...)
	}
	return found
}

// partsOf returns the parts that an expression is sure to evaluate, and whether nothing else in it can fail.
// Most inputs are literals in objects and lists, which then need no evaluation.
func partsOf(expr hclsyntax.Expression) (parts []hclsyntax.Expression, onlyPartsFail bool) {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return nil, true
	case *hclsyntax.TemplateExpr:
		return nil, e.IsStringLiteral()
	case *hclsyntax.TupleConsExpr:
		return e.Exprs, true
	case *hclsyntax.ObjectConsExpr:
		onlyPartsFail = true
		for _, item := range e.Items {
			parts = append(parts, item.ValueExpr)
			onlyPartsFail = onlyPartsFail && hcl.ExprAsKeyword(item.KeyExpr) != ""
		}
	case *hclsyntax.FunctionCallExpr:
		if e.Name != "try" && e.Name != "can" {
			return e.Args, false
		}
	}
	return parts, onlyPartsFail
}

// IsWrittenAsObject reports whether the top-level argument that takes precedence is written
// in braces. It evaluates nothing.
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
		for _, b := range terraform.Nested() {
			files := b.Setting("required_var_files")
			for _, file := range files.Texts() {
				name := workspace.Join(c.own.dir, file)
				if _, err := c.own.evaluation.view.Probe(name); errors.Is(err, fs.ErrNotExist) {
					absent[c.own.evaluation.view.onDisk(name)] = files.Pos
				}
			}
		}
	}
	return absent
}

// UndeclaredBlocks returns an error for the first reference in each file to a dependency, a feature or an
// include that no file declares.
func (c *Config) UndeclaredBlocks() (found []diag.Diagnostic) {
	layers := c.everyLayer()
	type name struct{ kind, label string }
	declared := map[name]bool{}
	for _, l := range layers {
		for _, b := range l.body.Blocks {
			declared[name{b.Kind, b.Label}] = true
		}
	}
	isDeclared := func(kind, label string) bool { return declared[name{kind, label}] || declared[name{kind, ""}] }
	for _, l := range layers {
		if l.isAutoincludeBlock() {
			continue // its references are the stack's
		}
		find := func() []hcl.Traversal { return blockReferences(l.file) }
		for _, ref := range l.evaluation.loader.store.cache.blockReferences.Get(l.file, find) {
			if kind, label := ref.RootName(), firstStep(ref[1:]); !isDeclared(kind, label) {
				pos, hint := diag.SpanOf(ref.SourceRange()), "correct the name, or add that block"
				found = append(found, *errorAt(pos, hint, "the unit has no %s %q", kind, label))
				break
			}
		}
	}
	return found
}

// errorAt returns the diagnostic for something that Terragrunt rejects.
func errorAt(pos diag.Span, hint, format string, args ...any) *diag.Diagnostic {
	return &diag.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// PrivatePathError returns the diagnostic for a path that leads to nothing, and that may not be shown because it is
// made from a private value. what names the setting.
func PrivatePathError(pos diag.Span, what string) *diag.Diagnostic {
	const hint = "check those values; to see the path, give each variable as --env NAME=VALUE"
	return errorAt(pos, hint,
		"%s leads nowhere with the values that --env passes on, or that a file which git ignores gives", what)
}
