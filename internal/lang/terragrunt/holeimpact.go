package terragrunt

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// impact returns what a hole at this site may hide, and the part of the text that must be cut because of it.
func (s holeSite) impact(h hole, text string) (Uncertainty, cut) {
	if h.blank && s.argument == nil {
		return s.impactOfLines(h), cut{}
	}
	role := roleOf(s.path)
	switch {
	case s.argument == nil && !s.inHeader: // the hole is in a comment
		return Certain, cut{}
	case s.outer == nil:
		return MayAdd, cutOf(s.argument.SrcRange)
	case role == moduleInput && s.argument != nil:
		c := cutOf(s.argument.Expr.Range())
		// The evaluator of module sources knows no such function, and so treats the value as unknown.
		c.text = "terragrunt()"
		return Certain, c
	case role == anyString && s.argument != nil && !isString(s.argument.Expr):
		return MayAdd, cutOf(s.outer.Range())
	case role == variableDefault && s.argument != nil:
		return Certain, cutOf(s.argument.SrcRange)
	case role != namesDependency:
		return Certain, cut{}
	case s.outer.Type != "terraform":
		return MayAdd, cutOf(s.outer.Range())
	case s.argument == nil:
		return MayAddRequirements, cutOf(s.outer.Range())
	}
	return s.impactInTerraformBlock(h, text)
}

// isString reports whether an expression is a quoted string or a heredoc.
func isString(expr hclsyntax.Expression) bool {
	_, ok := expr.(*hclsyntax.TemplateExpr)
	return ok
}

// impactInTerraformBlock is [holeSite.impact] for a hole in an argument inside the terraform block. It keeps a provider
// of which only the version is unknown.
func (s holeSite) impactInTerraformBlock(h hole, text string) (Uncertainty, cut) {
	if entry, ok := s.argument.Expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range entry.Items {
			if hcl.ExprAsKeyword(item.KeyExpr) == "version" && item.ValueExpr.Range().ContainsOffset(h.offset) {
				c := cutOf(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
				c.end += len(leadingComma.FindString(text[c.end:]))
				return MayAdd, c
			}
		}
	}
	if s.argument.Name == "required_version" {
		return MayAdd, cutOf(s.argument.SrcRange)
	}
	return MayAddRequirements, cutOf(s.argument.SrcRange)
}

var (
	leadingComma       = lazyregexp.New(`^[ \t]*,`)
	dependencyArgument = lazyregexp.New(`(?m)^\s*(version|source|provider)\s*=`)
	harmlessBlocks     = []string{"backend", "cloud", "encryption", "provider_meta", "output", "variable", "moved"}
)

// impactOfLines returns what a hole that stands for whole arguments or blocks may hide.
func (s holeSite) impactOfLines(h hole) Uncertainty {
	switch {
	case roleOf(s.path) != namesDependency:
		setsDependency := func(t tgeval.Text) bool { return dependencyArgument.MatchString(fillHoles(t).text) }
		if slices.ContainsFunc(h.Branches, setsDependency) {
			return MayAdd
		}
		return Certain
	case h.Branches != nil && !slices.ContainsFunc(h.Branches, s.mayAddDependency):
		return Certain
	case len(s.path) > 0 && s.path[0] == "terraform":
		return MayAddRequirements
	}
	return MayAdd
}

// mayAddDependency reports whether some lines at this site could add a dependency to the file.
func (s holeSite) mayAddDependency(lines tgeval.Text) bool {
	f := fillHoles(lines)
	body := f.parse()
	if body == nil || len(body.Attributes) > 0 {
		return true
	}
	if _, risky, _ := f.cutUnknownParts(); risky != nil {
		return true
	}
	return slices.ContainsFunc(body.Blocks, func(b *hclsyntax.Block) bool {
		sameProvider := func(other *hclsyntax.Block) bool {
			return other.Type == "provider" && slices.Equal(other.Labels, b.Labels)
		}
		// One more configuration of a provider that the file has anyway adds nothing, unless it sets a version.
		isRepeated := b.Type == "provider" && b.Body.Attributes["version"] == nil &&
			slices.ContainsFunc(s.file.Blocks, sameProvider)
		return !isRepeated && !slices.Contains(harmlessBlocks, b.Type)
	})
}

// isOnlyBackend reports whether the text holds nothing but a backend, on which no dependency rests.
func (f filledText) isOnlyBackend() bool {
	body := f.parse()
	if body == nil || len(body.Attributes) > 0 || len(body.Blocks) != 1 {
		return false
	}
	outer := body.Blocks[0]
	if outer.Type != "terraform" || len(outer.Body.Attributes) > 0 || len(outer.Body.Blocks) != 1 {
		return false
	}
	_, risky, _ := f.cutUnknownParts()
	return risky == nil && outer.Body.Blocks[0].Type == "backend"
}
