package computed

import (
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
)

// CheckProviders evaluates the for_each of the module's provider blocks, as OpenTofu does during init.
// It passes over one that calls a function which lockaudit does not have, since that decides no dependency.
func (s *Scope) CheckProviders() (faults []diag.Diagnostic, gaps []diag.Gap) {
	if release := s.folder.Release; !release.Has(feature.ProviderForEach) || !release.In(feature.Listed) {
		return nil, nil
	}
	for _, p := range s.folder.Providers.Items {
		if p.ForEach == nil || !p.Aliased {
			continue
		}
		what, o := "the for_each of "+p.Address, s.evaluate(p.ForEach)
		fault := diag.Diagnostic{Pos: p.ForEach.Pos}
		switch typ := o.value.Type(); {
		case o.gap.NoValue:
			gap := o.gap
			gap.Kind, gap.Pos, gap.Reason = diag.NotEvaluated, p.ForEach.Pos, what+" depends on "+gap.Reason
			gaps = append(gaps, gap)
		case o.dynamic != "":
			fault.Kind, fault.Message = diag.NonConstant, what+" must be known during init, and uses "+o.dynamic
			fault.Hint = "build it from locals and variables that have constant values"
		case o.hasGap():
		case o.invalid != "":
			fault.Message = what + " is invalid: " + o.invalid
		case o.value.IsKnown() && (o.value.IsNull() || !typ.IsMapType() && !typ.IsObjectType() && !typ.IsSetType()):
			fault.Message, fault.Hint = what+" must be a map or a set", "pass a list through toset()"
		}
		if fault.Message != "" {
			faults = append(faults, fault)
		}
	}
	return faults, gaps
}
