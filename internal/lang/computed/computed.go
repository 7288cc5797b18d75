// Package computed works out module sources and versions that are built from variables and locals.
//
// It evaluates only what a source asks for, and says why where a value cannot be known.
package computed

import (
	"cmp"
	"fmt"
	"slices"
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
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Root is what the expressions of one root can see from outside its modules.
type Root struct {
	Dir       string
	Values    []*tffile.File          // the variable files, the weakest first
	Input     func(name string) Input // what the environment gives a variable
	Workspace func() string

	// Private reports whether the text of a file may not be shown. If it is nil, not even the environment is private.
	Private func(file string) bool
	// ReadsPrivate is set once a reference has had a private value.
	ReadsPrivate bool

	scope *Scope                                                // of the root module
	given once.Map[*tffile.File, map[string]*tffile.Expression] // what each of Values sets, by address
}

// valueIn returns the value that a variables file gives a variable, or nil.
func (r *Root) valueIn(file *tffile.File, address string) *tffile.Expression {
	return r.given.Get(file, func() map[string]*tffile.Expression {
		values := map[string]*tffile.Expression{}
		for _, v := range slices.Backward(file.Values) {
			values[v.Address] = v.Value
		}
		return values
	})[address]
}

// Input is the value of TF_VAR_name.
type Input struct {
	Text        string
	Given       bool
	FromProcess bool // otherwise a Terragrunt unit's inputs give it

	Unknown string // what the value depends on, if the variable may get one that cannot be seen
	Hint    string // how to give the variable a value that can be seen

	NeedsSetting bool // Hint names a key of the config file
}

// Scope is one module as one chain of callers sees it.
type Scope struct {
	root   *Root
	dir    string
	folder *tfdir.Folder
	caller *Scope // nil for the root, and for a module that a test runs
	call   *tffile.Call

	evaluated     map[string]*evaluation // by address; nil while the value is being worked out
	variablesRead []string               // the variables among those: two scopes that agree on them make the same calls
}

// Scope returns the scope of the module in dir. caller is where the arguments of its call are evaluated, or nil.
func (r *Root) Scope(dir string, folder *tfdir.Folder, caller *Scope, call *tffile.Call) *Scope {
	s := &Scope{root: r, dir: dir, folder: folder, caller: caller, call: call}
	if call == nil {
		r.scope = s
	}
	return s
}

// isRun reports whether this is the module that a test runs.
func (s *Scope) isRun() bool { return s.caller == nil && s.call != nil }

// maxText bounds a string, since a few locals that each double the one before would fill any memory.
const maxText = 1 << 20

// Resolve works out a call's source and version, as the releases do that compute them.
func (s *Scope) Resolve(call tffile.Call) *tfdir.Target {
	var privateSource, privateVersion bool
	evaluate := func(e *tffile.Expression, what string) (cty.Value, *tfdir.Target) {
		o := s.evaluate(e)
		value, stop := s.usableValue(o, e, what)
		if stop == nil && o.private {
			privateSource = privateSource || e == call.Source
			privateVersion = e == call.Version
		}
		return value, stop
	}
	target := tfdir.Resolve(call, s.folder.Release, evaluate)
	return conceal(target, call, privateSource, privateVersion)
}

// usableValue returns the value of a source or a version, or else a target that says why it cannot be used.
func (s *Scope) usableValue(o evaluation, e *tffile.Expression, what string) (cty.Value, *tfdir.Target) {
	known := o.value.IsWhollyKnown() && o.invalid == ""
	needsAllReferences := !known || s.folder.Release.Has(feature.EagerReferences)
	switch {
	case needsAllReferences && o.hasGap():
		gap := o.gap
		gap.Kind, gap.Pos = diag.NotEvaluated, e.Pos
		gap.Reason = what + " depends on " + gap.Reason
		return o.value, &tfdir.Target{Gap: &gap}
	case !known && o.secret != "":
		message := fmt.Sprintf("%s uses %s, which is sensitive or ephemeral", what, o.secret)
		return o.value, tfdir.RefusedTarget(diag.NonConstant, e.Pos, message, "build it from other values")
	case needsAllReferences && o.dynamic != "":
		message := fmt.Sprintf("%s must be known during init, and uses %s", what, o.dynamic)
		hint := "build it from locals and variables that have constant values"
		if strings.HasPrefix(o.dynamic, "var.") {
			hint = "add const = true to the variable, or write the value itself"
		}
		return o.value, tfdir.RefusedTarget(diag.NonConstant, e.Pos, message, hint)
	case !known:
		message := what + " is invalid: " + cmp.Or(o.invalid, "it has no value")
		return o.value, tfdir.RefusedTarget(diag.InvalidSource, e.Pos, message, "")
	}
	return o.value, nil
}

// evaluate works out an expression of this module, and evaluates only the variables and locals that it refers to.
func (s *Scope) evaluate(e *tffile.Expression) evaluation {
	expr := e.Parse()
	result := evaluation{private: s.root.isPrivate(e)}
	if refused, found := s.refusedCall(expr); found {
		refused.private = result.private
		return refused
	}
	ctx := &hcl.EvalContext{Functions: s.functionsFor(e, &result)}
	var public []cty.Value
	ctx.Variables, public = s.operands(expr, &result)
	var diags hcl.Diagnostics
	result.value, diags = eval.Evaluate(expr, ctx)
	if eval.Exceeded(diags) {
		return unavailable("values beyond the limit of 64 MiB", "build the source from smaller ones")
	}
	if diags.HasErrors() {
		result.value = cty.DynamicVal
	}
	// Terraform takes a provider's function that it cannot call yet for an unknown value.
	if i := slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool { return !lacksProvider(d) }); i >= 0 {
		result.inherit(result.failed("it cannot be evaluated", syntax.Describe(diags[i])))
	}
	if text, _ := syntax.AsString(result.value); len(text) > maxText {
		return unavailable("a string beyond the limit of 1 MiB", "build the source from shorter values")
	}
	if result.private && !isSafeToShow(result.value) {
		result.private = s.root.isPrivate(e) || !isPublicChoice(result.value, e, public)
	} else {
		result.private = false
	}
	return result
}

