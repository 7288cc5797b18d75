package fix

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/lockfile"
)

// resolveOffline can only keep a version that is already locked, since the published versions are not known.
func (w *entryPlan) resolveOffline() error {
	held := w.newestLocked(func(v constraint.Version) bool { return w.denial(v) == nil })
	if held == nil || w.job.upgrades(w.address) {
		return diag.Refused.Errorf(edit.GoOnlineRemedy, "choosing a version of %s needs the network", w.name())
	}
	w.startEntry(choice{version: held.Version})
	return w.newHasher().completeFromCache(w.job.gatherer.Session.Cache)
}

// completeFromCache adds the hashes that earlier runs computed, and refuses if the entry needs any others.
func (h *hasher) completeFromCache(dir cache.Dir) error {
	known := registry.Recall(dir, registry.Version{Provider: h.entry.Provider, Number: h.entry.Version})
	if known != nil && known.Recognises(h.entry.Hashes) {
		lacking := where(h.uncovered(known, h.platforms), func(on platform.Platform) bool {
			return known.Packages[on].H1 != "" && slices.Contains(h.entry.Hashes, known.Packages[on].ZH)
		})
		h.addHashes(known, lacking)
		h.noteAdded(lacking, false)
	}
	if slices.ContainsFunc(h.old, h.needsLookUp) || hasHashes(*h.entry) && h.entry.Count(lockfile.H1) < len(h.platforms) {
		return diag.Refused.Errorf(edit.GoOnlineRemedy, "the hashes of %s %s need the network", h.name(), h.entry.Version)
	}
	return nil
}

// needsLookUp reports whether only a registry can tell what must become of an old entry's hashes.
func (h *hasher) needsLookUp(old lockfile.Entry) bool {
	// A version has the same zh hashes on every branch, so a merge that adds some has mixed two versions.
	if h.isSameRelease(old) {
		return old.Count(lockfile.ZH) > 0 && old.Count(lockfile.ZH) < h.entry.Count(lockfile.ZH)
	}
	return old.Provider != h.entry.Provider || !h.coversAllOf(old)
}

// coversAllOf reports whether the cache shows that the entry has an h1 for each platform that one of another version
// had. Equally many hashes may well be for other platforms.
func (h *hasher) coversAllOf(old lockfile.Entry) bool {
	if old.Count(lockfile.H1) == 0 {
		return true
	}
	dir := h.job.gatherer.Session.Cache
	was := registry.Recall(dir, registry.Version{Provider: old.Provider, Number: old.Version})
	now := registry.Recall(dir, registry.Version{Provider: old.Provider, Number: h.entry.Version})
	if was == nil || now == nil || len(was.Unexplained(old.Hashes)) > 0 {
		return false
	}
	for on, p := range was.Packages {
		if p.In(old.Hashes) && !now.Packages[on].In(h.entry.Hashes) {
			return false
		}
	}
	return true
}
