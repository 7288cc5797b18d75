package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/constraint"
	"github.com/lockaudit/lockaudit/internal/platform"
	"github.com/lockaudit/lockaudit/internal/registry"
	"github.com/lockaudit/lockaudit/internal/syntax"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/internal/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// want is one provider that a lock must hold.
type want struct {
	job       *job
	address   lockfile.Address
	demands   constraint.Set
	platforms []platform.Platform // required
	partly    bool                // there may be more demands
	old       []lockfile.Entry    // more than one after a merge; at another host if the other engine wrote them

	entry   *lockfile.Entry // nil if no version can be chosen, which the rules then explain
	changes []string
}

func (w *want) engine() lockfile.Engine { return w.job.roots[0].Engine.Name }

func (w *want) name() string { return w.address.Short(w.engine()) }

func (w *want) notef(format string, args ...any) {
	w.changes = append(w.changes, fmt.Sprintf(format, args...))
}

func (w *want) catalog(ctx context.Context, address lockfile.Address) (*registry.Catalog, error) {
	return w.job.Session.Catalog(ctx, w.engine(), w.job.audit.Path(w.job.roots[0].Dir), address)
}

func (w *want) settle(ctx context.Context) error {
	slices.SortStableFunc(w.old, func(a, b lockfile.Entry) int { return constraint.Compare(a.Version, b.Version) })
	catalog, err := w.catalog(ctx, w.address)
	if err != nil {
		return err
	}
	published, err := catalog.Versions(ctx)
	if errors.Is(err, web.ErrOffline) {
		return w.settleOffline()
	} else if err != nil {
		return err
	}
	version, ok := w.choose(published)
	if !ok && len(w.job.roots) > 1 && len(published) > 0 {
		return refusal("give each root a lock of its own", "no published version of %s fits all the roots that share it", w.name())
	} else if !ok {
		return nil
	}
	w.start(version)
	return w.hash(ctx, catalog)
}

// choose keeps the newest locked version that will do, and else takes what init -upgrade would.
func (w *want) choose(published []constraint.Version) (constraint.Version, bool) {
	newest, found := w.demands.Newest(published)
	for _, e := range slices.Backward(w.old) {
		if w.admits(e.Version) && slices.Contains(published, e.Version) {
			if found && w.job.Upgrade(w.address) && e.Version.LessThan(newest) {
				return w.upgraded(e, published), true
			}
			return e.Version, true
		}
	}
	return newest, found
}

// upgraded stays within the recorded constraints where a part of the graph is unseen, since they may be that part's.
func (w *want) upgraded(e lockfile.Entry, published []constraint.Version) constraint.Version {
	within := w.demands
	if recorded, err := constraint.Parse(constraint.Provider, e.Constraints); err == nil && w.partly {
		within = append(slices.Clip(within), recorded)
	}
	if newest, ok := within.Newest(published); ok && e.Version.LessThan(newest) {
		return newest
	}
	return e.Version
}

// start makes the entry, with the hashes that the lock has for that very version.
func (w *want) start(version constraint.Version) {
	pos := syntax.Start(w.job.name())
	w.entry = &lockfile.Entry{Provider: w.address, Version: version, Constraints: w.demands.Normal(), Pos: pos, VersionPos: pos, HashesPos: pos}
	if len(w.old) == 0 {
		w.notef("added %s %s", w.name(), version)
		return
	}
	last := w.old[len(w.old)-1]
	for _, e := range w.old {
		if e.Version == version {
			last = e
		}
		if w.carries(e) {
			w.entry.Hashes = append(w.entry.Hashes, e.Hashes...)
			w.entry.Pos, w.entry.VersionPos, w.entry.HashesPos = e.Pos, e.VersionPos, e.HashesPos
		}
	}
	w.entry.Hashes = slices.Compact(slices.Sorted(slices.Values(w.entry.Hashes)))
	if last.Provider != w.address {
		w.notef("moved %s from %s", w.name(), last.Provider.Host)
	}
	switch {
	case last.Version != version:
		w.notef("moved %s from %s to %s", w.name(), last.Version, version)
	case w.partly:
		w.entry.Constraints = last.Constraints
	case last.Constraints != w.entry.Constraints:
		w.notef("updated the recorded constraints of %s", w.name())
	}
}

// carries reports whether an old entry's hashes are for the packages of the new one.
func (w *want) carries(old lockfile.Entry) bool {
	return old.Provider == w.address && old.Version == w.entry.Version
}

// settleOffline can keep a locked version, and give it the hashes that the cache has.
func (w *want) settleOffline() error {
	var locked []constraint.Version
	for _, e := range w.old {
		locked = append(locked, e.Version)
	}
	version, ok := w.choose(locked)
	if !ok || w.job.Upgrade(w.address) {
		return web.ErrOffline
	}
	w.start(version)
	if slices.ContainsFunc(w.old, func(e lockfile.Entry) bool {
		return e.Provider != w.address || !w.carries(e) && e.Count(lockfile.H1) > w.entry.Count(lockfile.H1)
	}) {
		return web.ErrOffline // which platforms that one covers cannot be told
	}
	if known := registry.Recall(w.job.Session.Cache, registry.Version{Provider: w.address, Number: version}); known != nil && known.Recognises(w.entry.Hashes) {
		lacking := slices.DeleteFunc(w.uncovered(known, w.platforms), func(on platform.Platform) bool {
			return known.Packages[on].H1 == "" || !slices.Contains(w.entry.Hashes, known.Packages[on].ZH)
		})
		w.cover(known, lacking)
	}
	if hashed := len(w.entry.Hashes) > 0; hashed && w.entry.Count(lockfile.H1) < len(w.platforms) {
		return web.ErrOffline
	}
	return nil
}

func (w *want) noteHashes(platforms []platform.Platform) {
	if len(platforms) > 0 && slices.ContainsFunc(w.old, w.carries) {
		w.notef("added hashes of %s %s for %s", w.name(), w.entry.Version, text.Join(platforms))
	}
}
