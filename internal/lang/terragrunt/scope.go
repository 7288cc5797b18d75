package terragrunt

import (
	"fmt"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// evaluation is the state of the work on one unit.
type evaluation struct {
	*Reader
	place *placement
	top   string

	budget eval.Budget
	depth  int
	excess *Doubt // where a limit was first met

	usage
	imports map[string]*imported // nil while one is being worked out
}

func (r *Reader) evaluation(place *placement, top string) *evaluation {
	return &evaluation{Reader: r, place: place, top: top, budget: eval.Full, usage: usage{reads: map[string]bool{}}, imports: map[string]*imported{}}
}

// scope is one file as one unit sees it: a parent's functions answer for the unit that includes it.
type scope struct {
	*evaluation
	config *config
	folder string // that the file is in, before any link is followed
	dir    string // what get_terragrunt_dir gives

	included bool
	includes []*include
	locals   map[string]*cty.Value // nil while one is being worked out
}

func (e *evaluation) scope(c *config, name, dir string) *scope {
	return &scope{evaluation: e, config: c, folder: path.Dir(name), dir: dir, locals: map[string]*cty.Value{}}
}

func (s *scope) reference(e *hclsyntax.ScopeTraversalExpr, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	root, rest := e.Traversal.RootName(), e.Traversal[1:]
	for ; ctx != nil; ctx = ctx.Parent() {
		if v, ok := ctx.Variables[root]; ok {
			return traverse(v, rest)
		}
	}
	switch name := firstStep(rest); {
	case root == "local" && name != "":
		return s.traverseLocal(e, name, rest[1:])
	case root == "local":
		return traverse(s.allLocals(), rest)
	case root == "include":
		return s.exposed(e, rest)
	case root == "values":
		return traverse(s.values(e), rest)
	case root == "dependency" || root == "feature": // a feature's default gives way to a flag
		return unknown(doubtAt(e, spell(e.Traversal))), nil
	}
	return failure(e, "there is no variable named %s", root)
}

// traverse keeps the reason where it runs into something unknown.
func traverse(v cty.Value, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
	for _, step := range steps {
		if !v.IsKnown() {
			return unknown(doubtIn(v)), nil
		}
		var diags hcl.Diagnostics
		if v, diags = step.TraversalStep(bare(v)); diags.HasErrors() {
			return v, diags
		}
	}
	return v, nil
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

func (s *scope) traverseLocal(e hcl.Expression, name string, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
	if s.config.locals[name] == nil {
		return failure(e, "local.%s is not declared", name)
	}
	return traverse(s.local(name), steps)
}

func (s *scope) local(name string) cty.Value {
	expr := s.config.locals[name]
	switch v, asked := s.locals[name]; {
	case v != nil:
		return *v
	case asked:
		return unknown(doubtAt(expr, fmt.Sprintf("local.%s, which refers to itself", name)))
	}
	s.locals[name] = nil
	s.locals[name] = new(s.value(expr))
	return *s.locals[name]
}

func (s *scope) allLocals() cty.Value {
	locals := make(map[string]cty.Value, len(s.config.locals))
	for _, name := range sortedKeys(s.config.locals) { // which of them meets a limit must not be left to chance
		locals[name] = s.local(name)
	}
	return cty.ObjectVal(locals)
}

// arguments evaluates a block's arguments into an object.
func (s *scope) arguments(b block) cty.Value {
	values := make(map[string]cty.Value, len(b.arguments))
	for _, name := range sortedKeys(b.arguments) {
		values[name] = s.value(b.arguments[name])
	}
	return cty.ObjectVal(values)
}

// values returns what a stack has put beside this file. A parent does not see those of the unit.
func (s *scope) values(e hcl.Expression) cty.Value {
	if s.folder == s.place.dir && s.place.values != cty.NilVal {
		s.personal = true
		return s.place.values
	}
	name := path.Join(s.folder, valuesName)
	c, err := s.open(name)
	if err != nil || c == s.config {
		return unknown(doubtAt(e, "values, which only a stack gives"))
	}
	return s.scope(c, name, s.dir).arguments(c.block)
}
