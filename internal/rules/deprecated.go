package rules

import (
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
)

// deprecated passes on what registries say of providers and of modules' releases. It quotes their words, so that a
// reader cannot take them for ours.
func deprecated(r *facts.Root) (hits []Hit) {
	for _, p := range r.Providers {
		if !p.LookedUp() || len(p.Published.Warnings) == 0 || len(p.Requirements) == 0 {
			continue
		}
		hits = append(hits, Hit{
			Subject: p.Address.String(),
			At:      site(r, p.Requirements[0]).Own,
			Cause:   "warning",
			Related: evidence(r, p.Requirements[0]),
			Message: facts.ProviderNotice(name(r, p), p.Published.Warnings),
			Advice:  "see whether the provider has moved or has a successor",
		})
	}
	for _, call := range r.Calls {
		words, isDeprecated := r.Deprecations[call.Call]
		if !isDeprecated {
			continue
		}
		h, version := callHit(r, call), call.Target.Package.Version
		module, _ := source.CutSubdir(source.TrimPublicHost(call.Source.Origin()))
		h.Subject, h.Cause, h.Related, h.Blamed = module, version, h.Blamed, nil
		h.Message = facts.ModuleNotice(module, version, words)
		h.Advice = "move to a release that is not deprecated; lockaudit outdated shows the newer ones"
		if call.Caller.Package != nil {
			h.Advice = "move the module that calls it; lockaudit outdated shows the newer releases"
		}
		hits = append(hits, h)
	}
	return hits
}
