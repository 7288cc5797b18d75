package fix

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/lockfile"
)

const goOnline = "run it without --offline"

// settleOffline can keep a locked version, and give it the hashes that the cache has.
func (w *want) settleOffline() error {
	var locked []constraint.Version
	for _, e := range w.old {
		locked = append(locked, e.Version)
	}
	version, ok := w.choose(locked)
	if !ok || w.job.upgrades(w.address) {
		return refusal(goOnline, "choosing a version of %s needs the network", w.name())
	}
	w.start(version)
	known := registry.Recall(w.job.gatherer.Session.Cache, registry.Version{Provider: w.address, Number: version})
	if known != nil && known.Recognises(w.entry.Hashes) {
		w.cover(known, slices.DeleteFunc(w.uncovered(known, w.platforms), func(on platform.Platform) bool {
			return known.Packages[on].H1 == "" || !slices.Contains(w.entry.Hashes, known.Packages[on].ZH)
		}))
	}
	if slices.ContainsFunc(w.old, w.needsLookUp) || hashed(*w.entry) && w.entry.Count(lockfile.H1) < len(w.platforms) {
		return refusal(goOnline, "the hashes of %s %s need the network", w.name(), version)
	}
	return nil
}

// needsLookUp reports whether only a registry can tell what must become of an old entry's hashes.
func (w *want) needsLookUp(old lockfile.Entry) bool {
	if w.carries(old) { // the zh hashes of one version are the same on every branch
		return old.Count(lockfile.ZH) > 0 && old.Count(lockfile.ZH) < w.entry.Count(lockfile.ZH)
	}
	return old.Provider != w.address || old.Count(lockfile.H1) > w.entry.Count(lockfile.H1)
}
