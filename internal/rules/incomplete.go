package rules

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// lockIncomplete finds the entries to which a plain init would add hashes. It skips an entry that lacks a required
// platform's h1, since mending that error completes the entry too.
func lockIncomplete(r *facts.Root) []Hit {
	var hits []Hit
	for _, p := range keptProviders(r) {
		if !p.LookedUp() || p.Release == nil || len(coverage(r, p)[release.Covered]) < len(r.Platforms) {
			continue
		}
		added := facts.Unrecorded(p.Entry.Hashes, p.Release, r.Platforms, r.Engine.TakesListedHashes())
		if len(added) == 0 {
			continue
		}
		lacks := "zh: hashes that the release publishes"
		if slices.ContainsFunc(added, func(h lockfile.Hash) bool { return h.Scheme() == lockfile.H1 }) {
			lacks = "h1: hashes of other platforms, which OpenTofu records from 1.12"
		}
		hits = append(hits, Hit{
			Subject:    p.Address.String(),
			At:         r.Locate(facts.HashesOf(p.Entry)),
			Cause:      lacks,
			Message:    "a plain init would rewrite the lock file: " + name(r, p) + " ",
			Value:      p.Entry.Version.String(),
			AfterValue: " lacks " + lacks,
			Heading:    "a plain init would rewrite lock files, which lack " + lacks,
		})
	}
	return mendedBy(rehashCommand, r, hits)
}
