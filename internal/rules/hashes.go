package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// keptProviders returns the providers whose entries are to stay in the lock. The hashes of the others do not matter.
func keptProviders(r *facts.Root) []*facts.Provider {
	foreign := r.LockedForOtherEngine()
	return slices.DeleteFunc(slices.Clone(r.Providers), func(p *facts.Provider) bool {
		return p.Entry == nil || r.Whole() && len(p.Requirements) == 0 || slices.Contains(foreign, p)
	})
}

// coverage groups the required platforms that may have a package by what init would do on each.
func coverage(r *facts.Root, p *facts.Provider) map[release.Coverage][]platform.Platform {
	if p.Release == nil {
		return map[release.Coverage][]platform.Platform{release.Undecided: r.Platforms}
	}
	sorted := map[release.Coverage][]platform.Platform{}
	for _, on := range r.Platforms {
		if p.Release.Has(on) || slices.Contains(p.Unmirrored(), on) {
			outcome := p.Release.Coverage(p.Entry, on)
			sorted[outcome] = append(sorted[outcome], on)
		}
	}
	return sorted
}

// Verified says how an entry's hashes were attributed to the required platforms, or "" if they were only counted.
func Verified(r *facts.Root, p *facts.Provider) report.Verification {
	switch {
	case p.Entry == nil || p.Release == nil || !p.Entry.HasHashes() || len(coverage(r, p)[release.Undecided]) > 0:
		return ""
	case p.LookedUp():
		return report.VerifiedOnline
	}
	return report.VerifiedByCache
}

// hasNoPublishedHash reports whether the locked release was looked up, and none of its packages matches the entry.
// A mirror that has no package for any required platform cannot tell.
func hasNoPublishedHash(r *facts.Root, p *facts.Provider) bool {
	if !p.LookedUp() || p.Release == nil {
		return false
	}
	cannotTell := p.Published.Mirror != nil && !slices.ContainsFunc(r.Platforms, p.Release.Has)
	return !cannotTell && p.Release.Contradicts(p.Entry)
}

func missingPlatformHash(r *facts.Root) []Hit {
	var hits, unmirrored []Hit
	for _, p := range keptProviders(r) {
		// A version that was looked up and has no release has to be replaced anyway.
		if !p.Entry.HasHashes() || hasNoPublishedHash(r, p) || p.LookedUp() && p.Release == nil {
			continue
		}
		h, found := missingByName(r, p)
		if !found {
			h, found = missingBeyondMirror(r, p)
		}
		if !found && Verified(r, p) == "" {
			h, found = missingByCount(r, p)
		}
		if !found {
			continue
		}
		h.Subject, h.At = p.Address.String(), r.Locate(facts.HashesOf(p.Entry))
		if lacking := p.Unmirrored(); len(lacking) > 0 {
			h.Advice = p.Published.Mirror.Remedy("the packages for "+text.Join(lacking)) + ". Then run lockaudit fix"
			unmirrored = append(unmirrored, h)
		} else {
			hits = append(hits, h)
		}
	}
	return append(mendedBy(rehashCommand, r, hits), unmirrored...)
}

// missingBeyondMirror finds the required platforms that a mirror has no package for, and for which an entry has no h1
// to spare: each of its h1 hashes is known to be another platform's.
func missingBeyondMirror(r *facts.Root, p *facts.Provider) (h Hit, found bool) {
	if p.Release == nil {
		return h, false
	}
	h = Hit{Verdict: verdictWithoutH1(p), Shortfall: p.Release.Shortfall(p.Entry, r.Platforms)}
	if h.Shortfall == 0 {
		return h, false
	}
	unplaced := p.Release.Unplaced(r.Platforms)
	lacks := "too few h1: hashes for " + text.Join(unplaced)
	if h.Shortfall == len(unplaced) {
		lacks, h.Platforms = "no h1: hash for "+text.Join(unplaced), text.Strings(unplaced)
	}
	h.Message, h.Heading = nameAndVersion(r, p)+" has "+lacks, "lock files have "+lacks
	if !p.LookedUp() {
		h.Message += byCache
	}
	return h, true
}

const byCache = ", by the hashes in the cache"

// verdictWithoutH1 returns the verdict on a platform that an entry has no h1 for, where its package is not known.
func verdictWithoutH1(p *facts.Provider) report.Verdict {
	if p.Entry.Count(lockfile.ZH) > 0 {
		return report.Unusable // init accepts the zip, and the next command cannot verify what was unpacked
	}
	return report.Fail
}

