package fix

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/lockfile"
)

// dropMergedHashes removes the hashes that a merge has brought in from another version, and keeps their platforms.
// If one branch upgrades a provider and another adds a platform, git merges the version line cleanly and only the
// hashes conflict. The old version's hashes then stand under the new version.
func (h *hasher) dropMergedHashes(ctx context.Context, catalog *registry.Catalog, q *registry.ReleaseLookup) error {
	hashes := h.entry.Hashes
	merged := slices.ContainsFunc(h.old, func(e lockfile.Entry) bool {
		return !slices.Equal(e.Hashes, h.old[0].Hashes)
	})
	// A mirror may lack some platforms, so a hash that it cannot explain may still be right.
	if !merged || len(q.Signed) == 0 {
		return nil
	}
	if err := q.HashUntilMatched(ctx, hashes); err != nil {
		return err
	}
	strays := lockfile.Entry{Provider: h.address, Hashes: slices.Concat(q.UnmatchedH1(hashes), q.UnsignedZH(hashes))}
	// If no hash is this version's, the packages may have been replaced, and nothing may be dropped.
	if len(strays.Hashes) == 0 || !q.MatchesAny(hashes) {
		return nil
	}
	var err error
	covered := guessCoverage(strays)
	if origin := h.findReleaseOf(ctx, catalog, strays.Hashes); origin != nil {
		covered, err = coverageIn(ctx, origin, strays)
	} else {
		// This fails if the hashes may be those of a package that was replaced.
		_, err = h.verifiedUncovered(ctx, q, h.platforms)
	}
	if err != nil {
		return err
	}
	if covered.guessed {
		// A hash may be that of a package which could not be downloaded.
		covered.optional = text.Union(covered.optional, unhashedPlatforms(&q.Release))
	}
	h.own.add(covered)
	h.entry.Hashes = without(hashes, strays.Hashes)
	h.changes.addf("dropped the hashes that a merge had mixed into %s %s", h.name(), h.entry.Version)
	return nil
}

// The search for the version of stray hashes takes three small requests for each version that it tries.
const (
	searchStep  = 8
	searchLimit = 64
)

// findReleaseOf returns the look-up of the version that some hashes are from, or nil. The merge has left no trace of
// that version, so it tries the nearest ones, the older first.
func (h *hasher) findReleaseOf(
	ctx context.Context, catalog *registry.Catalog, strays []lockfile.Hash,
) *registry.ReleaseLookup {
	published, _ := catalog.Versions(ctx) // this has succeeded before, and is remembered
	at := slices.Index(published, h.entry.Version)
	older := slices.Clone(published[:at])
	slices.Reverse(older)
	nearest := slices.Concat(older, published[at+1:])
	for versions := range slices.Chunk(nearest[:min(len(nearest), searchLimit)], searchStep) {
		found := make([]*registry.ReleaseLookup, len(versions))
		parallel.Each(parallel.Remote, len(versions), func(i int) {
			if q, err := catalog.LookUpRelease(ctx, versions[i], h.platforms[:1]); err == nil && q.MatchesAny(strays) {
				found[i] = q
			}
		})
		if q := cmp.Or(found...); q != nil {
			return q
		}
	}
	return nil
}
