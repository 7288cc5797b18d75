package terragrunt

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// config is one parsed file. It is shared between units, and never changed.
type config struct {
	block
	name    string
	src     []byte
	problem *syntax.Problem // it does not parse
	unread  error
	locals  map[string]hclsyntax.Expression
}

// block is the same for both syntaxes.
type block struct {
	kind, label string
	pos         syntax.Span
	arguments   map[string]hclsyntax.Expression
	blocks      []block
}

func (b block) all(kind string) (blocks []block) {
	for _, inner := range b.blocks {
		if inner.kind == kind {
			blocks = append(blocks, inner)
		}
	}
	return blocks
}

func (r *Reader) config(name string, isJSON bool) *config {
	return r.configs.Get(name, func() *config {
		c := &config{name: name, locals: map[string]hclsyntax.Expression{}}
		if c.src, c.unread = r.content(name); c.unread != nil {
			return c
		}
		var body hcl.Body
		body, c.problem = syntax.Parse(name, c.src, isJSON)
		if native, ok := body.(*hclsyntax.Body); ok {
			c.block = nativeBlock(native)
		} else {
			c.block = jsonFile(body)
		}
		for _, b := range c.all("locals") {
			maps.Copy(c.locals, b.arguments)
		}
		return c
	})
}

func nativeBlock(body *hclsyntax.Body) block {
	b := block{arguments: make(map[string]hclsyntax.Expression, len(body.Attributes))}
	for name, attr := range body.Attributes {
		b.arguments[name] = attr.Expr
	}
	for _, native := range body.Blocks {
		inner := nativeBlock(native.Body)
		inner.kind, inner.label, inner.pos = native.Type, strings.Join(native.Labels, "."), syntax.SpanOf(native.TypeRange)
		b.blocks = append(b.blocks, inner)
	}
	return b
}
