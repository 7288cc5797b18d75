package discover

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// terramateHeader is in the first comment of each file that a generate_hcl block writes. generate_file writes none.
var terramateHeader = []byte("TERRAMATE: GENERATED AUTOMATICALLY")

// terramateFile is what one .tm or .tm.hcl file shows without being evaluated.
type terramateFile struct {
	blocks  hclsyntax.Blocks
	strings []literal
}

// literal is a string, or one stretch of plain text in a template.
type literal struct {
	text string
	pos  diag.Span
}

// terramateOwner returns Terramate as the owner of a file that it generates. The lines are those that have the string,
// or else the blocks that generate the file.
func terramateOwner(t *toolFiles, file, written string) *Owner {
	var inScope []*terramateFile
	for _, dir := range t.upward(path.Dir(file)) {
		inScope = append(inScope, t.terramateFilesIn(dir)...)
	}
	if len(inScope) == 0 {
		return nil
	}
	kind := "generate_file"
	firstLine, _, _ := bytes.Cut(t.read(file), []byte("\n"))
	hasHeader := bytes.Contains(firstLine, terramateHeader)
	if hasHeader {
		kind = "generate_hcl"
	}
	var blocks, lines []diag.Span
	for _, f := range inScope {
		for _, b := range f.blocks {
			if b.Type == kind && len(b.Labels) == 1 && t.isTerramateOutput(file, b.Labels[0]) {
				blocks = append(blocks, diag.SpanOf(b.TypeRange))
			}
		}
		for _, s := range f.strings {
			if s.gives(written) {
				lines = append(lines, s.pos)
			}
		}
	}
	if !hasHeader && len(blocks) == 0 {
		return nil
	}
	if len(lines) == 0 {
		lines = blocks
	}
	return &Owner{Tool: "Terramate", Command: "terramate generate", Lines: lines}
}

// gives reports whether the literal is a version or a constraint, or a source with that in its query.
func (s literal) gives(written string) bool {
	return written != "" && (s.text == written || strings.Contains(s.text+"&", "="+written+"&"))
}

// isTerramateOutput reports whether the label of a generate block names a file. It starts at a stack, or with a slash
// at the top of the repository.
func (t *toolFiles) isTerramateOutput(file, label string) bool {
	if path.IsAbs(label) {
		return path.Join(t.ws.Top(path.Dir(file)), label) == file
	}
	declaresStack := func(f *terramateFile) bool {
		return slices.ContainsFunc(f.blocks, func(b *hclsyntax.Block) bool { return b.Type == "stack" })
	}
	return slices.ContainsFunc(t.upward(path.Dir(file)), func(dir string) bool {
		return path.Join(dir, label) == file && slices.ContainsFunc(t.terramateFilesIn(dir), declaresStack)
	})
}

// terramateFilesIn returns Terramate's files in a folder, and those that they import.
func (t *toolFiles) terramateFilesIn(dir string) []*terramateFile {
	return t.terramate.Get(dir, func() (files []*terramateFile) {
		followImports(t.glob(dir, "*.{tm,tm.hcl}"), func(name string) (imports []string) {
			f := parseTerramate(name, t.read(name))
			files = append(files, f)
			for _, pattern := range f.imports() {
				from := path.Dir(name)
				if path.IsAbs(pattern) {
					from = t.ws.Top(dir)
				}
				imports = append(imports, t.glob(from, pattern)...)
			}
			return imports
		})
		return files
	})
}

// parseTerramate returns the blocks and the strings of a file. One that does not parse has none.
func parseTerramate(name string, src []byte) *terramateFile {
	f := new(terramateFile)
	parsed, fault := syntax.Parse(name, src, false)
	body, isNative := parsed.(*hclsyntax.Body)
	if fault != nil || !isNative {
		return f
	}
	f.blocks = body.Blocks
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if value, isLiteral := node.(*hclsyntax.LiteralValueExpr); isLiteral {
			text, _ := syntax.AsString(value.Val)
			f.strings = append(f.strings, literal{text, diag.SpanOf(value.SrcRange)})
		}
		return nil
	})
	slices.SortFunc(f.strings, func(a, b literal) int { return a.pos.Line - b.pos.Line }) // arguments come in any order
	return f
}

// imports returns the pattern of each import block.
func (f *terramateFile) imports() (patterns []string) {
	for _, b := range f.blocks {
		source := b.Body.Attributes["source"]
		if b.Type != "import" || source == nil {
			continue
		}
		if template, ok := source.Expr.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
			value, _ := template.Value(nil) // a literal always has a value
			patterns = append(patterns, value.AsString())
		}
	}
	return patterns
}
