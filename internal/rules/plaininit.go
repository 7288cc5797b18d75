package rules

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/report"
)

// This file has what a plain init refuses in a provider that has no lock entry, and so that a read-only one never
// gets as far as installing.

// selectedByInit returns the providers with no entry whose release was looked up, each with the entry that a plain init
// would write. The entry has no hashes, and its position is that of the line which decides the version.
func selectedByInit(r *facts.Root) (providers []*facts.Provider) {
	for _, p := range r.Providers {
		if p.LookedUp() && p.Published.Selected != nil {
			selected := *p
			selected.Entry, selected.Release = p.Published.Selected.Entry, p.Published.Selected.Release
			providers = append(providers, &selected)
		}
	}
	return providers
}

// staleAfterRewrite finds the entries that OpenTofu moves to its own registry, and whose version it then refuses.
func staleAfterRewrite(r *facts.Root) (hits []Hit) {
	for _, p := range r.Providers {
		rewritten := *p
		rewritten.Entry = r.RewrittenEntry(p)
		if r.Stale(&rewritten) {
			hits = append(hits, staleHit(r, &rewritten))
		}
	}
	return hits
}

// selectionUnavailable finds the releases that a plain init would select and could not install, apart from those that
// only lack a platform.
func selectionUnavailable(r *facts.Root) (hits []Hit) {
	for _, p := range selectedByInit(r) {
		h := Hit{Subject: p.Address.String(), At: r.Place(p), Cause: p.Entry.Version.String()}
		h.Related = []report.Evidence{{Location: h.At}}
		takes := "a plain init takes " + nameAndVersion(r, p)
		_, fits := p.Newest() // if none does, that has a finding of its own
		if why := p.Published.Uninstallable; why != nil {
			h.Message = takes + ": " + why.Message
			h = withReplacement(r, p, h)
		} else if fits && !slices.Contains(p.Published.Versions, p.Entry.Version) {
			h.Message = takes + " from the other registry's entry, and " + p.Published.Where + " does not have it"
			h.Mendable = true
		} else {
			continue
		}
		hits = append(hits, h)
	}
	return hits
}
