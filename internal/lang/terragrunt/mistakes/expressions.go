package mistakes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
)

// Variables are the names with which a reference may start, in some file and some release.
var Variables = []string{"count", "dependency", "each", "feature", "include", "local", "stack", "unit", "values"}

// functions are those of Terragrunt's own whose names no function of the engines comes near.
var functions = strings.Fields(
	`find_in_parent_folders get_aws_account_alias get_aws_account_id get_env get_original_terragrunt_dir
	get_parent_terragrunt_dir get_path_from_repo_root get_path_to_repo_root get_platform get_repo_root get_terraform_command get_terragrunt_dir
	path_relative_from_include path_relative_to_include read_terragrunt_config read_tfvars_file run_cmd sops_decrypt_file`)

// NeedsValues reports whether a file cannot be evaluated without the values of a stack.
func NeedsValues(f *tgfile.File) bool {
	return slices.ContainsFunc(expressionsIn(f.Block), func(expr hclsyntax.Expression) bool {
		return slices.ContainsFunc(survey(expr).references, isValues)
	})
}

// MentionsValues is [NeedsValues] for a file that may have a fallback for each value.
func MentionsValues(f *tgfile.File) bool {
	return slices.ContainsFunc(expressionsIn(f.Block), func(expr hclsyntax.Expression) bool {
		return slices.ContainsFunc(expr.Variables(), isValues)
	})
}

// BlockUses returns the references to a dependency, a feature or an include that fail the file unless there is such a
// block.
func BlockUses(f *tgfile.File) (uses []hcl.Traversal) {
	if strings.HasSuffix(f.Name, ".json") {
		return nil // its expressions have no positions of their own
	}
	for _, expr := range expressionsIn(f.Block) {
		for _, ref := range survey(expr).references {
			if len(ref) > 1 && slices.Contains([]string{"dependency", "feature", "include"}, ref.RootName()) {
				uses = append(uses, ref)
			}
		}
	}
	return uses
}

func isValues(ref hcl.Traversal) bool { return ref.RootName() == "values" }

func expressionsIn(b tgfile.Block) (all []hclsyntax.Expression) {
	for _, name := range slices.Sorted(maps.Keys(b.Arguments)) {
		all = append(all, b.Arguments[name])
	}
	for _, inner := range b.Blocks {
		all = append(all, expressionsIn(inner)...)
	}
	return all
}

func inExpressions(f *tgfile.File) *diag.Diagnostic {
	for _, expr := range expressionsIn(f.Block) {
		parts := survey(expr)
		for _, ref := range parts.references {
			if problem := cmp.Or(inReference(f, ref), inDependencyUse(ref)); problem != nil {
				return problem
			}
		}
		for _, call := range parts.calls {
			if meant, misspelt := misspelling(call.Name, functions); misspelt {
				return &diag.Diagnostic{
					Pos:     diag.SpanOf(call.NameRange),
					Message: "Terragrunt has no function named " + call.Name,
					Hint:    "write " + meant,
				}
			}
		}
	}
	return inLocals(f)
}

func inReference(f *tgfile.File, ref hcl.Traversal) *diag.Diagnostic {
	pos := diag.SpanOf(ref.SourceRange())
	switch name := localIn(ref); {
	case name != "" && f.Locals[name] == nil:
		return &diag.Diagnostic{Pos: pos, Message: "local." + name + " is not declared in this file"}
	case !slices.Contains(Variables, ref.RootName()):
		return &diag.Diagnostic{
			Pos: pos, Message: "Terragrunt has no variable named " + ref.RootName(),
			Hint: "if it is meant for the engine, in the text of a generated file, write $${ in place of ${",
		}
	}
	return nil
}

// localIn returns the name of the local that a reference leads to, or "".
func localIn(ref hcl.Traversal) string {
	if len(ref) > 1 && ref.RootName() == "local" {
		if step, ok := ref[1].(hcl.TraverseAttr); ok {
			return step.Name
		}
	}
	return ""
}

// inLocals finds a local that Terragrunt cannot put in order. It orders them by all their references, so try is of no
// help here.
func inLocals(f *tgfile.File) *diag.Diagnostic {
	waitsFor, needed := map[string]int{}, map[string][]string{}
	var ready []string
	names := slices.Sorted(maps.Keys(f.Locals))
	for _, name := range names {
		for _, ref := range f.Locals[name].Variables() {
			other := localIn(ref)
			switch {
			case ref.RootName() == "dependency":
				return &diag.Diagnostic{
					Pos:     diag.SpanOf(ref.SourceRange()),
					Message: "a local cannot use a dependency",
					Hint:    "use it in inputs",
				}
			case other != "" && f.Locals[other] == nil:
				return inReference(f, ref)
			case other != "":
				waitsFor[name], needed[other] = waitsFor[name]+1, append(needed[other], name)
			}
		}
		if waitsFor[name] == 0 {
			ready = append(ready, name)
		}
	}
	for i := 0; i < len(ready); i++ {
		for _, user := range needed[ready[i]] {
			waitsFor[user]--
			if waitsFor[user] == 0 {
				ready = append(ready, user)
			}
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return waitsFor[name] > 0 }); i >= 0 {
		return &diag.Diagnostic{
			Pos:     diag.SpanOf(f.Locals[names[i]].Range()),
			Message: "local." + names[i] + " leads into a circle of locals",
		}
	}
	return nil
}

// parts are those references and calls of an expression whose failure is sure to fail all of it.
type parts struct {
	references []hcl.Traversal
	calls      []*hclsyntax.FunctionCallExpr
}

func survey(expr hclsyntax.Expression) (p parts) {
	var spared []hcl.Range // what may never be evaluated, or what try would catch
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.ConditionalExpr:
			spared = append(spared, e.TrueResult.Range(), e.FalseResult.Range())
		case *hclsyntax.ForExpr:
			spared = append(spared, e.Range())
		case *hclsyntax.BinaryOpExpr:
			if e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr {
				spared = append(spared, e.Range())
			}
		case *hclsyntax.FunctionCallExpr:
			p.calls = append(p.calls, e)
			if e.Name == "try" || e.Name == "can" {
				spared = append(spared, e.Range())
			}
		}
		return nil
	})
	isSpared := func(at hcl.Range) bool {
		return len(spared) > maxSpared || slices.ContainsFunc(spared, func(r hcl.Range) bool {
			return r.ContainsOffset(at.Start.Byte)
		})
	}
	p.references = slices.DeleteFunc(expr.Variables(), func(ref hcl.Traversal) bool {
		return isSpared(ref.SourceRange())
	})
	p.calls = slices.DeleteFunc(p.calls, func(call *hclsyntax.FunctionCallExpr) bool {
		return isSpared(call.NameRange)
	})
	return p
}

// maxSpared keeps the work on a huge expression linear. Beyond it, nothing in the expression counts as sure.
const maxSpared = 1_000
