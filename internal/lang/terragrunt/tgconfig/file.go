package tgconfig

import (
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// File is a parsed file. Units share it, so it is never changed.
type File struct {
	Name   string
	Src    []byte
	Body   RawBlock
	Locals map[string]hclsyntax.Expression // from all of its locals blocks
}

func (f *File) hasJSONName() bool { return strings.HasSuffix(f.Name, ".json") }

// RawBlock is a block or the body of a file, with its arguments not yet evaluated. It has the same form
// for native syntax and for JSON.
type RawBlock struct {
	Kind, Label string
	Pos         diag.Span
	Arguments   map[string]hclsyntax.Expression
	Blocks      []RawBlock
}

// All returns the blocks of one kind that lie directly in b.
func (b RawBlock) All(kind string) (blocks []RawBlock) {
	for _, inner := range b.Blocks {
		if inner.Kind == kind {
			blocks = append(blocks, inner)
		}
	}
	return blocks
}

// Title names the block in a message.
func (b RawBlock) Title() string {
	if b.Label == "" {
		return b.Kind
	}
	return fmt.Sprintf("%s %q", b.Kind, b.Label)
}

// parseFile parses native syntax or JSON.
// After an error, which is a [*diag.Diagnostic], the file holds what could be parsed.
func parseFile(name string, src []byte, isJSON bool) (*File, error) {
	f := &File{Name: name, Src: src, Locals: map[string]hclsyntax.Expression{}}
	body, invalid := syntax.Parse(name, src, isJSON)
	if native, ok := body.(*hclsyntax.Body); ok {
		f.Body = nativeBody(native)
	} else {
		f.Body = jsonBody(body, src)
	}
	for _, b := range f.Body.All("locals") {
		maps.Copy(f.Locals, b.Arguments)
	}
	if invalid != nil {
		return f, invalid
	}
	return f, nil
}

// nativeBody converts a body in native syntax.
func nativeBody(body *hclsyntax.Body) RawBlock {
	b := RawBlock{Arguments: make(map[string]hclsyntax.Expression, len(body.Attributes))}
	for name, attr := range body.Attributes {
		b.Arguments[name] = attr.Expr
	}
	for _, native := range body.Blocks {
		inner := nativeBody(native.Body)
		inner.Kind, inner.Label = native.Type, strings.Join(native.Labels, ".")
		inner.Pos = diag.SpanOf(native.TypeRange)
		b.Blocks = append(b.Blocks, inner)
	}
	return b
}
