package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// kept returns the providers whose entries are to stay in the lock. The hashes of the others do not matter.
func kept(r *facts.Root) []*facts.Provider {
	foreign := foreignEntries(r)
	return slices.DeleteFunc(slices.Clone(r.Providers), func(p *facts.Provider) bool {
		return p.Entry == nil || r.Whole() && len(p.Needs) == 0 || slices.Contains(foreign, p)
	})
}

// missingPlatformHash can only count, since a hash does not say which platform it is for.
func missingPlatformHash(r *facts.Root) []hit {
	var hits []hit
	for _, p := range kept(r) {
		h1, zh := p.Entry.Count(lockfile.H1), p.Entry.Count(lockfile.ZH)
		if h1 >= len(r.Platforms) || h1+zh == 0 {
			continue
		}
		h := hit{subject: p.Address.String(), at: r.Locate(p.Entry.HashesPos), verdict: report.Fail, command: rehash(r)}
		if zh > 0 {
			h.verdict = report.Unusable // init accepts the zip, and the next command cannot verify what was unpacked
		}
		locked := name(r, p) + " " + p.Entry.Version.String()
		if h1 == 0 {
			h.message, h.platforms = fmt.Sprintf("%s has no h1: hash for %s", locked, text.Join(r.Platforms)), text.Strings(r.Platforms)
		} else {
			h.message = fmt.Sprintf("%s has h1: hashes for at most %d of %s", locked, h1, text.Join(r.Platforms))
		}
		hits = append(hits, h)
	}
	return hits
}

func noHashes(r *facts.Root) []hit {
	var hits []hit
	for _, p := range kept(r) {
		if p.Entry.Count(lockfile.H1)+p.Entry.Count(lockfile.ZH) == 0 {
			hits = append(hits, hit{
				subject: p.Address.String(), at: r.Locate(p.Entry.Pos), command: rehash(r),
				message: fmt.Sprintf("%s %s has no hash, so any package would be accepted", name(r, p), p.Entry.Version),
			})
		}
	}
	return hits
}

func platformUnverified(r *facts.Root) []hit {
	for _, p := range kept(r) {
		if p.Entry.Count(lockfile.H1) >= len(r.Platforms) {
			return []hit{{
				subject: lockfile.Name, at: r.Locate(p.Entry.HashesPos), cause: "offline",
				message: "hashes were counted, not verified: they are assumed to be those of {}", value: text.Join(r.Platforms),
				command: rehash(r),
			}}
		}
	}
	return nil
}
