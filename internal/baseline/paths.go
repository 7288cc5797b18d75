package baseline

import (
	"bytes"
	"encoding/json"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// outsidePath is a file or a folder that code reads, by a clean relative path.
type outsidePath struct {
	name       string
	fromModule bool // it starts at the module's folder, and not at the root's
}

// sourceLine matches the source of a module call, which the graph follows.
var sourceLine = lazyregexp.New(`^\s*source\s*=\s*"[^$]*$`)

// outsidePaths returns each string in some code that is a path above the folder where it starts.
// Any of them may be read, since a path can reach a file function through locals and variables, or go to a provider.
func outsidePaths(src []byte, isJSON bool) (paths []outsidePath) {
	if !mayHaveOutsidePath(src) || syntax.CheckLength(src, isJSON) != nil {
		return nil
	}
	for _, tree := range syntaxTrees(src, isJSON) {
		taken := map[hclsyntax.Node]bool{} // the strings that mean nothing by themselves
		_ = hclsyntax.VisitAll(tree, func(node hclsyntax.Node) hcl.Diagnostics {
			switch e := node.(type) {
			case *hclsyntax.Attribute:
				text, isString := e.Expr.(*hclsyntax.TemplateExpr)
				taken[e.Expr] = e.Name == "source" && isString && text.IsStringLiteral()
			case *hclsyntax.FunctionCallExpr:
				name := strings.TrimPrefix(e.Name, "core::")
				if len(e.Args) > 1 && (name == "fileset" || name == "format") {
					taken[e.Args[0]] = true
					taken[e.Args[1]] = name == "fileset"
					paths = append(paths, asOutsidePath(pathText(e))...)
				}
			case *hclsyntax.TemplateExpr:
				// Two dots alone are what a validation looks for in a name.
				if text := pathText(e); !taken[e] && text != ".." {
					paths = append(paths, asOutsidePath(text)...)
				}
			}
			return nil
		})
	}
	return paths
}

// mayHaveOutsidePath reports whether any line but a module's source has two dots that may be part of a path.
// That spares the parser most files.
func mayHaveOutsidePath(src []byte) bool {
	for line := range bytes.Lines(src) {
		hasDots := bytes.Contains(line, []byte("../")) || bytes.Contains(line, []byte(`.."`))
		if hasDots && !sourceLine.Match(line) {
			return true
		}
	}
	return false
}

// syntaxTrees returns the body of a file in native syntax, or else those of its JSON strings that may hold a path.
func syntaxTrees(src []byte, isJSON bool) (trees []hclsyntax.Node) {
	if !isJSON {
		body, _ := syntax.Parse("", src, false) // what could be made out of a broken file will do
		if native, ok := body.(*hclsyntax.Body); ok {
			trees = append(trees, native)
		}
		return trees
	}
	decoder := json.NewDecoder(bytes.NewReader(src))
	previous := ""
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		text, _ := token.(string)
		if strings.Contains(text, "..") && previous != "source" {
			if template, fault := syntax.ParseTemplate("", []byte(text)); fault == nil {
				trees = append(trees, template)
			}
		}
		previous = text
	}
	return trees
}

// In the text of a path, these stand for the module's folder and for a part that is not known. No name has them.
const (
	moduleMark  = "\x01"
	unknownMark = "\x00"
)

// globMarks makes the wildcards of a pattern into parts that are not known.
var globMarks = strings.NewReplacer("*", unknownMark, "?", unknownMark, "[", unknownMark, "{", unknownMark)

// asOutsidePath returns the known beginning of a path from [pathText], if that leads above the folder where it starts.
// Otherwise it returns nil.
func asOutsidePath(text string) []outsidePath {
	text, fromModule := strings.CutPrefix(globMarks.Replace(text), moduleMark+"/")
	if end := strings.IndexAny(text, unknownMark+moduleMark); end >= 0 {
		text, _ = path.Split(text[:end])
	}
	if name := path.Clean(text); name == ".." || strings.HasPrefix(name, "../") {
		return []outsidePath{{name, fromModule}}
	}
	return nil
}

// pathObjects has the text for each reference that gives a folder.
var pathObjects = map[string]string{"path.module": moduleMark, "path.root": ".", "path.cwd": "."}

// pathText returns the path that an expression gives, without evaluating it. It has moduleMark for the module's folder,
// and unknownMark for each part that the expression alone does not show.
func pathText(expr hclsyntax.Expression) string {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		if text, ok := syntax.AsString(e.Val); ok {
			return text
		}
	case *hclsyntax.ScopeTraversalExpr:
		if text, ok := pathObjects[shape.RefName(e.Traversal)]; ok {
			return text
		}
	case *hclsyntax.TemplateWrapExpr:
		return pathText(e.Wrapped)
	case *hclsyntax.FunctionCallExpr:
		return pathTextOfCall(e)
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range e.Parts {
			text.WriteString(pathText(part))
		}
		return text.String()
	}
	return unknownMark
}

// pathTextOfCall is [pathText] for the functions that build a path from their arguments.
func pathTextOfCall(e *hclsyntax.FunctionCallExpr) string {
	name := strings.TrimPrefix(e.Name, "core::")
	switch {
	case name == "abspath" && len(e.Args) == 1:
		return pathText(e.Args[0])
	case name == "fileset" && len(e.Args) == 2:
		return pathText(e.Args[0]) + "/" + pathText(e.Args[1])
	case name == "format" && len(e.Args) > 1:
		text := strings.Replace(pathText(e.Args[0]), "%s", pathText(e.Args[1]), 1)
		return strings.ReplaceAll(text, "%", unknownMark)
	}
	return unknownMark
}
