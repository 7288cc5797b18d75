package fix

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// hasher works out the hashes of one entry, after its version has been chosen.
type hasher struct {
	*entryPlan
	takesListed bool // the engine records the hashes that the registry lists for every platform

	own, others coverage // of the provider's old entries, and of the other entries in the file
}

// isSameRelease reports whether an old entry has the new entry's provider and version, so that its hashes still apply.
func (h *hasher) isSameRelease(old lockfile.Entry) bool { return sameRelease(old, *h.entry) }

// complete gives the entry an h1 for each platform that is required or inherited, and any other hash that a plain init
// would add. It downloads the packages that it has to.
func (h *hasher) complete(ctx context.Context, catalog *registry.Catalog) error {
	q, err := catalog.LookUpRelease(ctx, h.entry.Version, h.platforms)
	if err != nil {
		return err
	}
	h.own, h.others, err = h.inheritedCoverage(ctx, slices.DeleteFunc(slices.Clone(h.old), h.isSameRelease))
	if err != nil {
		return err
	}
	if err := h.dropMergedHashes(ctx, catalog, q); err != nil {
		return err
	}
	platforms := h.platformsToCover(&q.Release)
	lacking, err := h.verifiedUncovered(ctx, q, h.platforms)
	if err != nil {
		return err
	}
	before := len(h.entry.Hashes)
	if err := h.addListed(ctx, q, lacking); err != nil {
		return err
	}
	unlisted, err := h.verifiedUncovered(ctx, q, platforms)
	if err == nil {
		err = q.HashPackages(ctx, unlisted...)
	}
	if err != nil {
		return err
	}
	h.addHashes(&q.Release, where(unlisted, q.Has))
	h.entry.Hashes = text.Union(h.entry.Hashes, facts.Unrecorded(h.entry.Hashes, &q.Release, platforms, h.takesListed))
	h.noteAdded(where(text.Union(lacking, unlisted), q.Has), len(h.entry.Hashes) > before)
	q.Save()
	if err := h.checkUnmirrored(&q.Release, catalog.Mirror()); err != nil {
		return err
	}
	return h.checkLostPlatforms(&q.Release, catalog)
}

// checkUnmirrored deals with the required platforms that a mirror has no package for. It fails unless the entry has an
// h1 to spare for each, and otherwise warns that those were only counted.
func (h *hasher) checkUnmirrored(r *release.Release, mirror *release.Mirror) error {
	lacking := where(h.platforms, func(on platform.Platform) bool { return slices.Contains(r.Unmirrored, on) })
	if len(lacking) == 0 {
		return nil
	}
	platforms := text.Join(lacking)
	message := fmt.Sprintf("%s has no package of %s %s for %s", mirror.Name, h.name(), h.entry.Version, platforms)
	if r.Shortfall(h.entry, lacking) > 0 {
		return diag.Refused.Errorf(mirror.Remedy("the packages for "+platforms), "%s", message)
	}
	h.warnings.add(message + ", so those hashes were only counted")
	return nil
}

// platformsToCover returns the platforms that the entry should have an h1 for: the required
// ones and the inherited ones.
func (h *hasher) platformsToCover(r *release.Release) []platform.Platform {
	platforms := text.Union(h.platforms, h.own.platformsIn(r), h.others.platformsIn(r))
	// With no h1, or with the zh of every package, an entry let init pass on any platform.
	// A mirror gives no zh to do the same.
	passedAnywhere := func(old lockfile.Entry) bool {
		return old.Count(lockfile.H1) == 0 || !h.isSameRelease(old) && old.Count(lockfile.ZH) > old.Count(lockfile.H1)
	}
	if len(r.Signed) == 0 && slices.ContainsFunc(h.old, passedAnywhere) {
		return text.Union(platforms, platform.Common())
	}
	return platforms
}

// verifiedUncovered returns those of some platforms that the entry does not cover yet, after checking its hashes
// against the packages. It fails if a locked package may have been replaced.
func (h *hasher) verifiedUncovered(
	ctx context.Context, q *registry.ReleaseLookup, platforms []platform.Platform,
) ([]platform.Platform, error) {
	if err := q.HashPackages(ctx, h.uncovered(&q.Release, without(platforms, h.platforms))...); err != nil {
		return nil, err
	}
	if err := q.HashForCoverage(ctx, h.entry, platforms, ""); err != nil {
		return nil, err
	}
	lacking := h.uncovered(&q.Release, platforms)
	return lacking, h.checkNotReplaced(ctx, q, lacking)
}

// uncovered returns those of some platforms that may have a package, and that the entry is not known to cover.
func (h *hasher) uncovered(r *release.Release, platforms []platform.Platform) []platform.Platform {
	return where(platforms, func(on platform.Platform) bool {
		return r.Has(on) && r.Coverage(h.entry, on) != release.Covered
	})
}

// addListed adds every platform's hashes from the registry's list, as the engine would.
// Nobody has signed that list, so unless the entry agrees with it already, one package is downloaded to check it.
func (h *hasher) addListed(ctx context.Context, q *registry.ReleaseLookup, lacking []platform.Platform) error {
	if !h.takesListed || len(q.Listed) == 0 {
		return nil
	}
	if len(lacking) == len(h.platforms) {
		if err := q.HashPackages(ctx, platform.CommonFirst(lacking)[0]); err != nil {
			return err
		}
	}
	for _, on := range slices.Sorted(maps.Keys(q.Listed)) {
		if p := q.Packages[on]; p.H1 != "" && !p.In(q.Listed[on]) {
			return diag.Refused.Errorf(web.HintTellOwner, "%s lists an h1: for %s %s on %s that is not its package's",
				h.address.Host, h.name(), h.entry.Version, on)
		}
	}
	h.entry.Hashes = text.Union(h.entry.Hashes, facts.Unrecorded(h.entry.Hashes, &q.Release, h.platforms, true))
	return nil
}

