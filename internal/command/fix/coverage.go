package fix

import (
	"context"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// coverage is the platforms that some h1 hashes are for.
type coverage struct {
	used     []platform.Platform // someone uses these, so a new version should have them
	optional []platform.Platform // these are covered only where the new version has them

	guessed bool // a hash matched no package, so optional is a wider set that it probably belongs to
	every   bool // the common platforms may not be enough, so all of the new version's are to be covered
}

// add adds the platforms of another coverage to this one.
func (c *coverage) add(other coverage) {
	c.used = text.Union(c.used, other.used)
	c.optional = text.Union(c.optional, other.optional)
	c.guessed = c.guessed || other.guessed
	c.every = c.every || other.every
}

// platformsIn returns all the platforms that an entry for a release should cover.
func (c *coverage) platformsIn(r *release.Release) []platform.Platform {
	if c.every {
		return text.Union(c.used, c.optional, slices.Collect(maps.Keys(r.Packages)))
	}
	return text.Union(c.used, c.optional)
}

// guessCoverage returns the coverage to assume for an entry whose hashes cannot be matched to packages. It is wide,
// since a spare hash does no harm.
func guessCoverage(e lockfile.Entry) coverage {
	common, count := platform.Common(), e.Count(lockfile.H1)
	if count == 0 {
		return coverage{}
	}
	return coverage{optional: common, guessed: true, every: count > len(common)}
}

// inheritedCoverage returns the platforms that a provider's new entry takes over: own from the entries that it
// replaces, and others from the other providers in the file.
//
// Matching a hash can take a download, so another provider is skipped if it has no more hashes than this one had. The
// roots then work on none of its further platforms anyway.
func (ep *entryPlan) inheritedCoverage(ctx context.Context, replaced []lockfile.Entry) (own, others coverage, _ error) {
	had := 0
	for _, e := range ep.old {
		had = max(had, e.Count(lockfile.H1))
	}
	for _, e := range replaced {
		covered, err := ep.job.coverageOf(ctx, e)
		if diag.Is(err, diag.HashMismatch) || err != nil && e.Provider == ep.address {
			return own, others, err
		}
		if err != nil { // the other engine's registry is out of reach
			covered = guessCoverage(e)
		}
		own.add(covered)
	}
	for i, e := range ep.job.entries {
		if ep.hadEntryFor(e.Provider) || e.Count(lockfile.H1) <= had || had > 0 && len(replaced) == 0 {
			continue
		}
		others.add(ep.job.coverages.Get(i, func() coverage {
			covered, err := ep.job.coverageOf(ctx, e)
			if err != nil { // it is reported where that entry is resolved
				return guessCoverage(e)
			}
			return covered
		}))
	}
	return own, others, nil
}

// coverageOf returns the platforms that an old entry has an h1 for. It downloads packages only until every hash is
// matched, and fails if the hashes are those of no published package.
func (j *job) coverageOf(ctx context.Context, e lockfile.Entry) (coverage, error) {
	if !e.HasHashes() {
		return coverage{}, nil
	}
	if j.sourceViolation(e.Provider) != nil {
		return guessCoverage(e), nil
	}
	catalog, err := j.catalog(ctx, e.Provider)
	if err != nil {
		return coverage{}, err
	}
	q, err := catalog.LookUpRelease(ctx, e.Version, j.roots[0].Platforms)
	if err == nil {
		err = q.HashForCoverage(ctx, &e, nil, "")
	}
	switch {
	case diag.Is(err, diag.Deleted):
		return guessCoverage(e), nil
	case err != nil:
		return coverage{}, err
	case len(q.Packages) == 0: // the version is withdrawn; or, if it is still listed, its downloads are broken
		wide := guessCoverage(e)
		published, err := catalog.Versions(ctx)
		wide.every = wide.every || wide.guessed && slices.Contains(published, e.Version)
		return wide, err
	case !q.MatchesAny(e.Hashes) && len(q.Absent) == 0:
		return coverage{}, mismatchError(e, j.engine(), noHashMatches)
	}
	covered, err := coverageIn(ctx, q, e)
	if diag.Is(err, diag.Deleted) {
		return guessCoverage(e), nil
	}
	return covered, err
}

// coverageIn returns the platforms of a release that an entry has an h1 for, and adds a guess if a hash matches none.
func coverageIn(ctx context.Context, q *registry.ReleaseLookup, e lockfile.Entry) (c coverage, _ error) {
	if err := q.HashUntilMatched(ctx, e.Hashes); err != nil {
		return c, err
	}
	all := slices.Sorted(maps.Keys(q.Packages))
	c.used = q.PlatformsOf(e.Hashes)
	if common := platform.Common(); len(c.used) == len(all) && len(all) > len(common) {
		// An engine that records every platform says nothing of who uses the rare ones,
		// which come and go between versions.
		c.optional = without(c.used, common)
		c.used = without(c.used, c.optional)
	}
	if len(q.UnmatchedH1(e.Hashes)) > 0 {
		wide := guessCoverage(e)
		if len(q.Signed) > 0 { // then the release is known to have no other platforms
			wide.optional = where(wide.optional, func(on platform.Platform) bool { return slices.Contains(all, on) })
		}
		wide.optional = text.Union(wide.optional, unhashedPlatforms(&q.Release))
		c.add(wide)
	}
	return c, nil
}

// unhashedPlatforms returns the platforms that a release is known to have, and whose h1 has not been computed.
func unhashedPlatforms(r *release.Release) []platform.Platform {
	return where(slices.Sorted(maps.Keys(r.Packages)), func(on platform.Platform) bool {
		return r.Packages[on].H1 == ""
	})
}
