package tgconfig

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/mistakes"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// scope is one file as one unit sees it. A parent file has a scope for each unit that includes it,
// because the parent's functions answer for that unit.
type scope struct {
	run    *Evaluation
	interp *interp.Evaluator
	file   *tgfile.File
	folder string // the folder of the file, before any link is followed
	dir    string // the folder that get_terragrunt_dir returns

	private        bool // the file's locals and inputs may not be shown
	included       bool
	includes       []*include
	locals         map[string]*cty.Value // an entry is nil while that local is being evaluated
	argumentValues map[hclsyntax.Expression]cty.Value
	insider        *scope // see [scope.Insider]
}

func newScope(run *Evaluation, file *tgfile.File, folder, dir string) *scope {
	s := &scope{
		run:            run,
		file:           file,
		folder:         folder,
		dir:            dir,
		locals:         map[string]*cty.Value{},
		argumentValues: map[hclsyntax.Expression]cty.Value{},
	}
	s.private = !run.seesAll && run.loader.store.Private(file.Name)
	s.interp = interp.New(file, s, run.meter)
	return s
}

// Function implements [interp.Scope].
func (s *scope) Function(name string) interp.Function {
	f := functions[name]
	if f == nil {
		return nil
	}
	return func(c interp.Call) (cty.Value, error) { return f(s, c) }
}

// Variable implements [interp.Scope].
func (s *scope) Variable(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics) {
	root, rest := ref.Traversal.RootName(), ref.Traversal[1:]
	switch name := firstStep(rest); {
	case root == "local" && name != "":
		return s.traverseLocal(ref, name, rest[1:])
	case root == "local":
		return trace.Traverse(s.allLocals(), rest)
	case root == "include":
		return s.exposed(ref, rest)
	case root == "values":
		return trace.Traverse(s.values(ref), rest)
		// Even a feature with a default is unknown, since a flag can override it.
	case slices.Contains(mistakes.Variables, root):
		return unknownAt(ref, spell(ref.Traversal)), nil
	}
	return interp.Failure(ref, "there is no variable named %s", root)
}

func unknownAt(expr hcl.Expression, what string) cty.Value {
	return trace.UnknownAt(diag.SpanOf(expr.Range()), what)
}

// firstStep returns the name that .name or ["name"] selects, or "".
func firstStep(steps hcl.Traversal) (name string) {
	if len(steps) > 0 {
		switch step := steps[0].(type) {
		case hcl.TraverseAttr:
			name = step.Name
		case hcl.TraverseIndex:
			name, _ = syntax.AsString(step.Key)
		}
	}
	return name
}

func spell(ref hcl.Traversal) string {
	names := []string{ref.RootName()}
	for i := 1; i < len(ref); i++ {
		names = append(names, firstStep(ref[i:]))
	}
	return strings.Join(names, ".")
}

func (s *scope) traverseLocal(ref hcl.Expression, name string, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
	if s.file.Locals[name] == nil {
		return interp.Failure(ref, "local.%s is not declared", name)
	}
	return trace.Traverse(s.local(name), steps)
}

func (s *scope) local(name string) cty.Value {
	expr := s.file.Locals[name]
	switch v, asked := s.locals[name]; {
	case v != nil:
		return *v
	case s.private:
		return privateValue(diag.SpanOf(expr.Range()))
	case asked:
		return unknownAt(expr, fmt.Sprintf("local.%s, which refers to itself", name))
	}
	s.locals[name] = nil
	s.locals[name] = new(s.interp.Value(expr))
	return *s.locals[name]
}

func (s *scope) allLocals() cty.Value {
	locals := make(map[string]cty.Value, len(s.file.Locals))
	// In a fixed order, so that the same local meets a limit in every run.
	for _, name := range sortedKeys(s.file.Locals) {
		locals[name] = s.local(name)
	}
	return cty.ObjectVal(locals)
}

// exposed evaluates a reference that starts with include.LABEL, or just with include if the only include has no label.
func (s *scope) exposed(ref *hclsyntax.ScopeTraversalExpr, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
	for _, i := range s.includes {
		rest := steps
		switch {
		case i.label != "" && i.label == firstStep(steps):
			rest = steps[1:]
		case i.label != "" || len(s.includes) > 1:
			continue
		}
		switch {
		case i.scope == nil:
			return trace.Unknown(i.doubt), nil
		case i.hidden:
			return interp.Failure(ref, "%s needs expose = true in its include",
				spell(ref.Traversal[:len(ref.Traversal)-len(rest)]))
			// This usual case needs no other part of the included file.
		case firstStep(rest) == "locals" && firstStep(rest[1:]) != "":
			return i.scope.traverseLocal(ref, firstStep(rest[1:]), rest[2:])
		}
		return trace.Traverse(objectOf(merge(i.scope)), rest)
	}
	return unknownAt(ref, "include, used in a way that lockaudit does not evaluate"), nil
}

// values returns the values that a stack has put beside this file. A parent file does not see the unit's values.
func (s *scope) values(ref hcl.Expression) cty.Value {
	if values, given := s.run.view.StackValues(s.folder); given {
		return values
	}
	file, err := s.run.view.Config(path.Join(s.folder, filename.UnitValues))
	if err != nil || file == s.file {
		return unknownAt(ref, "values, which only a stack gives")
	}
	if s.run.hides(file.Name) {
		return privateValue(diag.SpanOf(ref.Range()))
	}
	return newScope(s.run, file, s.folder, s.dir).arguments(file.Block)
}

// value evaluates an argument, once.
func (s *scope) value(expr hclsyntax.Expression) cty.Value {
	v, known := s.argumentValues[expr]
	if !known {
		v = s.interp.Value(expr)
		s.argumentValues[expr] = v
	}
	return v
}

func (s *scope) setting(b tgfile.Block, name string) Setting {
	if expr := b.Arguments[name]; expr != nil {
		return Setting{Value: s.value(expr), Pos: diag.SpanOf(expr.Range()), expr: expr, scope: s}
	}
	return unset
}

// arguments evaluates a block's arguments into an object.
func (s *scope) arguments(b tgfile.Block) cty.Value {
	values := make(map[string]cty.Value, len(b.Arguments))
	for _, name := range sortedKeys(b.Arguments) {
		values[name] = s.value(b.Arguments[name])
	}
	return cty.ObjectVal(values)
}
