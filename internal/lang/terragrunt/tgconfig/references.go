package tgconfig

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// rootVariables are the names with which a reference may start, in some file and some release.
var rootVariables = []string{"count", "dependency", "each", "feature", "include", "local", "stack", "unit", "values"}

// ownFunctions are the functions of Terragrunt whose misspellings cannot be functions of the engines.
var ownFunctions = []string{
	"find_in_parent_folders", "get_aws_account_alias", "get_aws_account_id", "get_env", "get_original_terragrunt_dir",
	"get_parent_terragrunt_dir", "get_path_from_repo_root", "get_path_to_repo_root", "get_platform", "get_repo_root",
	"get_terraform_command", "get_terragrunt_dir", "path_relative_from_include", "path_relative_to_include",
	"read_terragrunt_config", "read_tfvars_file", "run_cmd", "sops_decrypt_file",
}

// NeedsValues reports whether the file cannot be evaluated without the values of a stack.
func (f *File) NeedsValues() bool {
	return slices.ContainsFunc(expressionsIn(f.Body), func(expr hclsyntax.Expression) bool {
		return slices.ContainsFunc(alwaysEvaluated(expr).references, isValues)
	})
}

// MentionsValues reports whether the file refers to the values of a stack at all, even with a fallback for each.
func (f *File) MentionsValues() bool {
	return slices.ContainsFunc(expressionsIn(f.Body), func(expr hclsyntax.Expression) bool {
		return slices.ContainsFunc(expr.Variables(), isValues)
	})
}

// blockReferences returns the references to a dependency, a feature or an include that Terragrunt is sure to evaluate.
// Each is an error unless there is such a block.
func blockReferences(f *File) (uses []hcl.Traversal) {
	if f.hasJSONName() {
		return nil // its expressions have no positions of their own
	}
	for _, expr := range expressionsIn(f.Body) {
		for _, ref := range alwaysEvaluated(expr).references {
			if len(ref) > 1 && slices.Contains([]string{"dependency", "feature", "include"}, ref.RootName()) {
				uses = append(uses, ref)
			}
		}
	}
	return uses
}

// isValues reports whether a reference is to the values that a stack gives.
func isValues(ref hcl.Traversal) bool { return ref.RootName() == "values" }

// expressionsIn returns the arguments of a block and of all the blocks nested in it, in a fixed order.
func expressionsIn(b RawBlock) (all []hclsyntax.Expression) {
	for _, name := range slices.Sorted(maps.Keys(b.Arguments)) {
		all = append(all, b.Arguments[name])
	}
	for _, inner := range b.Blocks {
		all = append(all, expressionsIn(inner)...)
	}
	return all
}

// checkExpressions returns the first error in the names that a file's expressions use, or nil.
func checkExpressions(f *File) *diag.Diagnostic {
	for _, expr := range expressionsIn(f.Body) {
		parts := alwaysEvaluated(expr)
		for _, ref := range parts.references {
			if invalid := cmp.Or(checkReference(f, ref), checkDependencyAttribute(ref)); invalid != nil {
				return invalid
			}
		}
		for _, call := range parts.calls {
			if meant, misspelt := misspelling(call.Name, ownFunctions); misspelt {
				pos := diag.SpanOf(call.NameRange)
				return errorAt(pos, "write "+meant, "Terragrunt has no function named %s", call.Name)
			}
		}
	}
	return checkLocals(f)
}

// checkReference returns the error of a reference to an undeclared local or an unknown variable, or nil.
func checkReference(f *File, ref hcl.Traversal) *diag.Diagnostic {
	pos := diag.SpanOf(ref.SourceRange())
	switch name := localName(ref); {
	case name != "" && f.Locals[name] == nil:
		return errorAt(pos, "", "local.%s is not declared in this file", name)
	case !slices.Contains(rootVariables, ref.RootName()):
		const hint = "if it is meant for the engine, in the text of a generated file, write $${ in place of ${"
		return errorAt(pos, hint, "Terragrunt has no variable named %s", ref.RootName())
	}
	return nil
}

