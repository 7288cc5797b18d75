package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// kept returns the providers whose entries are to stay in the lock. The hashes of the others do not matter.
func kept(r *facts.Root) []*facts.Provider {
	foreign := r.Foreign()
	return slices.DeleteFunc(slices.Clone(r.Providers), func(p *facts.Provider) bool {
		return p.Entry == nil || r.Whole() && len(p.Needs) == 0 || slices.Contains(foreign, p)
	})
}

func hashed(p *facts.Provider) bool { return p.Entry.Count(lockfile.H1)+p.Entry.Count(lockfile.ZH) > 0 }

func locked(r *facts.Root, p *facts.Provider) string {
	return name(r, p) + " " + p.Entry.Version.String()
}

// coverage sorts the required platforms that are published by what becomes of init on them.
func coverage(r *facts.Root, p *facts.Provider) map[release.Coverage][]platform.Platform {
	if p.Release == nil {
		return map[release.Coverage][]platform.Platform{release.Undecided: r.Platforms}
	}
	sorted := map[release.Coverage][]platform.Platform{}
	for _, on := range r.Platforms {
		if p.Release.Has(on) {
			outcome := p.Release.Coverage(p.Entry, on)
			sorted[outcome] = append(sorted[outcome], on)
		}
	}
	return sorted
}

// verified says where an entry's hashes were attributed to every required platform, if they were.
func verified(r *facts.Root, p *facts.Provider) report.Verification {
	switch {
	case p.Entry == nil || !hashed(p) || len(coverage(r, p)[release.Undecided]) > 0:
		return ""
	case p.LookedUp():
		return report.VerifiedOnline
	}
	return report.VerifiedByCache
}

func mismatched(p *facts.Provider) bool {
	return p.LookedUp() && p.Release != nil && p.Release.Contradicts(p.Entry)
}

func missingPlatformHash(r *facts.Root) []hit {
	var hits []hit
	for _, p := range kept(r) {
		if !hashed(p) || mismatched(p) || p.LookedUp() && p.Release == nil { // the last has to move anyway
			continue
		}
		h, found := namePlatforms(r, p)
		if !found && verified(r, p) == "" {
			h, found = countPlatforms(r, p)
		}
		if found {
			h.subject, h.at = p.Address.String(), r.Locate(p.Entry.HashesPos)
			hits = append(hits, h)
		}
	}
	return mendedBy(rehash, r, hits)
}

func namePlatforms(r *facts.Root, p *facts.Provider) (h hit, found bool) {
	sorted := coverage(r, p)
	missing := slices.Sorted(slices.Values(slices.Concat(sorted[release.Unusable], sorted[release.Refused])))
	h = hit{verdict: report.Unusable, platforms: text.Strings(missing), message: fmt.Sprintf("%s has no h1: hash for %s", locked(r, p), text.Join(missing))}
	if refused := sorted[release.Refused]; len(refused) > 0 {
		h.verdict = report.Fail
		if slices.Equal(refused, missing) && slices.Contains(p.Entry.Hashes, p.Release.Packages[refused[0]].H1) {
			h.message = fmt.Sprintf("%s has no zh: hash for %s, and its h1: cannot vouch for a zip that has entries for folders", locked(r, p), text.Join(missing))
		}
	}
	if !p.LookedUp() {
		h.message += ", by the hashes in the cache"
	}
	h.shortfall = len(missing)
	return h, h.shortfall > 0
}

// countPlatforms is all that is left where nothing says which platform a hash is for.
func countPlatforms(r *facts.Root, p *facts.Provider) (h hit, found bool) {
	h1 := p.Entry.Count(lockfile.H1)
	h = hit{verdict: report.Fail, message: fmt.Sprintf("%s has h1: hashes for at most %d of %s", locked(r, p), h1, text.Join(r.Platforms))}
	if p.Entry.Count(lockfile.ZH) > 0 {
		h.verdict = report.Unusable // init accepts the zip, and the next command cannot verify what was unpacked
	}
	if h1 == 0 {
		h.message, h.platforms = fmt.Sprintf("%s has no h1: hash for %s", locked(r, p), text.Join(r.Platforms)), text.Strings(r.Platforms)
	}
	h.shortfall = len(r.Platforms) - h1
	return h, h.shortfall > 0
}

func hashMismatch(r *facts.Root) []hit {
	hits := append(faults(modules.WrongChecksum)(r), edited(versionEditedAlone)(r)...)
	for _, p := range kept(r) {
		if mismatched(p) {
			hits = append(hits, hit{
				subject: p.Address.String(), at: r.Locate(p.Entry.HashesPos),
				message: fmt.Sprintf("no hash recorded for %s belongs to a package that %s has", locked(r, p), p.Published.Where),
			})
		}
	}
	return hits
}

func foreignHash(r *facts.Root) []hit {
	var hits []hit
	for _, p := range kept(r) {
		if !p.LookedUp() || p.Release == nil || mismatched(p) {
			continue
		}
		if foreign := p.Release.Foreign(p.Entry.Hashes); len(foreign) > 0 {
			hits = append(hits, hit{
				subject: p.Address.String(), at: r.Locate(p.Entry.HashesPos),
				message: fmt.Sprintf("%s would also accept %s, which its SHA256SUMS does not list", locked(r, p), text.Some(foreign, 1)),
			})
		}
	}
	return hits
}

func noHashes(r *facts.Root) []hit {
	var hits []hit
	for _, p := range kept(r) {
		if !hashed(p) {
			hits = append(hits, hit{
				subject: p.Address.String(), at: r.Locate(p.Entry.Pos),
				message: locked(r, p) + " has no hash, so any package would be accepted",
			})
		}
	}
	return mendedBy(rehash, r, hits)
}

func platformUnverified(r *facts.Root) []hit {
	for _, p := range kept(r) {
		if !r.Online && verified(r, p) == "" && p.Entry.Count(lockfile.H1) >= len(r.Platforms) {
			return []hit{{
				subject: lockfile.Name, at: r.Locate(p.Entry.HashesPos), cause: "offline",
				message: "hashes were counted, not verified: they are assumed to be those of {}", value: text.Join(r.Platforms),
			}}
		}
	}
	return nil
}
