package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/modules"
)

// traps makes the rule that reports one kind of trap in the user's own provider constraints.
func traps(kind constraint.TrapKind) func(*facts.Root) []hit {
	return func(r *facts.Root) []hit {
		var hits []hit
		for _, p := range r.Providers {
			hits = append(hits, trapped(r, kind, p.Address.String(), name(r, p), p.Demands)...)
		}
		return hits
	}
}

func prereleaseRange(r *facts.Root) []hit {
	hits := traps(constraint.PrereleaseRange)(r)
	for _, call := range r.Calls {
		hits = append(hits, trapped(r, constraint.PrereleaseRange, call.Source.String(), call.Name, call.Demands)...)
	}
	return hits
}

func trapped(r *facts.Root, kind constraint.TrapKind, subject, shown string, demands facts.Demands) []hit {
	var hits []hit
	for _, d := range demands {
		found := d.Constraint.Traps()
		i := slices.IndexFunc(found, func(t constraint.Trap) bool { return t.Kind == kind })
		if i < 0 || d.Module.Package != nil {
			continue
		}
		h := hit{subject: subject, at: site(r, d).Own, blamed: evidence(r, d), message: shown + ": " + found[i].Message}
		if found[i].Instead != "" {
			h.advice = fmt.Sprintf("unless that is meant, write %q: the lock file keeps the exact version", found[i].Instead)
		}
		hits = append(hits, h)
	}
	return hits
}

func noUpperBound(r *facts.Root) []hit {
	var hits []hit
	for _, p := range r.Providers {
		if span := p.Demands.Set().Range(); r.Whole() && len(p.Demands) > 0 && span.Ceiling() == nil {
			hits = append(hits, hit{
				subject: p.Address.String(), at: site(r, p.Demands[0]).Own, blamed: evidence(r, p.Demands[0]), advice: addCeiling(p),
				message: fmt.Sprintf("nothing stops init -upgrade from taking the next major version of %s", name(r, p)),
			})
		}
	}
	return hits
}

func providerUnconstrained(r *facts.Root) []hit {
	var hits []hit
	for _, p := range r.Providers {
		if r.Whole() && len(p.Demands) == 0 && len(p.Needs) > 0 && p.Needs[0].Origin != modules.InState {
			hits = append(hits, hit{
				subject: p.Address.String(), at: site(r, p.Needs[0]).Own, blamed: evidence(r, p.Needs[0]), advice: addCeiling(p),
				message: fmt.Sprintf("no module constrains the version of %s", name(r, p)),
			})
		}
	}
	return hits
}

func addCeiling(p *facts.Provider) string {
	if p.Entry == nil {
		return ""
	}
	return fmt.Sprintf("give it version = %q in the root's required_providers", constraint.SameMajor(p.Entry.Version))
}
