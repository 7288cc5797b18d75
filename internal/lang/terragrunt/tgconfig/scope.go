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
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// scope is one file as one unit sees it. A parent file has a scope for each unit that includes it,
// because the parent's functions answer for that unit.
type scope struct {
	evaluation *Evaluation
	evaluator  *tgeval.Evaluator
	file       *File
	fileDir    string // the folder of the file, before any link is followed
	dir        string // the folder that get_terragrunt_dir returns

	private  bool // the file's locals and inputs may not be shown
	included bool // an include block has led to the file
	includes []*include
	host     *scope // see [scope.lendTo]

	locals         map[string]*cty.Value // an entry is nil while that local is being evaluated
	argumentValues map[hclsyntax.Expression]cty.Value
	twin           *scope // see [scope.Unredacted]
}

// newScope returns a scope in which nothing has been evaluated, and whose includes have not been read.
func newScope(evaluation *Evaluation, file *File, fileDir, dir string) *scope {
	s := &scope{
		evaluation:     evaluation,
		file:           file,
		fileDir:        fileDir,
		dir:            dir,
		locals:         map[string]*cty.Value{},
		argumentValues: map[hclsyntax.Expression]cty.Value{},
	}
	s.private = !evaluation.unredacted && evaluation.view.isPrivateFile(file.Name)
	s.evaluator = tgeval.New(file.Name, file.Src, s, evaluation.meter)
	return s
}

// top returns the top of the repository.
func (s *scope) top() string { return s.evaluation.opts.Top }

// Function implements [tgeval.Scope].
func (s *scope) Function(name string) tgeval.Function {
	f := functions[name]
	if f == nil {
		return nil
	}
	return func(c tgeval.Call) (cty.Value, error) { return f(s, c) }
}

// Variable implements [tgeval.Scope].
func (s *scope) Variable(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics) {
	root, rest := ref.Traversal.RootName(), ref.Traversal[1:]
	switch name := firstStep(rest); {
	case s.host != nil:
		return s.host.Variable(ref)
	case root == "local" && name != "":
		return s.traverseLocal(ref, name, rest[1:])
	case root == "local":
		return tgeval.Traverse(s.allLocals(), rest)
	case root == "include":
		return s.exposedInclude(ref, rest)
	case root == "values":
		return tgeval.Traverse(s.values(ref), rest)
	case slices.Contains(rootVariables, root):
		// Even a feature with a default is unknown, since a flag can override it.
		return unknownAt(ref, referenceName(ref.Traversal)), nil
	}
	return tgeval.Errorf(ref, "there is no variable named %s", root)
}

func unknownAt(expr hcl.Expression, what string) cty.Value {
	return tgeval.UnknownAt(diag.SpanOf(expr.Range()), what)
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

// referenceName spells a reference with dots, for a message.
func referenceName(ref hcl.Traversal) string {
	names := []string{ref.RootName()}
	for i := 1; i < len(ref); i++ {
		names = append(names, firstStep(ref[i:]))
	}
	return strings.Join(names, ".")
}

// traverseLocal evaluates a reference to a local: ref is all of it, and steps is what follows the local's name.
func (s *scope) traverseLocal(ref hcl.Expression, name string, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
	if s.file.Locals[name] == nil {
		return tgeval.Errorf(ref, "local.%s is not declared", name)
	}
	return tgeval.Traverse(s.local(name), steps)
}

// local evaluates a local that the file declares, once.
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
	s.locals[name] = new(s.evaluate(expr))
	return *s.locals[name]
}

// allLocals evaluates all the locals of the file into an object.
func (s *scope) allLocals() cty.Value {
	locals := make(map[string]cty.Value, len(s.file.Locals))
	// In a fixed order, so that the same local meets a limit in every run.
	for _, name := range sortedKeys(s.file.Locals) {
		locals[name] = s.local(name)
	}
	return cty.ObjectVal(locals)
}

// exposedInclude evaluates a reference that starts with include.LABEL, or just with include if
// the only include has no label.
func (s *scope) exposedInclude(ref *hclsyntax.ScopeTraversalExpr, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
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
			return tgeval.Unknown(i.reason), nil
		case i.hidden:
			name := referenceName(ref.Traversal[:len(ref.Traversal)-len(rest)])
			return tgeval.Errorf(ref, "%s needs expose = true in its include", name)
		case firstStep(rest) == "locals" && firstStep(rest[1:]) != "":
			// This usual case needs no other part of the included file.
			return i.scope.traverseLocal(ref, firstStep(rest[1:]), rest[2:])
		}
		return tgeval.Traverse(configObject(merge(i.scope)), rest)
	}
	return unknownAt(ref, "include, used in a way that lockaudit does not evaluate"), nil
}

// values returns the values that a stack has put beside this file. A parent file does not see the unit's values.
func (s *scope) values(ref hcl.Expression) cty.Value {
	if values, given := s.evaluation.view.stackValues(s.fileDir); given {
		return values
	}
	file, err := s.evaluation.view.config(path.Join(s.fileDir, filename.UnitValues))
	if err != nil || file == s.file {
		return unknownAt(ref, "values, which only a stack gives")
	}
	if s.evaluation.redacts(file.Name) {
		return privateValue(diag.SpanOf(ref.Range()))
	}
	return newScope(s.evaluation, file, s.fileDir, s.dir).arguments(file.Body)
}

// value evaluates an argument, once.
func (s *scope) value(expr hclsyntax.Expression) cty.Value {
	v, known := s.argumentValues[expr]
	if !known {
		v = s.evaluate(expr)
		s.argumentValues[expr] = v
	}
	return v
}

// evaluate returns the value of a local or an argument. Only an included file is evaluated often enough to share those.
func (s *scope) evaluate(expr hclsyntax.Expression) cty.Value {
	if s.included {
		return s.evaluator.SharedValue(expr, &s.evaluation.loader.store.cache.values)
	}
	return s.evaluator.Value(expr)
}

// setting evaluates an argument of a block. The result is unset if the block lacks it.
func (s *scope) setting(b RawBlock, name string) Setting {
	if expr := b.Arguments[name]; expr != nil {
		return Setting{Value: s.value(expr), Pos: diag.SpanOf(expr.Range()), expr: expr, scope: s}
	}
	return unset
}

// arguments evaluates a block's arguments into an object.
func (s *scope) arguments(b RawBlock) cty.Value {
	values := make(map[string]cty.Value, len(b.Arguments))
	for _, name := range sortedKeys(b.Arguments) {
		values[name] = s.value(b.Arguments[name])
	}
	return cty.ObjectVal(values)
}
