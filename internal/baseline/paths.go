package baseline

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// outsidePath is a file or a folder that code reads, by a clean relative path.
type outsidePath struct {
	name       string
	fromModule bool // it starts at the module's folder, and not at the root's
}

var (
	fileFunction = regexp.MustCompile(`^(core::)?(templatefile|file(exists|set|md5|(base64)?(sha\d+)?))$`)
	fileCall     = regexp.MustCompile(`file(exists|set|md5|(base64)?(sha\d+)?)\s*\(`)
)

// outsidePaths returns what the file functions in some code read from above the folder where their paths start.
func outsidePaths(src []byte, isJSON bool) (paths []outsidePath) {
	// Few files have both, and only those are parsed.
	if !bytes.Contains(src, []byte("..")) || !fileCall.Match(src) || syntax.CheckLength(src, isJSON) != nil {
		return nil
	}
	for _, tree := range syntaxTrees(src, isJSON) {
		_ = hclsyntax.VisitAll(tree, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && fileFunction.MatchString(call.Name) {
				paths = append(paths, readBy(call)...)
			}
			return nil
		})
	}
	return paths
}

// syntaxTrees returns the body of a file in native syntax, or else those of its JSON strings that may read a file.
func syntaxTrees(src []byte, isJSON bool) (trees []hclsyntax.Node) {
	if !isJSON {
		body, _ := syntax.Parse("", src, false) // what could be made out of a broken file will do
		if native, ok := body.(*hclsyntax.Body); ok {
			trees = append(trees, native)
		}
		return trees
	}
	decoder := json.NewDecoder(bytes.NewReader(src))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if text, ok := token.(string); ok && fileCall.MatchString(text) {
			if template, problem := syntax.ParseTemplate("", []byte(text)); problem == nil {
				trees = append(trees, template)
			}
		}
	}
	return trees
}

// While a path is spelt out, these stand for the module's folder and for a part that is not known. No name has them.
const (
	moduleMark  = "\x01"
	unknownMark = "\x00"
)

var globMarks = strings.NewReplacer("*", unknownMark, "?", unknownMark, "[", unknownMark, "{", unknownMark)

func readBy(call *hclsyntax.FunctionCallExpr) (paths []outsidePath) {
	if len(call.Args) == 0 {
		return nil
	}
	for _, branch := range branches(call.Args[0]) {
		text := spell(branch)
		if strings.HasSuffix(call.Name, "fileset") && len(call.Args) > 1 {
			text += "/" + globMarks.Replace(spell(call.Args[1]))
		}
		text, fromModule := strings.CutPrefix(text, moduleMark+"/")
		if end := strings.IndexAny(text, unknownMark+moduleMark); end >= 0 {
			text, _ = path.Split(text[:end])
		}
		if name := path.Clean(text); name == ".." || strings.HasPrefix(name, "../") {
			paths = append(paths, outsidePath{name, fromModule})
		}
	}
	return paths
}

// branches returns the expressions that a conditional chooses from, and any other expression as it is.
func branches(expr hclsyntax.Expression) []hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return branches(e.Expression)
	case *hclsyntax.ConditionalExpr:
		return append(branches(e.TrueResult), branches(e.FalseResult)...)
	}
	return []hclsyntax.Expression{expr}
}

var pathObjects = map[string]string{"path.module": moduleMark, "path.root": ".", "path.cwd": "."}

// spell returns as much of a path as its text shows, with marks for the rest.
func spell(expr hclsyntax.Expression) string {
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
		return spell(e.Wrapped)
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "abspath" && len(e.Args) == 1 {
			return spell(e.Args[0])
		}
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range e.Parts {
			text.WriteString(spell(part))
		}
		return text.String()
	}
	return unknownMark
}
