// Package computed works out module sources and versions that are built from variables and locals.
//
// It evaluates only what a source asks for, and says why where a value cannot be known.
package computed

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Root is what the expressions of one root can see from outside its modules.
type Root struct {
	Dir       string
	Values    []*tffile.File          // the variable files, the weakest first
	Input     func(name string) Input // what the environment gives a variable
	Workspace func() string

	// Private reports whether the text of a file may not be shown. If it is nil, nothing is private, not even the
	// environment.
	Private func(file string) bool
	// ReadsPrivate is set once a reference has had a private value.
	ReadsPrivate bool
}

// Input is the value of TF_VAR_name.
type Input struct {
	Text        string
	Given       bool
	FromProcess bool // otherwise a Terragrunt unit's inputs give it
	// If the variable may get a value that cannot be seen, Doubt says what that depends on, and Hint how to settle it.
	Unknown, Hint string
}

// Scope is one module as one chain of callers sees it.
type Scope struct {
	root   *Root
	dir    string
	folder *tfdir.Folder
	caller *Scope // nil for the root, and for a module that a test runs
	call   *tffile.Call

	evaluated map[string]*evaluation // by address; nil while the value is being worked out
	variablesRead  []string            // the variables among those: two scopes that agree on them make the same calls
}

// Scope returns the scope of the module in dir. caller is where the arguments of its call are evaluated, or nil.
func (r *Root) Scope(dir string, folder *tfdir.Folder, caller *Scope, call *tffile.Call) *Scope {
	return &Scope{root: r, dir: dir, folder: folder, caller: caller, call: call}
}

// evaluation is a value, with what kept it or a part of it from being known.
type evaluation struct {
	value   cty.Value
	private bool // the value is made from private text
	obstacles
}

type obstacles struct {
	dynamic string // a reference that the engine does not know during init
	secret  string // a sensitive or ephemeral variable, which a source must not use
	doubt   doubt  // something that the engine may know, and that is not at hand here
	invalid string
}

type doubt struct {
	reason, hint string
	noValue      bool
}

func (o *evaluation) inherit(part evaluation) {
	o.private = o.private || part.private
	o.dynamic, o.secret = cmp.Or(o.dynamic, part.dynamic), cmp.Or(o.secret, part.secret)
	o.doubt, o.invalid = cmp.Or(o.doubt, part.doubt), cmp.Or(o.invalid, part.invalid)
}

func (o evaluation) equal(other evaluation) bool {
	return o.obstacles == other.obstacles && o.private == other.private && o.value.RawEquals(other.value)
}

func unknown(why obstacles) evaluation { return evaluation{value: cty.DynamicVal, obstacles: why} }
func dynamic(name string) evaluation   { return unknown(obstacles{dynamic: name}) }
func invalid(why string) evaluation    { return unknown(obstacles{invalid: why}) }
func doubtful(what, hint string) evaluation {
	return unknown(obstacles{doubt: doubt{reason: what, hint: hint}})
}

// maxText bounds a string, since a few locals that each double the one before would fill any memory.
const maxText = 1 << 20

// Resolve works out a call's source and version, as the releases do that compute them.
func (s *Scope) Resolve(call tffile.Call) *tfdir.Target {
	var privateSource, privateVersion bool
	target := tfdir.Resolve(call, s.folder.Release, func(e *tffile.Expression, what string) (cty.Value, *tfdir.Target) {
		o := s.evaluate(e)
		value, stop := s.usableValue(o, e, what)
		if stop == nil && o.private {
			privateSource, privateVersion = privateSource || e == call.Source, e == call.Version
		}
		return value, stop
	})
	return conceal(target, call, privateSource, privateVersion)
}

