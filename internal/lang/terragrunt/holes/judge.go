package holes

import (
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// judge returns what a hole at this spot may hide, and the part of the page's text that must go because of it.
func (s spot) judge(h hole, text string) (Harm, cut) {
	if h.blank && s.argument == nil {
		return s.judgeLines(h), cut{}
	}
	role := roleOf(s.path)
	switch {
	case s.argument == nil && !s.inHeader: // the hole is in a comment
		return None, cut{}
	case s.outer == nil:
		return Dependency, without(s.argument.SrcRange)
	case role == asArgument && s.argument != nil:
		c := without(s.argument.Expr.Range())
		// The reader of module sources knows no such function, and so treats the value as unknown.
		c.text = "terragrunt()"
		return None, c
	case role == asName && s.argument != nil && !isString(s.argument.Expr):
		return Dependency, without(s.outer.Range())
	case role == asDefault && s.argument != nil:
		return None, without(s.argument.SrcRange)
	case role != deciding:
		return None, cut{}
	case s.outer.Type != "terraform":
		return Dependency, without(s.outer.Range())
	case s.argument == nil:
		return Requirement, without(s.outer.Range())
	}
	return s.judgeRequirement(h, text)
}

func isString(expr hclsyntax.Expression) bool {
	_, ok := expr.(*hclsyntax.TemplateExpr)
	return ok
}

// judgeRequirement judges a hole in an argument inside the terraform block. It keeps a provider if only its version is
// unknown.
func (s spot) judgeRequirement(h hole, text string) (Harm, cut) {
	if entry, ok := s.argument.Expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range entry.Items {
			if hcl.ExprAsKeyword(item.KeyExpr) == "version" && item.ValueExpr.Range().ContainsOffset(h.offset) {
				c := without(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
				c.end += len(comma.FindString(text[c.end:]))
				return Dependency, c
			}
		}
	}
	if s.argument.Name == "required_version" {
		return Dependency, without(s.argument.SrcRange)
	}
	return Requirement, without(s.argument.SrcRange)
}

var (
	comma            = regexp.MustCompile(`^[ \t]*,`)
	decidingArgument = regexp.MustCompile(`(?m)^\s*(version|source|provider)\s*=`)
	inertKinds       = []string{"backend", "cloud", "encryption", "provider_meta", "output", "variable", "moved"}
)

// judgeLines judges a hole that stands for whole arguments or blocks.
func (s spot) judgeLines(h hole) Harm {
	switch {
	case roleOf(s.path) != deciding:
		if slices.ContainsFunc(h.Branches, func(t trace.Text) bool {
			return decidingArgument.MatchString(LayOut(t).Text)
		}) {
			return Dependency
		}
		return None
	case h.Branches != nil && !slices.ContainsFunc(h.Branches, s.matters):
		return None
	case len(s.path) > 0 && s.path[0] == "terraform":
		return Requirement
	}
	return Dependency
}

// matters reports whether some lines could add a dependency to the file.
func (s spot) matters(lines trace.Text) bool {
	p := LayOut(lines)
	body := p.parse()
	if body == nil || len(body.Attributes) > 0 {
		return true
	}
	if _, risks, _ := p.Mend(); risks != nil {
		return true
	}
	return slices.ContainsFunc(body.Blocks, func(b *hclsyntax.Block) bool {
		sameProvider := func(other *hclsyntax.Block) bool {
			return other.Type == "provider" && slices.Equal(other.Labels, b.Labels)
		}
		another := b.Type == "provider" && b.Body.Attributes["version"] == nil &&
			slices.ContainsFunc(s.file.Blocks, sameProvider)
		return !another && !slices.Contains(inertKinds, b.Type)
	})
}

// IsOnlyBackend reports whether a page holds nothing but a backend, on which no dependency rests.
func (p Page) IsOnlyBackend() bool {
	body := p.parse()
	if body == nil || len(body.Attributes) > 0 || len(body.Blocks) != 1 {
		return false
	}
	_, risks, _ := p.Mend()
	inner := body.Blocks[0].Body
	return risks == nil && body.Blocks[0].Type == "terraform" && len(inner.Attributes) == 0 && len(inner.Blocks) == 1 &&
		inner.Blocks[0].Type == "backend"
}
