package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// want is one provider that a lock must hold.
type want struct {
	job       *job
	address   lockfile.Address
	demands   constraint.Set
	platforms []platform.Platform // required
	needed    syntax.Span         // stands for the entry's position, until it has one
	partly    bool                // there may be more demands
	old       []lockfile.Entry    // more than one after a merge; at another host if the other engine wrote them

	entry   *lockfile.Entry // if no version can be chosen, the old one or nil, which the rules then explain
	changes []string
	guessed bool // which platforms the old entries cover could not be learned
}

func (w *want) engine() lockfile.Engine { return w.job.roots[0].Engine.Name }

func (w *want) name() string { return w.address.Short(w.engine()) }

func (w *want) notef(format string, args ...any) {
	w.changes = append(w.changes, fmt.Sprintf(format, args...))
}

func (w *want) catalog(ctx context.Context, address lockfile.Address) (*registry.Catalog, error) {
	return w.job.gatherer.Session.Catalog(ctx, w.engine(), w.job.gatherer.Workspace.Disk.Path(w.job.roots[0].Dir), address)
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
	switch {
	case ok:
		w.start(version)
		if last := w.replaced(); last != nil && w.admits(last.Version) && !slices.Contains(published, last.Version) {
			w.notef("%s has no %s %s", catalog.Where(), w.name(), last.Version)
		}
		return w.hash(ctx, catalog)
	case len(w.job.roots) > 1 && len(published) > 0:
		return refusal(unshare, "no published version of %s fits all the roots that share a lock", w.name())
	case len(w.old) > 0:
		w.entry = &w.old[len(w.old)-1] // without it, the rules would not miss a provider that only an unseen module needs
	}
	return nil
}

// choose keeps the newest locked version that will do, and else takes what init -upgrade would.
func (w *want) choose(published []constraint.Version) (constraint.Version, bool) {
	newest, found := w.demands.Newest(published)
	for _, e := range slices.Backward(w.old) {
		if w.admits(e.Version) && slices.Contains(published, e.Version) {
			if found && w.job.upgrades(w.address) && e.Version.LessThan(newest) {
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
	w.entry = &lockfile.Entry{Provider: w.address, Version: version, Constraints: w.demands.Normal()}
	facts.PutAt(w.entry, cmp.Or(w.needed, syntax.Start(w.job.name())))
	for _, e := range w.old {
		if w.carries(e) {
			w.entry.Hashes = append(w.entry.Hashes, e.Hashes...)
			w.entry.Pos, w.entry.VersionPos, w.entry.HashesPos = e.Pos, e.VersionPos, e.HashesPos
			w.entry.End, w.entry.VersionEnd, w.entry.HashesEnd = e.End, e.VersionEnd, e.HashesEnd
		}
	}
	w.entry.Hashes = slices.Compact(slices.Sorted(slices.Values(w.entry.Hashes)))
	last := w.replaced()
	if last == nil {
		w.notef("added %s %s", w.name(), version)
		return
	}
	if w.partly && last.Version == version {
		w.entry.Constraints = last.Constraints // they may be those of what is unseen
	}
	rival := slices.IndexFunc(w.old, func(e lockfile.Entry) bool { return e.Version != version })
	switch {
	case last.Version != version:
		w.notef("moved %s from %s to %s", w.name(), last.Version, version)
	case rival >= 0:
		w.notef("kept %s %s over %s", w.name(), version, w.old[rival].Version)
	case last.Constraints != w.entry.Constraints:
		w.notef("updated the recorded constraints of %s", w.name())
	}
	if last.Provider != w.address {
		w.notef("moved %s from %s to %s", w.name(), last.Provider.Host, w.address.Host)
	}
}

// replaced returns the old entry that is most like the new one, or nil if there was none.
func (w *want) replaced() *lockfile.Entry {
	if len(w.old) == 0 {
		return nil
	}
	if i := slices.IndexFunc(w.old, func(e lockfile.Entry) bool { return e.Version == w.entry.Version }); i >= 0 {
		return &w.old[i]
	}
	return &w.old[len(w.old)-1]
}

// carries reports whether an old entry's hashes are for the packages of the new one.
func (w *want) carries(old lockfile.Entry) bool {
	return old.Provider == w.address && old.Version == w.entry.Version
}
