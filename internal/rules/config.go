package rules

import (
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// faults makes the rule that reports one kind of fault in the graph.
func faults(kind diag.Kind) func(*facts.Root) []Hit {
	return func(r *facts.Root) []Hit {
		var hits []Hit
		for _, fault := range r.Graph.Faults {
			// The cause is the engine version, which has its own finding.
			if fault.Kind != kind || fault.TooNew && len(engineVersion(r)) > 0 {
				continue
			}
			if slices.ContainsFunc(r.Review.Mismatches, func(m facts.Mismatch) bool { return m.IsRefusedAs(fault) }) {
				continue // call-mismatch reports it, as it does for every other release
			}
			s := r.Site(fault.Module, fault.Pos)
			h := Hit{
				Subject: s.At.File, At: s.Own, Cause: fmt.Sprint(s.At.Line, s.At.Column, fault.Message),
				Blamed:  []report.Evidence{{Location: s.At, Via: s.Via}},
				Message: fault.Message, Key: fault.Key, Advice: fault.Hint,
			}
			if s.Downloaded() && !fault.TooNew {
				h.Advice = "call another version of the downloaded module"
			}
			if fault.OfServer { // one finding lists every line that leads there
				h.Subject, h.Cause, h.Related, h.Blamed = "", fault.Message, h.Blamed, nil
			}
			hits = append(hits, h)
		}
		return hits
	}
}

func providerNamespaceClash(r *facts.Root) []Hit {
	byType := map[string][]*facts.Provider{}
	for _, p := range r.Providers {
		byType[p.Address.Type] = append(byType[p.Address.Type], p)
	}
	var hits []Hit
	for _, p := range r.Providers {
		namesakes := byType[p.Address.Type]
		i := slices.IndexFunc(namesakes, func(other *facts.Provider) bool {
			return other.Address.Namespace != p.Address.Namespace && len(declared(other)) > 0
		})
		if i < 0 {
			continue
		}
		meant := namesakes[i]
		for _, d := range p.Requirements {
			if d.Origin != tfdir.Implied || isMeant(d.Module, p, meant) {
				continue
			}
			related := evidence(r, declared(meant)[0])
			related[0].Constraint, related[0].Note = "", "declares "+name(r, meant)
			hits = append(hits, Hit{
				Subject: p.Address.String(), At: site(r, d).Own, Blamed: evidence(r, d), Related: related,
				Message: fmt.Sprintf("with no source in this module, %s means %s, beside %s",
					p.Address.Type, name(r, p), name(r, meant)),
				Advice: clashAdvice(r, d, p, meant),
			})
		}
	}
	return hits
}

// isMeant reports whether a provider that a module implies is no oversight. The nearest module that uses its namesake
// decides, from that module up to the root: to use both takes a local name for each. A caller that declares the
// provider means it too.
func isMeant(m *modules.Module, implied, namesake *facts.Provider) bool {
	has := func(p *facts.Provider, origin tfdir.Origin) bool {
		return slices.ContainsFunc(m.Providers, func(d modules.Requirement) bool {
			return d.Provider == p.Address && d.Origin == origin
		})
	}
	switch {
	case has(implied, tfdir.Declared):
		return true
	case has(namesake, tfdir.Declared):
		return has(implied, tfdir.Implied)
	}
	return m.Via != nil && isMeant(m.Via.Caller, implied, namesake)
}

// clashAdvice says how to declare the provider that a line implies. The state may hold resources of the implied one,
// and init needs its lock entry for as long as it does.
func clashAdvice(r *facts.Root, d modules.VersionRequirement, implied, meant *facts.Provider) string {
	if site(r, d).Downloaded() {
		return fmt.Sprintf("call a version of the downloaded module that declares its source, or ask its owner for "+
			"one; until then, keep %s in the lock file", name(r, implied))
	}
	advice := fmt.Sprintf("if %s is meant, declare that, which changes nothing. "+
		"Otherwise add %s = { source = %q } to required_providers in %s",
		name(r, implied), implied.Address.Type, name(r, meant), path.Dir(site(r, d).At.File))
	if len(declared(implied)) > 0 || len(inDownloads(r, implied.Requirements)) > 0 {
		// state replace-provider would also take the resources of the modules that go on using it.
		return advice + fmt.Sprintf(", and check the plan, since its resources pass to %s", name(r, meant))
	}
	return advice + fmt.Sprintf(". Once no module implies it, move any resources with state replace-provider %s %s, "+
		"and only then drop its lock entry with lockaudit fix %s", implied.Address, meant.Address, RemoveUnused)
}

// declared returns the requirements on a provider that stand in a required_providers block.
func declared(p *facts.Provider) modules.VersionRequirements {
	return p.Requirements.Where(func(d modules.VersionRequirement) bool { return d.Origin == tfdir.Declared })
}