// missingByName finds the required platforms that an entry has no hash for, by the hashes of the release's packages.
func missingByName(r *facts.Root, p *facts.Provider) (h Hit, found bool) {
	sorted := coverage(r, p)
	missing := slices.Sorted(slices.Values(slices.Concat(sorted[release.Unusable], sorted[release.Refused])))
	h = Hit{
		Verdict:   report.Unusable,
		Platforms: text.Strings(missing),
		Message:   fmt.Sprintf("%s has no h1: hash for %s", nameAndVersion(r, p), text.Join(missing)),
	}
	if refused := sorted[release.Refused]; len(refused) > 0 {
		h.Verdict = report.Fail
		switch first := p.Release.Packages[refused[0]]; {
		case !slices.Equal(refused, missing):
		case first.NeedsZH:
			const message = "%s has no zh: hash for %s, which init demands behind an oci_mirror"
			h.Message = fmt.Sprintf(message, nameAndVersion(r, p), text.Join(missing))
		case slices.Contains(p.Entry.Hashes, first.H1):
			const message = "%s has no zh: hash for %s, and its h1: cannot vouch for a zip that has entries for folders"
			h.Message = fmt.Sprintf(message, nameAndVersion(r, p), text.Join(missing))
		}
	}
	h.Heading = "lock files lack hashes for " + text.Join(missing)
	if !p.LookedUp() {
		h.Message += byCache
	}
	h.Shortfall = len(missing)
	return h, h.Shortfall > 0
}

// missingByCount compares the number of hashes with the number of platforms. It is for an entry of which it is not
// known which platform each hash is for.
func missingByCount(r *facts.Root, p *facts.Provider) (h Hit, found bool) {
	h1 := p.Entry.Count(lockfile.H1)
	h = Hit{Verdict: verdictWithoutH1(p), Heading: "lock files have too few h1: hashes for " + text.Join(r.Platforms)}
	h.Message = fmt.Sprintf("%s has %s, and needs one for each of %s",
		nameAndVersion(r, p), text.Count(h1, "h1: hash"), text.Join(r.Platforms))
	if h1 == 0 {
		h.Message = fmt.Sprintf("%s has no h1: hash for %s", nameAndVersion(r, p), text.Join(r.Platforms))
		h.Platforms = text.Strings(r.Platforms)
	}
	h.Shortfall = len(r.Platforms) - h1
	return h, h.Shortfall > 0
}

func hashMismatch(r *facts.Root) []Hit {
	hits := append(faults(diag.WrongChecksum)(r), hashesOfAnotherRelease(r)...)
	for _, p := range keptProviders(r) {
		if hasNoPublishedHash(r, p) {
			hits = append(hits, Hit{
				Subject: p.Address.String(), At: r.Locate(facts.HashesOf(p.Entry)),
				Message: fmt.Sprintf("no hash recorded for %s belongs to a package that %s has",
					nameAndVersion(r, p), p.Published.Where),
			})
		}
	}
	return hits
}

func foreignHash(r *facts.Root) []Hit {
	hits := append(leftOverHashes(r), strayHashes(r)...)
	for _, p := range keptProviders(r) {
		if !p.LookedUp() || p.Release == nil || hasNoPublishedHash(r, p) {
			continue
		}
		if foreign := p.Release.UnsignedZH(p.Entry.Hashes); len(foreign) > 0 {
			hits = append(hits, Hit{
				Subject: p.Address.String(), At: r.Locate(facts.HashesOf(p.Entry)),
				Message: fmt.Sprintf("%s would also accept %s, which its SHA256SUMS does not list",
					nameAndVersion(r, p), text.Some(foreign, 1)),
			})
		}
	}
	return hits
}

func noHashes(r *facts.Root) []Hit {
	var hits []Hit
	for _, p := range keptProviders(r) {
		if !p.Entry.HasHashes() {
			hits = append(hits, Hit{
				Subject: p.Address.String(), At: r.Locate(facts.HeaderOf(p.Entry)),
				Message: nameAndVersion(r, p) + " has no hash, so any package would be accepted",
				Heading: "lock files have entries with no hash, so any package would be accepted",
			})
		}
	}
	return mendedBy(rehashCommand, r, hits)
}

func platformUnverified(r *facts.Root) []Hit {
	for _, p := range keptProviders(r) {
		if !r.Online && Verified(r, p) == "" && p.Entry.Count(lockfile.H1) >= len(r.Platforms) {
			return []Hit{{
				Subject: lockfile.Name, At: r.Locate(facts.HashesOf(p.Entry)), Cause: "offline",
				Message: "hashes were counted, not verified: they are assumed to be those of ",
				Value:   text.Join(r.Platforms),
			}}
		}
	}
	return nil
}
