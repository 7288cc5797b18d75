package modules

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// target is a call's source and version once they are worked out, or the reason why they cannot be.
type target struct {
	source  Source
	version Constraint
	allowed *constraint.Constraint // nil without a version
	fault   *Fault
	gap     *Gap
}

// evaluator gives the value of a source or a version, or else a target that says what stopped it.
type evaluator func(e *expression, what string) (cty.Value, *target)

func refuse(kind FaultKind, pos token.Position, message, hint string) *target {
	return &target{fault: &Fault{Kind: kind, Pos: pos, Message: message, Hint: hint}}
}

// resolveLiteralCalls settles, once for all roots, the calls that no variable can change.
func (f *folder) resolveLiteralCalls() {
	f.targets = make(map[string]*target, len(f.calls.items))
	for _, call := range f.calls.items {
		switch {
		case !f.release.has(computedSources):
			f.targets[call.address] = resolve(call, f.release, f.release.uncomputed)
		case isConstant(call.source) && isConstant(call.version):
			f.targets[call.address] = resolve(call, f.release, constantOnly)
		}
	}
}

func isConstant(e *expression) bool {
	if e == nil {
		return true
	}
	_, ok := e.constant()
	return ok
}

// constantOnly is the evaluator for places that no release computes.
func constantOnly(e *expression, what string) (cty.Value, *target) {
	expr := e.parse()
	ctx := noVariables
	if !e.isJSON {
		ctx = nil
	}
	value, diags := eval.Evaluate(expr, ctx)
	if !diags.HasErrors() {
		return value, nil
	}
	if name := dependency(expr); name != "" {
		return value, refuse(NonConstant, e.pos, fmt.Sprintf("%s must be a constant, and uses %s", what, name), "write the value itself, in quotes")
	}
	return value, refuse(InvalidSource, e.pos, what+" is invalid: "+syntax.Describe(diags[0]), "")
}

// uncomputed is the evaluator of a release from before computed sources.
func (r release) uncomputed(e *expression, what string) (cty.Value, *target) {
	value, stop := constantOnly(e, what)
	if stop != nil && stop.fault.Kind == NonConstant {
		stop.fault.Hint += ", or use " + r.needs(computedSources)
		stop.fault.TooNew = true
	}
	return value, stop
}

func resolve(call callBlock, r release, evaluate evaluator) *target {
	if call.source == nil {
		return refuse(InvalidConfig, call.pos, call.address+" has no source", "")
	}
	what := "the source of " + call.address
	value, stop := evaluate(call.source, what)
	if stop != nil {
		return stop
	}
	written, ok := syntax.AsString(value)
	if !ok {
		return refuse(InvalidSource, call.source.pos, what+" must be a string", "")
	}
	parsed, err := source.Parse(written, r.engine)
	if err != nil {
		return refuse(InvalidSource, call.source.pos, fmt.Sprintf("%s, %q, is invalid: %v", what, source.Redact(written), err), sourceHint(written))
	}
	found := sourceOf(parsed)
	found.computed = !isConstant(call.source) || !isConstant(call.version)
	if call.version == nil {
		return &target{source: found}
	}
	return resolveVersion(call, found, r, evaluate)
}

func sourceHint(written string) string {
	switch {
	case written == "." || written == "..":
		return fmt.Sprintf("write %q", written+"/")
	case strings.TrimSpace(written) != written:
		return "remove the spaces around it"
	case written != "" && !strings.ContainsAny(written, ":@?"):
		return fmt.Sprintf("for a folder, write %q; a registry address is NAMESPACE/NAME/SYSTEM", "./"+written)
	}
	return ""
}

func resolveVersion(call callBlock, source Source, r release, evaluate evaluator) *target {
	what, pos := "the version of "+call.address, call.version.pos
	value, stop := evaluate(call.version, what)
	if stop != nil {
		return stop
	}
	written, ok := syntax.AsString(value)
	switch {
	case value.IsNull() && (source.Kind == Registry || r.has(nullVersions)):
		return &target{source: source}
	case source.Kind != Registry:
		return refuse(InvalidSource, pos, fmt.Sprintf("%s has a version, which only a registry source takes", call.address), versionHint(source))
	case !ok:
		return refuse(InvalidConstraint, pos, what+" must be a string", "")
	}
	version := Constraint{written, pos}
	allowed, err := constraint.Parse(r.moduleDialect(), written)
	if err != nil {
		return &target{fault: new(constraintFault(version, r.moduleDialect(), err))}
	}
	return &target{source: source, version: version, allowed: allowed}
}

func versionHint(source Source) string {
	if source.Kind == Git {
		return "delete the version, and name a tag or a commit in the source with ?ref="
	}
	return "delete the version"
}
