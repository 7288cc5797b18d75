// Package tgfile parses a Terragrunt file, in native syntax or in JSON, into blocks and unevaluated arguments.
package tgfile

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
	Block
	Name   string
	Src    []byte
	Locals map[string]hclsyntax.Expression // from all of its locals blocks
}

// Block is a block or the body of a file, in the same form for both syntaxes.
type Block struct {
	Kind, Label string
	Pos         diag.Span
	Arguments   map[string]hclsyntax.Expression
	Blocks      []Block
}

// All returns the blocks of one kind that lie directly in b.
func (b Block) All(kind string) (blocks []Block) {
	for _, inner := range b.Blocks {
		if inner.Kind == kind {
			blocks = append(blocks, inner)
		}
	}
	return blocks
}

// Title names the block in a message.
func (b Block) Title() string {
	if b.Label == "" {
		return b.Kind
	}
	return fmt.Sprintf("%s %q", b.Kind, b.Label)
}

// Locate returns the span to report for a part of one of the file's expressions.
// Some parts of a template in a JSON string have a span without a file name, which counts from the start of that
// string. Where such a part ends in the file is not known.
func (f *File) Locate(pos diag.Span) diag.Span {
	if pos.Filename == "" {
		return diag.Span{Filename: f.Name, Line: pos.Line, Column: pos.Column}
	}
	return pos
}

// SyntaxError is the error of a file that does not parse.
type SyntaxError struct{ diag.Diagnostic }

func (e *SyntaxError) Error() string { return fmt.Sprintf("its line %d does not parse", e.Pos.Line) }

// Parse reads a file. If it fails, the error is a [*SyntaxError] and the file holds what could be made out.
func Parse(name string, src []byte, isJSON bool) (*File, error) {
	f := &File{Name: name, Src: src, Locals: map[string]hclsyntax.Expression{}}
	body, problem := syntax.Parse(name, src, isJSON)
	if native, ok := body.(*hclsyntax.Body); ok {
		f.Block = nativeBlock(native)
	} else {
		f.Block = jsonFile(body, src)
	}
	for _, b := range f.All("locals") {
		maps.Copy(f.Locals, b.Arguments)
	}
	if problem != nil {
		return f, &SyntaxError{*problem}
	}
	return f, nil
}

func nativeBlock(body *hclsyntax.Body) Block {
	b := Block{Arguments: make(map[string]hclsyntax.Expression, len(body.Attributes))}
	for name, attr := range body.Attributes {
		b.Arguments[name] = attr.Expr
	}
	for _, native := range body.Blocks {
		inner := nativeBlock(native.Body)
		inner.Kind, inner.Label, inner.Pos = native.Type, strings.Join(native.Labels, "."),
			diag.SpanOf(native.TypeRange)
		b.Blocks = append(b.Blocks, inner)
	}
	return b
}