// operands evaluates what an expression refers to, and passes to result why any of that is unknown.
// It also returns the values that are not private.
func (s *Scope) operands(expr hcl.Expression, result *evaluation) (variables map[string]cty.Value, public []cty.Value) {
	variables = map[string]cty.Value{}
	objects := map[string]map[string]cty.Value{}
	for _, ref := range expr.Variables() {
		if eval.IsTypeKeyword(ref) {
			continue // it is for convert()
		}
		part := s.reference(shape.RefName(ref))
		result.inherit(part)
		if !part.private {
			public = append(public, part.value)
		}
		root := ref.RootName()
		variables[root] = cty.DynamicVal
		if attr, ok := tffile.SecondName(ref); ok {
			if objects[root] == nil {
				objects[root] = map[string]cty.Value{}
			}
			objects[root][attr] = part.value
		}
	}
	for root, attrs := range objects {
		variables[root] = cty.ObjectVal(attrs)
	}
	return variables, public
}

// reference returns the value of an address such as var.region. It works each out once, and detects a cycle.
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

// lookUp works out the value of an address. Any that init does not know, such as a resource's, is dynamic.
func (s *Scope) lookUp(address string) evaluation {
	known := func(text string) evaluation { return evaluation{value: cty.StringVal(text)} }
	isWorkspace := address == "terraform.workspace" || address == "tofu.workspace"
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
	case isWorkspace && s.folder.Release.Has(feature.WorkspaceInSources):
		name := s.root.Workspace()
		return evaluation{value: cty.StringVal(name), private: s.root.Private != nil && name != "default"}
	}
	return dynamic(address)
}

// undeclared returns the evaluation of a variable or a local with no block: invalid, unless a file was not seen.
func (s *Scope) undeclared(address string) evaluation {
	if s.folder.LacksBlocks {
		return unavailable(address+", which is in a file that was not seen", "pass --online, or write the value itself")
	}
	return invalid(address + " is not declared")
}

// SameInputs reports whether this scope gives the same value to every variable that other has read.
// The module then makes the same calls in both.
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