// usableValue returns the value of a source or a version, or else a target that says why it cannot be used.
func (s *Scope) usableValue(o evaluation, e *tffile.Expression, what string) (cty.Value, *tfdir.Target) {
	known := o.value.IsWhollyKnown() && o.invalid == ""
	// OpenTofu needs the value of every reference, even in a branch that is not taken.
	matters := !known || s.folder.Release.IsTofu()
	switch {
	case matters && o.doubt.reason != "":
		return o.value, &tfdir.Target{Gap: &diag.Gap{
			Kind: diag.NotEvaluated, Pos: e.Pos, Reason: what + " depends on " + o.doubt.reason, Hint: o.doubt.hint,
			NoValue: o.doubt.noValue,
		}}
	case !known && o.secret != "":
		return o.value, tfdir.RefusedTarget(diag.NonConstant, e.Pos,
			fmt.Sprintf("%s uses %s, which is sensitive or ephemeral", what, o.secret), "build it from other values")
	case matters && o.dynamic != "":
		hint := "build it from locals and variables that have constant values"
		if strings.HasPrefix(o.dynamic, "var.") && s.folder.Release.Has(feature.ConstVariables) {
			hint = "add const = true to the variable, or write the value itself"
		}
		return o.value, tfdir.RefusedTarget(diag.NonConstant, e.Pos,
			fmt.Sprintf("%s must be known during init, and uses %s", what, o.dynamic), hint)
	case !known:
		return o.value, tfdir.RefusedTarget(diag.InvalidSource, e.Pos,
			what+" is invalid: "+cmp.Or(o.invalid, "it has no value"), "")
	}
	return o.value, nil
}

func (s *Scope) evaluate(e *tffile.Expression) evaluation {
	result := evaluation{private: s.root.isPrivate(e)}
	var public []cty.Value
	expr := e.Parse()
	objects := map[string]map[string]cty.Value{}
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}}
	for _, ref := range expr.Variables() {
		part := s.reference(shape.RefName(ref))
		result.inherit(part)
		if !part.private {
			public = append(public, part.value)
		}
		root := ref.RootName()
		ctx.Variables[root] = cty.DynamicVal
		if attr, ok := tffile.SecondStep(ref); ok {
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
		result.inherit(doubtful(name+"(), which lockaudit does not evaluate", "write the source without that function"))
	})
	var diags hcl.Diagnostics
	result.value, diags = eval.Evaluate(expr, ctx)
	if eval.Exceeded(diags) {
		return doubtful("values beyond the limit of 64 MiB", "build the source from smaller ones")
	} else if diags.HasErrors() {
		result.value = cty.DynamicVal
		result.inherit(result.failed("it cannot be evaluated", syntax.Describe(diags[0])))
	}
	if text, _ := syntax.AsString(result.value); len(text) > maxText {
		return doubtful("a string beyond the limit of 1 MiB", "build the source from shorter values")
	}
	result.private = result.private && !isSafeToShow(result.value) &&
		(s.root.isPrivate(e) || !isPublicChoice(result.value, e, public))
	return result
}

func (s *Scope) reference(address string) evaluation {
	if o, asked := s.evaluated[address]; asked {
		if o == nil {
			return invalid(address + " refers to itself")
		}
		return *o
	}
	if s.evaluated == nil {
		s.evaluated = map[string]*evaluation{}
	}
	s.evaluated[address] = nil
	o := s.lookUp(address)
	s.evaluated[address] = &o
	s.root.ReadsPrivate = s.root.ReadsPrivate || o.private
	return o
}

func (s *Scope) lookUp(address string) evaluation {
	known := func(text string) evaluation { return evaluation{value: cty.StringVal(text)} }
	switch {
	case strings.HasPrefix(address, "var."):
		s.variablesRead = append(s.variablesRead, address)
		return s.variable(address)
	case strings.HasPrefix(address, "local."):
		if local, ok := s.folder.Locals.Get(address); ok {
			return s.evaluate(local.Value)
		}
		return s.undeclared(address)
	case address == "path.module":
		return known(workspace.Rel(s.root.Dir, s.dir))
	case address == "path.root":
		return known(".")
	case address == "path.cwd":
		return known("/" + s.root.Dir)
	case s.folder.Release.IsTofu() && (address == "terraform.workspace" || address == "tofu.workspace"):
		name := s.root.Workspace()
		return evaluation{value: cty.StringVal(name), private: s.root.Private != nil && name != "default"}
	}
	return dynamic(address)
}

func (s *Scope) undeclared(address string) evaluation {
	if s.folder.LacksBlocks {
		return doubtful(address+", which is in a file that was not seen", "pass --online, or write the value itself")
	}
	return invalid(address + " is not declared")
}

// SameInputs reports whether this scope gives the same value to every variable that other has read.
func (s *Scope) SameInputs(other *Scope) bool {
	// If other is one of the callers, evaluating here makes it read more variables, and those must agree too.
	for i := 0; i < len(other.variablesRead); i++ { //nolint:intrange // the list grows
		address := other.variablesRead[i]
		if theirs := other.evaluated[address]; theirs == nil || !s.reference(address).equal(*theirs) {
			return false
		}
	}
	return true
}
