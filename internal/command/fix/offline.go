package fix

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// resolveOffline resolves the entry without the network. It can only keep a version that is locked already, since the
// published versions are not known.
func (ep *entryPlan) resolveOffline() error {
	locked := ep.newestLocked(func(v constraint.Version) bool { return ep.denial(v) == nil })
	if locked == nil || ep.job.upgrades(ep.address) {
		return diag.Refused.Errorf(edit.GoOnlineRemedy, "choosing a version of %s needs the network", ep.name())
	}
	ep.startEntry(choice{version: locked.Version})
	return ep.newHasher().completeFromCache()
}

// completeFromCache adds the hashes that earlier runs have computed, and fails if the entry needs any others.
func (h *hasher) completeFromCache() error {
	known := h.cachedRelease(h.entry.Provider, h.entry.Version)
	if known != nil && known.MatchesAny(h.entry.Hashes) {
		lacking := where(h.uncovered(known, h.platforms), func(on platform.Platform) bool {
			return known.Packages[on].H1 != "" && slices.Contains(h.entry.Hashes, known.Packages[on].ZH)
		})
		h.addHashes(known, lacking)
		h.noteAdded(lacking, false)
	}
	tooFew := h.entry.HasHashes() && h.entry.Count(lockfile.H1) < len(h.platforms)
	if tooFew || slices.ContainsFunc(h.old, h.needsLookUp) {
		return diag.Refused.Errorf(edit.GoOnlineRemedy,
			"the hashes of %s %s need the network", h.name(), h.entry.Version)
	}
	return nil
}

func (h *hasher) cachedRelease(provider lockfile.Address, v constraint.Version) *release.Release {
	return h.job.gatherer.Session.CachedRelease(registry.Version{Provider: provider, Number: v})
}

// needsLookUp reports whether only a registry can tell what must become of an old entry's hashes.
func (h *hasher) needsLookUp(old lockfile.Entry) bool {
	// A version has the same zh hashes on every branch, so a merge that adds some has mixed two versions.
	if h.isSameRelease(old) {
		return old.Count(lockfile.ZH) > 0 && old.Count(lockfile.ZH) < h.entry.Count(lockfile.ZH)
	}
	return old.Provider != h.entry.Provider || !h.coversAllOf(old)
}

// coversAllOf reports whether the cache shows that the new entry has an h1 for each platform that an old entry of
// another version had. To count them is not enough, since as many hashes may be for other platforms.
func (h *hasher) coversAllOf(old lockfile.Entry) bool {
	if old.Count(lockfile.H1) == 0 {
		return true
	}
	was, now := h.cachedRelease(old.Provider, old.Version), h.cachedRelease(old.Provider, h.entry.Version)
	if was == nil || now == nil || len(was.UnmatchedH1(old.Hashes)) > 0 {
		return false
	}
	return len(without(was.PlatformsOf(old.Hashes), now.PlatformsOf(h.entry.Hashes))) == 0
}