// addHashes adds the hashes of some platforms' packages to the entry. Those hashes must have been computed already.
func (h *hasher) addHashes(r *release.Release, platforms []platform.Platform) {
	for _, on := range platforms {
		p := r.Packages[on]
		h.entry.Hashes = append(h.entry.Hashes, p.H1)
		// A zip whose two forms of h1 differ cannot be installed without its zh either.
		if p.NeedsZH || p.ZH != "" && p.H1 != p.PackedH1 {
			h.entry.Hashes = append(h.entry.Hashes, p.ZH)
		}
	}
}

// noteAdded records the change that an entry which keeps its version has gained hashes: for some platforms, or if it
// has only grown, those that init would add.
func (h *hasher) noteAdded(platforms []platform.Platform, grown bool) {
	switch {
	case !slices.ContainsFunc(h.old, h.isSameRelease):
	case len(platforms) > 0:
		h.changes.addf("added hashes of %s %s for %s", h.name(), h.entry.Version, text.Join(platforms))
	case grown:
		h.changes.addf("added the hashes of %s that a plain init would add", h.name())
	}
}

// checkLostPlatforms records which inherited platforms the new entry is left without. It fails if a package for one may
// exist after all, as when a mirror lacks it.
func (h *hasher) checkLostPlatforms(r *release.Release, catalog *registry.Catalog) error {
	absent := func(on platform.Platform) bool { return !r.Has(on) && !slices.Contains(h.platforms, on) }
	lost := where(h.own.used, absent)
	signed := func(on platform.Platform) bool { return r.Packages[on].ZH != "" }
	missing := where(h.own.platformsIn(r), absent)
	unserved := where(missing, signed)
	wider := func(old lockfile.Entry) bool { return old.Count(lockfile.H1) > h.entry.Count(lockfile.H1) }
	shrinks := len(lost) > 0 || h.own.guessed && slices.ContainsFunc(h.old, wider)
	switch {
	case shrinks && catalog.Mirrored() && len(r.Packages) > 0:
		const hint = "run it with a CLI config file that reaches every platform; " +
			"or, if the others are not needed, delete the entry"
		return diag.Refused.Errorf(hint,
			"%s has %s %s for fewer platforms than the lock covers now", catalog.Describe(), h.name(), h.entry.Version)
	case len(unserved) > 0:
		return diag.Unanswered.Errorf(web.HintTellOwner,
			"%s does not serve %s %s for %s, though its SHA256SUMS has such a package",
			catalog.Describe(), h.name(), h.entry.Version, text.Join(unserved))
	case h.own.guessed:
		h.changes.addf("covered more platforms for %s %s, since its old hashes cannot all be placed",
			h.name(), h.entry.Version)
	default:
		lost = missing
	}
	if len(lost) > 0 {
		h.changes.addf("dropped %s from %s %s, which has no such package", text.Join(lost), h.name(), h.entry.Version)
	}
	if others := without(where(h.others.used, absent), lost); len(others) > 0 {
		h.warnings.addf("%s has no package of %s %s for %s, which other entries cover",
			catalog.Describe(), h.name(), h.entry.Version, text.Join(others))
	}
	return nil
}

// checkNotReplaced fails if a published package may have replaced the locked one, since adding its
// hash would vouch for it.
func (h *hasher) checkNotReplaced(ctx context.Context, q *registry.ReleaseLookup, lacking []platform.Platform) error {
	e := *h.entry
	onlyOthersMirrored := len(q.Unmirrored) > 0 && !slices.ContainsFunc(h.platforms, q.Has)
	if !e.HasHashes() || len(q.Packages) == 0 || onlyOthersMirrored {
		return nil
	}
	refused := slices.ContainsFunc(lacking, func(on platform.Platform) bool {
		return q.Coverage(&e, on) == release.Refused
	})
	if q.MatchesAny(e.Hashes) && refused && len(q.Signed) > 0 {
		if err := q.HashUntilMatched(ctx, e.Hashes); err != nil {
			return err
		}
		if len(q.UnmatchedH1(e.Hashes))+len(q.UnsignedZH(e.Hashes)) > 0 {
			return mismatchError(e, h.job.engine(),
				"a hash recorded for %s %s belongs to no published package, and may be that of one which was replaced")
		}
	}
	if !q.MatchesAny(e.Hashes) {
		return mismatchError(e, h.job.engine(), noHashMatches)
	}
	return nil
}

// noHashMatches is a format for [mismatchError].
const noHashMatches = "no hash recorded for %s %s belongs to a published package"

// mismatchError returns the error for an entry whose hashes are not those of the published packages. format takes the
// provider and the version.
func mismatchError(e lockfile.Entry, engine lockfile.Engine, format string) error {
	return diag.HashMismatch.Errorf(release.HintMismatch, "hash-mismatch: "+format, e.Provider.Short(engine), e.Version)
}
