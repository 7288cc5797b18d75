package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/modules"
)

// traps makes the rule that reports one kind of trap in the user's own provider constraints.
func traps(kind constraint.TrapKind) func(*facts.Root) []Hit {
	return func(r *facts.Root) []Hit {
		var hits []Hit
		for _, p := range r.Providers {
			hits = append(hits, trapHits(r, kind, p.Address.String(), name(r, p), p.Constraints)...)
		}
		return hits
	}
}

func prereleaseRange(r *facts.Root) []Hit {
	hits := traps(constraint.PrereleaseRange)(r)
	for _, call := range r.Calls {
		found := trapHits(r, constraint.PrereleaseRange, call.Source.String(), call.Name, call.Constraints)
		hits = append(hits, found...)
	}
	return hits
}

// trapHits returns a hit for each of the user's own constraints that has one kind of trap. shown is the
// subject's name in the message.
func trapHits(
	r *facts.Root, kind constraint.TrapKind, subject, shown string, constraints modules.VersionRequirements,
) []Hit {
	var hits []Hit
	for _, d := range constraints {
		found := d.Constraint.Traps()
		i := slices.IndexFunc(found, func(t constraint.Trap) bool { return t.Kind == kind })
		if i < 0 || d.Module.Package != nil {
			continue
		}
		h := Hit{Subject: subject, At: site(r, d).Own, Blamed: evidence(r, d), Message: shown + ": " + found[i].Message}
		if found[i].Instead != "" {
			const advice = "unless that is meant, write %q: the lock file keeps the exact version"
			h.Advice = fmt.Sprintf(advice, found[i].Instead)
		}
		hits = append(hits, h)
	}
	return hits
}

func noUpperBound(r *facts.Root) []Hit {
	var hits []Hit
	for _, p := range r.Providers {
		if span := p.Constraints.Intersection(); r.Whole() && len(p.Constraints) > 0 && span.Ceiling() == nil {
			hits = append(hits, Hit{
				Subject: p.Address.String(),
				At:      site(r, p.Constraints[0]).Own,
				Blamed:  evidence(r, p.Constraints[0]),
				Advice:  ceilingAdvice(p),
				Message: "nothing stops init -upgrade from taking the next major version of " + name(r, p),
			})
		}
	}
	return hits
}

func providerUnconstrained(r *facts.Root) []Hit {
	var hits []Hit
	for _, p := range r.Providers {
		if r.Whole() && len(p.Constraints) == 0 && len(p.Requirements) > 0 &&
			p.Requirements[0].Origin != tfdir.InState {
			hits = append(hits, Hit{
				Subject: p.Address.String(),
				At:      site(r, p.Requirements[0]).Own,
				Blamed:  evidence(r, p.Requirements[0]),
				Advice:  ceilingAdvice(p),
				Message: fmt.Sprintf("no module constrains the version of %s", name(r, p)),
			})
		}
	}
	return hits
}

// ceilingAdvice suggests a constraint that keeps a provider within its locked major version.
func ceilingAdvice(p *facts.Provider) string {
	if p.Entry == nil {
		return "give it a version of the form ~> MAJOR.MINOR in the root's required_providers"
	}
	return fmt.Sprintf("give it version = %q in the root's required_providers", constraint.WithinMajor(p.Entry.Version))
}