// localName returns the name of the local that a reference leads to, or "".
func localName(ref hcl.Traversal) string {
	if len(ref) > 1 && ref.RootName() == "local" {
		if step, ok := ref[1].(hcl.TraverseAttr); ok {
			return step.Name
		}
	}
	return ""
}

// checkLocals returns the error of the first local that uses a dependency or an undeclared local, or that leads into a
// cycle. Terragrunt orders the locals by all their references before it evaluates any, so try is of no help here.
func checkLocals(f *File) *diag.Diagnostic {
	waitsFor := map[string]int{}   // how many references of a local lead to one that is not ready
	users := map[string][]string{} // the locals that refer to a local
	var ready []string
	names := slices.Sorted(maps.Keys(f.Locals))
	for _, name := range names {
		for _, ref := range f.Locals[name].Variables() {
			other := localName(ref)
			switch {
			case ref.RootName() == "dependency":
				return errorAt(diag.SpanOf(ref.SourceRange()), "use it in inputs", "a local cannot use a dependency")
			case other != "" && f.Locals[other] == nil:
				return checkReference(f, ref)
			case other != "":
				waitsFor[name]++
				users[other] = append(users[other], name)
			}
		}
		if waitsFor[name] == 0 {
			ready = append(ready, name)
		}
	}
	for i := 0; i < len(ready); i++ {
		for _, user := range users[ready[i]] {
			waitsFor[user]--
			if waitsFor[user] == 0 {
				ready = append(ready, user)
			}
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return waitsFor[name] > 0 }); i >= 0 {
		return errorAt(diag.SpanOf(f.Locals[names[i]].Range()), "", "local.%s leads into a circle of locals", names[i])
	}
	return nil
}

// evaluatedParts are the references and calls of an expression whose failure is sure to fail all of it.
type evaluatedParts struct {
	references []hcl.Traversal
	calls      []*hclsyntax.FunctionCallExpr
}

// alwaysEvaluated returns the parts of an expression that no condition, loop, try or can guards.
func alwaysEvaluated(expr hclsyntax.Expression) (p evaluatedParts) {
	var guarded []hcl.Range // what may never be evaluated, or what try would catch
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.ConditionalExpr:
			guarded = append(guarded, e.TrueResult.Range(), e.FalseResult.Range())
		case *hclsyntax.ForExpr:
			guarded = append(guarded, e.Range())
		case *hclsyntax.BinaryOpExpr:
			if e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr {
				guarded = append(guarded, e.Range())
			}
		case *hclsyntax.FunctionCallExpr:
			p.calls = append(p.calls, e)
			if e.Name == "try" || e.Name == "can" {
				guarded = append(guarded, e.Range())
			}
		}
		return nil
	})
	isGuarded := func(at hcl.Range) bool {
		surrounds := func(r hcl.Range) bool { return r.ContainsOffset(at.Start.Byte) }
		return len(guarded) > maxGuarded || slices.ContainsFunc(guarded, surrounds)
	}
	p.references = slices.DeleteFunc(expr.Variables(), func(ref hcl.Traversal) bool {
		return isGuarded(ref.SourceRange())
	})
	p.calls = slices.DeleteFunc(p.calls, func(call *hclsyntax.FunctionCallExpr) bool {
		return isGuarded(call.NameRange)
	})
	return p
}

// maxGuarded keeps the work on a huge expression linear. With more guarded ranges than this, all of
// the expression counts as guarded.
const maxGuarded = 1_000

// checkDependencyAttribute finds a misspelling of outputs, as in dependency.vpc.output.id.
func checkDependencyAttribute(ref hcl.Traversal) *diag.Diagnostic {
	if len(ref) < 3 || ref.RootName() != "dependency" {
		return nil
	}
	step, _ := ref[2].(hcl.TraverseAttr)
	if meant, misspelt := misspelling(step.Name, []string{"outputs", "inputs"}); misspelt && meant != step.Name {
		pos := diag.SpanOf(ref.SourceRange())
		return errorAt(pos, "write "+meant, "a dependency has no attribute named %s", step.Name)
	}
	return nil
}
