// Package terragrunt reads as much of a terragrunt.hcl as it takes to find roots. It runs nothing.
package terragrunt

import (
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/lockaudit/lockaudit/internal/syntax"
	"github.com/lockaudit/lockaudit/internal/tree"
)

// File is a folder's Terragrunt configuration.
type File struct {
	Name          string
	Deploys       bool     // it has a source or an include of its own, and so is not just a parent
	IncludesAbove bool     // it includes the nearest terragrunt.hcl above it
	Sources       []string // the local folders that its source may lead to
}

const name = "terragrunt.hcl"

var parentFile = regexp.MustCompile(`find_in_parent_folders\(\s*\)|terragrunt\.hcl`)

// In reports whether dir has a Terragrunt configuration.
func In(t *tree.Tree, dir string) bool { return t.Has(dir, name) || t.Has(dir, name+".json") }

// Read returns the configuration in dir. top is the top of the repository.
func Read(t *tree.Tree, dir, top string) *File {
	if !t.Has(dir, name) {
		return &File{Name: path.Join(dir, name+".json")}
	}
	f := &File{Name: path.Join(dir, name)}
	src, _ := t.Read(f.Name) // a unit is a gap whatever its file holds
	body, _ := syntax.Parse(f.Name, src, false)
	native, ok := body.(*hclsyntax.Body)
	if !ok {
		return f
	}
	for _, block := range native.Blocks {
		if source := block.Body.Attributes["source"]; source != nil && block.Type == "terraform" {
			f.Deploys, f.Sources = true, localFolders(t, source.Expr, dir, top)
		}
		if included := block.Body.Attributes["path"]; included != nil && block.Type == "include" {
			f.Deploys, f.IncludesAbove = true, f.IncludesAbove || parentFile.Match(included.Expr.Range().SliceBytes(src))
		}
	}
	return f
}

// localFolders tries every string in a source, so that both branches of a condition count.
func localFolders(t *tree.Tree, source hclsyntax.Expression, dir, top string) []string {
	ctx := &hcl.EvalContext{Functions: map[string]function.Function{
		"get_terragrunt_dir":    returning("/" + dir),
		"get_repo_root":         returning("/" + top),
		"get_path_to_repo_root": returning(tree.Rel(dir, top)),
	}}
	var folders []string
	_ = hclsyntax.VisitAll(source, func(node hclsyntax.Node) hcl.Diagnostics {
		if template, ok := node.(*hclsyntax.TemplateExpr); ok {
			value, _ := template.Value(ctx)
			if text, ok := syntax.AsString(value); ok && (strings.HasPrefix(text, ".") || strings.HasPrefix(text, "/")) {
				if folder, err := t.Real(tree.Join(dir, text)); err == nil {
					folders = append(folders, folder)
				}
			}
		}
		return nil
	})
	return folders
}

func returning(text string) function.Function {
	return function.New(&function.Spec{
		Type: function.StaticReturnType(cty.String),
		Impl: func([]cty.Value, cty.Type) (cty.Value, error) { return cty.StringVal(text), nil },
	})
}
