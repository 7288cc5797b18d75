package terragrunt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// spot is where in a file a hole is.
type spot struct {
	file     *hclsyntax.Body
	path     []string // the types, labels and argument that lead to it
	outer    *hclsyntax.Block
	argument *hclsyntax.Attribute
	inHeader bool
}

func locate(file *hclsyntax.Body, offset int) spot {
	s := spot{file: file}
	for body := file; ; {
		for name, attr := range body.Attributes {
			if attr.SrcRange.ContainsOffset(offset) {
				s.path, s.argument = append(s.path, name), attr
				return s
			}
		}
		i, found := slices.BinarySearchFunc(body.Blocks, offset, func(b *hclsyntax.Block, offset int) int {
			if b.Range().ContainsOffset(offset) {
				return 0
			}
			return cmp.Compare(b.TypeRange.Start.Byte, offset)
		})
		if !found {
			return s
		}
		b := body.Blocks[i]
		s.outer, s.inHeader, body = cmp.Or(s.outer, b), offset < b.OpenBraceRange.Start.Byte, b.Body
		for _, word := range append([]string{b.Type}, b.Labels...) {
			if strings.Contains(word, placeholder) && s.inHeader {
				return s
			}
			s.path = append(s.path, word)
		}
	}
}

// judge returns how much a hole here hides, and what must go because of it.
func (s spot) judge(h hole, text string) (Sight, cut) {
	if h.blank && s.argument == nil {
		return s.judgeLines(h), cut{}
	}
	role := roleOf(s.path)
	switch {
	case s.argument == nil && !s.inHeader: // a comment
		return Whole, cut{}
	case s.outer == nil:
		return Partial, without(s.argument.SrcRange)
	case role == asArgument && s.argument != nil:
		c := without(s.argument.Expr.Range())
		c.text = "terragrunt()" // to the reader of module sources, a function that it cannot evaluate
		return Whole, c
	case role == asName && s.argument != nil && !isString(s.argument.Expr):
		return Partial, without(s.outer.Range())
	case role == asDefault && s.argument != nil:
		return Whole, without(s.argument.SrcRange)
	case role != deciding:
		return Whole, cut{}
	case s.outer.Type != "terraform":
		return Partial, without(s.outer.Range())
	case s.argument == nil:
		return Unnamed, without(s.outer.Range())
	}
	return s.judgeRequirement(h, text)
}

func isString(expr hclsyntax.Expression) bool {
	_, ok := expr.(*hclsyntax.TemplateExpr)
	return ok
}

func without(r hcl.Range) cut { return cut{start: r.Start.Byte, end: r.End.Byte} }

// judgeRequirement keeps a provider whose version alone is unknown.
func (s spot) judgeRequirement(h hole, text string) (Sight, cut) {
	if entry, ok := s.argument.Expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range entry.Items {
			if hcl.ExprAsKeyword(item.KeyExpr) == "version" && item.ValueExpr.Range().ContainsOffset(h.offset) {
				c := without(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
				c.end += len(comma.FindString(text[c.end:]))
				return Partial, c
			}
		}
	}
	if s.argument.Name == "required_version" {
		return Partial, without(s.argument.SrcRange)
	}
	return Unnamed, without(s.argument.SrcRange)
}

var (
	comma      = regexp.MustCompile(`^[ \t]*,`)
	aVersion   = regexp.MustCompile(`(?m)^\s*(version|source|provider)\s*=`)
	inertKinds = []string{"backend", "cloud", "encryption", "provider_meta", "output", "variable", "moved"}
)

// judgeLines is for a hole that stands for whole arguments or blocks.
func (s spot) judgeLines(h hole) Sight {
	switch {
	case roleOf(s.path) != deciding:
		if slices.ContainsFunc(h.branches, func(t trace) bool { return aVersion.MatchString(layOut(t).text) }) {
			return Partial
		}
		return Whole
	case h.branches != nil && !slices.ContainsFunc(h.branches, s.matters):
		return Whole
	case len(s.path) > 0 && s.path[0] == "terraform":
		return Unnamed
	}
	return Partial
}

// matters reports whether some lines could add a dependency to the file.
func (s spot) matters(lines trace) bool {
	p := layOut(lines)
	body := p.parse()
	if body == nil || len(body.Attributes) > 0 {
		return true
	}
	if _, outcome, _ := p.mend(""); outcome.Gaps != nil {
		return true
	}
	return slices.ContainsFunc(body.Blocks, func(b *hclsyntax.Block) bool {
		sameProvider := func(other *hclsyntax.Block) bool {
			return other.Type == "provider" && slices.Equal(other.Labels, b.Labels)
		}
		another := b.Type == "provider" && b.Body.Attributes["version"] == nil && slices.ContainsFunc(s.file.Blocks, sameProvider)
		return !another && !slices.Contains(inertKinds, b.Type)
	})
}

// role is what a place in a file has to do with dependencies.
type role int

const (
	harmless   role = iota
	asName          // any name will do, as long as it is a string
	asArgument      // a module's source may be computed from it
	asDefault       // likewise, and it takes no function
	deciding
)

// roles gives a role to each place whose path starts in some way, with * for any label.
// What a pattern names with a $ is that place itself, and nothing inside it. The first that fits counts.
var roles = []struct {
	place *regexp.Regexp
	role  role
}{
	{places(`terraform (backend|cloud|encryption|provider_meta) `), harmless},
	{places(`$|(terraform|check|language) `), deciding},
	{places(`provider ($|* version )`), deciding},
	{places(`(resource|data|ephemeral|action) ($|* * provider )`), deciding},
	{places(`module * (source|version|providers) `), deciding},
	{places(`import (to|provider) `), deciding},
	{places(`provider * alias $`), asName},
	{places(`locals |module * * $`), asArgument},
	{places(`variable * default $`), asDefault},
}

func places(pattern string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.ReplaceAll(pattern, "*", `\S*`) + ")")
}

func roleOf(path []string) role {
	var place strings.Builder
	for _, word := range path {
		place.WriteString(word + " ")
	}
	for _, r := range roles {
		if r.place.MatchString(place.String()) {
			return r.role
		}
	}
	return harmless
}
