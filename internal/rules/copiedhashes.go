package rules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// copiedEntry is a lock entry with hashes that another release had at the base of the change. A search and replace, a
// copied file or a bad merge leaves such an entry, and seeing that needs no network.
type copiedEntry struct{ *facts.Provider }

// copiedEntries leaves out the entries that were looked up, and those whose copied hashes the cache shows to be right.
func copiedEntries(r *facts.Root) (found []copiedEntry) {
	for _, p := range keptProviders(r) {
		if p.HashesCopiedFrom == nil || p.LookedUp() {
			continue
		}
		if e := (copiedEntry{p}); p.Release == nil || !p.Release.MatchesAny(e.copiedHashes()) {
			found = append(found, e)
		}
	}
	return found
}

func (e copiedEntry) copiedHashes() []lockfile.Hash {
	return facts.SharedHashes(e.Entry, e.HashesCopiedFrom)
}

// countOwn counts the entry's hashes of one scheme that were not copied.
func (e copiedEntry) countOwn(scheme lockfile.Scheme) int {
	return len(hashesOnlyIn(e.Entry, e.HashesCopiedFrom, scheme))
}

// relocked reports whether the entry also has a whole set of new hashes, so that the old ones are only left over.
func (e copiedEntry) relocked(platforms int) bool {
	h1, zh := e.countOwn(lockfile.H1), e.countOwn(lockfile.ZH)
	if zh > 1 {
		return h1 >= platforms
	}
	return h1 >= max(platforms, e.HashesCopiedFrom.Count(lockfile.H1))
}

// origin names the release that the hashes were copied from.
func (e copiedEntry) origin(r *facts.Root) string {
	if e.HashesCopiedFrom.Provider == e.Address {
		return e.HashesCopiedFrom.Version.String()
	}
	return e.HashesCopiedFrom.Provider.Short(r.Engine.Name) + " " + e.HashesCopiedFrom.Version.String()
}

func (e copiedEntry) hit(at report.Location, message string) Hit {
	return Hit{
		Subject: e.Address.String(),
		At:      at,
		Related: []report.Evidence{{Location: at}},
		Message: message,
		Cause:   message,
	}
}

// hashesOfAnotherRelease finds the entries that rely on copied hashes.
func hashesOfAnotherRelease(r *facts.Root) (hits []Hit) {
	for _, e := range copiedEntries(r) {
		if e.relocked(len(r.Platforms)) {
			continue
		}
		amount := "some of"
		if e.countOwn(lockfile.H1)+e.countOwn(lockfile.ZH) == 0 {
			amount = "only"
		}
		message := fmt.Sprintf("%s has %s the hashes that %s had", nameAndVersion(r, e.Provider), amount, e.origin(r))
		h := e.hit(r.Locate(facts.VersionOf(e.Entry)), message)
		if e.HashesCopiedFrom.Version == e.Entry.Version {
			h.Advice = "delete the entry and run lockaudit fix; or, if the provider was only renamed, " +
				"pass --online to show that its packages are the same"
		}
		hits = append(hits, h)
	}
	return hits
}

// leftOverHashes finds the entries that have enough hashes of their own, and copied ones beside them.
func leftOverHashes(r *facts.Root) (hits []Hit) {
	for _, e := range copiedEntries(r) {
		if e.relocked(len(r.Platforms)) {
			message := fmt.Sprintf("%s would also accept %s of %s",
				nameAndVersion(r, e.Provider), text.Count(len(e.copiedHashes()), "hash"), e.origin(r))
			hits = append(hits, e.hit(r.Locate(facts.HashesOf(e.Entry)), message))
		}
	}
	return hits
}

// strayHashes reports the h1 hashes that a change has added, and that belong to no package.
func strayHashes(r *facts.Root) (hits []Hit) {
	for _, p := range keptProviders(r) {
		if !p.LookedUp() || hasNoPublishedHash(r, p) {
			continue
		}
		if strays := p.Published.UnknownHashes; len(strays) > 0 {
			hits = append(hits, Hit{
				Subject: p.Address.String(), At: r.Locate(facts.HashesOf(p.Entry)), Cause: text.Join(strays),
				Related: []report.Evidence{{Location: r.Locate(facts.HashesOf(p.Entry))}},
				Message: fmt.Sprintf("%s would also accept %s, which none of its packages has",
					nameAndVersion(r, p), text.Some(strays, 1)),
			})
		}
	}
	return hits
}
