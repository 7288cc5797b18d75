package modules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// scope works out computed sources in one module, for one chain of callers.
// It evaluates only what a source asks for.
type scope struct {
	walk   *walk
	dir    string
	folder *folder
	caller *scope // nil for the root, and for a module that a test runs
	call   *callBlock

	known map[string]*outcome // by address; nil while it is being worked out
	read  []string            // the variables among them: two scopes that agree on these make the same calls
}

// outcome is a value, with what kept it or a part of it from being known.
type outcome struct {
	value cty.Value
	obstacles
}

type obstacles struct {
	dynamic string // a reference that the engine does not know during init
	secret  string // a variable that may not be a part of the result
	doubt   doubt  // something that the engine may know, and that is not at hand here
	invalid string
}

type doubt struct {
	reason, hint string
}

func (o *outcome) absorb(part outcome) {
	o.dynamic, o.secret = cmp.Or(o.dynamic, part.dynamic), cmp.Or(o.secret, part.secret)
	o.doubt, o.invalid = cmp.Or(o.doubt, part.doubt), cmp.Or(o.invalid, part.invalid)
}

func (o outcome) same(other outcome) bool {
	return o.obstacles == other.obstacles && o.value.RawEquals(other.value)
}

func unknown(why obstacles) outcome      { return outcome{cty.DynamicVal, why} }
func dynamic(name string) outcome        { return unknown(obstacles{dynamic: name}) }
func invalid(why string) outcome         { return unknown(obstacles{invalid: why}) }
func doubtful(what, hint string) outcome { return unknown(obstacles{doubt: doubt{what, hint}}) }

// maxText stops locals that each double the one before.
const maxText = 1 << 20

// noVariables makes JSON strings templates, as a nil context does not.
var noVariables = &hcl.EvalContext{}

// evaluate is the [evaluator] of releases that compute sources.
func (s *scope) evaluate(e *expression, what string) (cty.Value, *target) {
	o := s.value(e)
	known := o.value.IsWhollyKnown() && o.invalid == ""
	// OpenTofu wants every reference, even in a branch that is not taken.
	matters := !known || s.folder.release.isTofu()
	switch {
	case matters && o.doubt.reason != "":
		return o.value, &target{gap: &Gap{Kind: NotEvaluated, Pos: e.pos, Reason: what + " depends on " + o.doubt.reason, Hint: o.doubt.hint}}
	case !known && o.secret != "":
		return o.value, refuse(NonConstant, e.pos, fmt.Sprintf("%s uses %s, which is sensitive or ephemeral", what, o.secret), "build it from other values")
	case matters && o.dynamic != "":
		hint := "build it from locals and variables that have constant values"
		if strings.HasPrefix(o.dynamic, "var.") && s.folder.release.has(constVariables) {
			hint = "add const = true to the variable, or write the value itself"
		}
		return o.value, refuse(NonConstant, e.pos, fmt.Sprintf("%s must be known during init, and uses %s", what, o.dynamic), hint)
	case !known:
		return o.value, refuse(InvalidSource, e.pos, what+" is invalid: "+cmp.Or(o.invalid, "it has no value"), "")
	}
	return o.value, nil
}

func (s *scope) value(e *expression) outcome {
	var result outcome
	expr := e.parse()
	objects := map[string]map[string]cty.Value{}
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}}
	for _, ref := range expr.Variables() {
		part := s.reference(refName(ref))
		result.absorb(part)
		root := ref.RootName()
		ctx.Variables[root] = cty.DynamicVal
		if attr, ok := secondStep(ref); ok {
			if objects[root] == nil {
				objects[root] = map[string]cty.Value{}
			}
			objects[root][attr] = part.value
		}
	}
	for root, attrs := range objects {
		ctx.Variables[root] = cty.ObjectVal(attrs)
	}
	ctx.Functions = functionsFor(e, func(name string) {
		result.absorb(doubtful(name+"(), which lockaudit does not evaluate", "write the source without that function"))
	})
	var diags hcl.Diagnostics
	if result.value, diags = eval.Evaluate(expr, ctx); eval.Exceeded(diags) {
		return doubtful("values beyond the limit of 64 MiB", "build the source from smaller ones")
	} else if diags.HasErrors() {
		result.value = cty.DynamicVal
		result.absorb(invalid(syntax.Describe(diags[0])))
	}
	if text, _ := syntax.AsString(result.value); len(text) > maxText {
		return doubtful("a string beyond the limit of 1 MiB", "build the source from shorter values")
	}
	return result
}

func (s *scope) reference(address string) outcome {
	if o, asked := s.known[address]; asked {
		if o == nil {
			return invalid(address + " refers to itself")
		}
		return *o
	}
	if s.known == nil {
		s.known = map[string]*outcome{}
	}
	s.known[address] = nil
	o := s.lookUp(address)
	s.known[address] = &o
	return o
}

func (s *scope) lookUp(address string) outcome {
	known := func(text string) outcome { return outcome{value: cty.StringVal(text)} }
	switch {
	case strings.HasPrefix(address, "var."):
		s.read = append(s.read, address)
		return s.variable(address)
	case strings.HasPrefix(address, "local."):
		if local, ok := s.folder.locals.get(address); ok {
			return s.value(local.value)
		}
		return s.undeclared(address)
	case address == "path.module":
		return known(workspace.Rel(s.walk.root, s.dir))
	case address == "path.root":
		return known(".")
	case address == "path.cwd":
		return known("/" + s.walk.root)
	case s.folder.release.isTofu() && (address == "terraform.workspace" || address == "tofu.workspace"):
		return known(s.walk.workspace())
	}
	return dynamic(address)
}

func (s *scope) undeclared(address string) outcome {
	if s.folder.lacksBlocks {
		return doubtful(address+", which is in a file that was not seen", "pass --online, or write the value itself")
	}
	return invalid(address + " is not declared")
}

// agrees reports whether this scope gives the same value to every variable that other has read.
func (s *scope) agrees(other *scope) bool {
	// Where other is among the callers, asking makes it read more, and that must agree too.
	for i := 0; i < len(other.read); i++ { //nolint:intrange // the list grows
		address := other.read[i]
		if theirs := other.known[address]; theirs == nil || !s.reference(address).same(*theirs) {
			return false
		}
	}
	return true
}
