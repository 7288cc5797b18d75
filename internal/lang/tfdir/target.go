package tfdir

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// Target is a call's source and version once they are worked out, or the reason why they cannot be.
type Target struct {
	WrittenCall
	Allowed *constraint.Constraint // nil without a version
	Fault   *diag.Diagnostic
	Gap     *diag.Gap
}

// WrittenCall is a call as its module has it. All graphs that reach the module share it, so none may change it.
type WrittenCall struct {
	Name    string    // such as module.NAME or run.NAME
	Pos     diag.Span // of the source
	Source  source.Handle
	Version tffile.Constraint
}

// Evaluator returns the value of a source or a version, or else a target with the fault or the gap that stopped it.
// what names the expression for a message.
type Evaluator func(e *tffile.Expression, what string) (cty.Value, *Target)

// RefusedTarget returns the target of a call that the engine would refuse.
func RefusedTarget(kind diag.Kind, pos diag.Span, message, hint string) *Target {
	return &Target{Fault: &diag.Diagnostic{Kind: kind, Pos: pos, Message: message, Hint: hint}}
}

// resolveLiteralCalls fills in Targets, so that the calls which no variable can change are resolved once for all roots.
func (f *Folder) resolveLiteralCalls() {
	f.Targets = make(map[string]*Target, len(f.Calls.Items))
	for _, call := range f.Calls.Items {
		switch {
		case !f.Release.Has(feature.ComputedSources):
			f.Targets[call.Address] = Resolve(call, f.Release, oldReleaseEvaluator(f.Release))
		case isConstant(call.Source) && isConstant(call.Version):
			f.Targets[call.Address] = Resolve(call, f.Release, ConstantOnly)
		}
	}
}

// isConstant reports whether an argument is absent, or needs no variable and no function.
func isConstant(e *tffile.Expression) bool {
	if e == nil {
		return true
	}
	_, ok := e.Constant()
	return ok
}

// ConstantOnly is the [Evaluator] for places where no release allows variables.
func ConstantOnly(e *tffile.Expression, what string) (cty.Value, *Target) {
	expr := e.Parse()
	var ctx *hcl.EvalContext
	if e.JSON {
		ctx = new(hcl.EvalContext) // a JSON string is read as a template only if there is a context
	}
	value, diags := eval.Evaluate(expr, ctx)
	if !diags.HasErrors() {
		return value, nil
	}
	if name := shape.Dependency(expr); name != "" {
		message := fmt.Sprintf("%s must be a constant, and uses %s", what, name)
		return value, RefusedTarget(diag.NonConstant, e.Pos, message, "write the value itself, in quotes")
	}
	return value, RefusedTarget(diag.InvalidSource, e.Pos, what+" is invalid: "+syntax.Describe(diags[0]), "")
}

// oldReleaseEvaluator is [ConstantOnly] for a release that is too old to compute sources. Its hint names one that can.
func oldReleaseEvaluator(r feature.Release) Evaluator {
	return func(e *tffile.Expression, what string) (cty.Value, *Target) {
		value, stop := ConstantOnly(e, what)
		if stop != nil && stop.Fault.Kind == diag.NonConstant {
			stop.Fault.Hint += ", or use " + r.Needs(feature.ComputedSources)
			stop.Fault.TooNew = true
		}
		return value, stop
	}
}

// Resolve works out a call's source and version.
func Resolve(call tffile.Call, r feature.Release, evaluate Evaluator) *Target {
	target := resolveSource(call, r, evaluate)
	target.Name, target.Pos = call.Address, call.Pos
	if call.Source != nil {
		target.Pos = call.Source.Pos
	}
	return target
}

// resolveSource evaluates and parses a call's source, and then its version. It leaves the
// target's name and place unset.
func resolveSource(call tffile.Call, r feature.Release, evaluate Evaluator) *Target {
	if call.Source == nil {
		return RefusedTarget(diag.InvalidConfig, call.Pos, call.Address+" has no source", "")
	}
	what := "the source of " + call.Address
	value, stop := evaluate(call.Source, what)
	if stop != nil {
		return stop
	}
	written, ok := syntax.AsString(value)
	if !ok {
		return RefusedTarget(diag.InvalidSource, call.Source.Pos, what+" must be a string", "")
	}
	parsed, err := source.Parse(written, r.Engine)
	if err != nil {
		message := fmt.Sprintf("%s, %q, is invalid: %v", what, source.Redact(written), err)
		return RefusedTarget(diag.InvalidSource, call.Source.Pos, message, sourceHint(written))
	}
	found := source.Intern(parsed)
	if !isConstant(call.Source) || !isConstant(call.Version) {
		found = found.AsComputed()
	}
	if call.Version == nil {
		return &Target{WrittenCall: WrittenCall{Source: found}}
	}
	return resolveVersion(call, found, r, evaluate)
}

// sourceHint guesses what an invalid source was meant to be, or returns "".
func sourceHint(written string) string {
	switch {
	case written == "." || written == "..":
		return fmt.Sprintf("write %q", written+"/")
	case strings.TrimSpace(written) != written:
		return "remove the spaces around it"
	case strings.HasPrefix(written, "oci://"):
		return "with OpenTofu, write oci://HOST/REPOSITORY?tag=TAG, or ?digest=sha256:HEX"
	case written != "" && !strings.ContainsAny(written, ":@?"):
		return fmt.Sprintf("for a folder, write %q; a registry address is NAMESPACE/NAME/SYSTEM", "./"+written)
	}
	return ""
}

// resolveVersion evaluates and parses the version of a call whose source is ref.
func resolveVersion(call tffile.Call, ref source.Handle, r feature.Release, evaluate Evaluator) *Target {
	what, pos := "the version of "+call.Address, call.Version.Pos
	value, stop := evaluate(call.Version, what)
	if stop != nil {
		return stop
	}
	written, ok := syntax.AsString(value)
	switch {
	case value.IsNull() && (ref.Kind.HasVersions() || r.Has(feature.NullVersions)):
		return &Target{WrittenCall: WrittenCall{Source: ref, Version: tffile.Constraint{Pos: pos}}}
	case !ref.Kind.HasVersions():
		message := call.Address + " has a version, which only a registry source takes"
		return RefusedTarget(diag.InvalidSource, pos, message, versionHint(ref))
	case !ok:
		return RefusedTarget(diag.InvalidConstraint, pos, what+" must be a string", "")
	}
	version := tffile.Constraint{Text: written, Pos: pos}
	dialect := feature.ModuleDialect(r.Engine)
	allowed, err := constraint.Parse(dialect, written)
	if err != nil {
		return &Target{Fault: new(tffile.ConstraintFault(version, dialect, err))}
	}
	return &Target{WrittenCall: WrittenCall{Source: ref, Version: version}, Allowed: allowed}
}

// versionHint says what to do about a version beside a source that takes none.
func versionHint(ref source.Handle) string {
	if ref.Kind.HasTags() {
		return "delete the version, and name a tag or a commit in the source with ?ref="
	}
	return "delete the version"
}
