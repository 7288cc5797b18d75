package tgconfig

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/mistakes"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// Failures evaluates every local and argument, as Terragrunt does before any command, and returns why some have no value.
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

// failuresOf looks into the parts of an object that fails. Its first failure may be a lack, which must not hide the others.
func (s *scope) failuresOf(expr hclsyntax.Expression) []*trace.Doubt {
	v := s.value(expr)
	found := trace.Failures(v)
	if v.IsKnown() {
		return found
	}
	switch e := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			found = append(found, s.failuresOf(item.ValueExpr)...)
		}
	case *hclsyntax.FunctionCallExpr:
		if e.Name != "try" && e.Name != "can" {
			for _, arg := range e.Args {
				found = append(found, s.failuresOf(arg)...)
			}
		}
	}
	return found
}

// Undeclared returns a mistake for the first reference in each file to a dependency, a feature or an include that no file has.
func (c *Config) Undeclared() (found []syntax.Problem) {
	layers := c.everyLayer()
	isDeclared := func(kind, label string) bool {
		return slices.ContainsFunc(layers, func(l layer) bool {
			return slices.ContainsFunc(l.body.All(kind), func(b tgfile.Block) bool { return cmp.Or(b.Label, label) == label })
		})
	}
	for _, l := range layers {
		if l.body.Kind != "" {
			continue // the body is a block of a stack's file, whose references are the stack's
		}
		uses := l.run.loader.blockUses.Get(l.file, func() []hcl.Traversal { return mistakes.BlockUses(l.file) })
		i := slices.IndexFunc(uses, func(ref hcl.Traversal) bool { return !isDeclared(ref.RootName(), firstStep(ref[1:])) })
		if i >= 0 {
			found = append(found, refusal.Undeclared(syntax.SpanOf(uses[i].SourceRange()), uses[i].RootName(), firstStep(uses[i][1:])))
		}
	}
	return found
}
