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
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// want is a provider that the lock file must hold. It chooses the version, and leaves the hashes to a [hasher].
type want struct {
	job       *job
	address   lockfile.Address
	demands   constraint.Set
	platforms []platform.Platform // those that any of the roots requires
	needed    syntax.Span         // the line that needs the provider, where findings about a new entry point
	partly    bool                // part of a root was not seen, so there may be more demands
	old       []lockfile.Entry    // its entries now: several after a merge, and at the other engine's registry if that engine wrote them

	// If no version can be chosen, entry is the old entry or nil, and the rules then say what is wrong.
	entry   *lockfile.Entry
	changes changeList
}

// changeList holds the changes to an entry, worded for the user.
type changeList []string

func (l *changeList) addf(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

func (w *want) name() string { return w.address.Short(w.job.engine()) }

func (w *want) addRoot(r *facts.Root, p *facts.Provider) {
	w.demands = append(w.demands, p.Demands.Set()...)
	w.platforms = slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.platforms, r.Platforms))))
	if len(p.Needs) > 0 && !w.needed.IsValid() {
		w.needed = p.Needs[0].Pos
		if call := p.Needs[0].Module.OwnCall(); call != nil {
			w.needed = call.Pos
		}
	}
	w.partly = w.partly || !r.Whole() || r.Graph.Empty
}

// admits reports whether a version may stay locked. A partly seen root may keep a pre-release, since an unseen module may name it.
func (w *want) admits(v constraint.Version) bool {
	return w.demands.Admits(v) || w.partly && !slices.ContainsFunc(w.demands, func(c *constraint.Constraint) bool { return !c.Bounds(v) })
}

func (w *want) settle(ctx context.Context) error {
	slices.SortStableFunc(w.old, func(a, b lockfile.Entry) int { return constraint.Compare(a.Version, b.Version) })
	catalog, err := w.job.catalog(ctx, w.address)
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
			w.changes.addf("%s has no %s %s", catalog.Where(), w.name(), last.Version)
		}
		return w.hasher().settle(ctx, catalog)
	case len(w.job.roots) > 1 && len(published) > 0:
		return refusal(unshare, "no published version of %s fits all the roots that share a lock", w.name())
	case len(w.old) > 0:
		w.entry = &w.old[len(w.old)-1] // without the entry, the rules could not complain of a provider that only an unseen module needs
	}
	return nil
}

func (w *want) hasher() *hasher {
	return &hasher{
		entry: w.entry, old: w.old, required: w.platforms,
		engine: w.job.engine(), name: w.name(), catalogOf: w.job.catalog, changes: &w.changes,
	}
}

// choose keeps the newest locked version that is still allowed and published. Otherwise it takes what init -upgrade would.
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

// upgraded returns the version that --upgrade moves an entry to.
// If part of a root was not seen, the entry's recorded constraints also apply, since they may come from that part.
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

// start makes the new entry, with any hashes that the lock file already has for the same version.
func (w *want) start(version constraint.Version) {
	w.entry = &lockfile.Entry{Provider: w.address, Version: version, Constraints: w.demands.Normal()}
	facts.PutAt(w.entry, cmp.Or(w.needed, syntax.Start(w.job.name())))
	for _, e := range w.old {
		if sameRelease(e, *w.entry) {
			w.entry.Hashes = append(w.entry.Hashes, e.Hashes...)
			w.entry.Pos, w.entry.VersionPos, w.entry.HashesPos = e.Pos, e.VersionPos, e.HashesPos
			w.entry.End, w.entry.VersionEnd, w.entry.HashesEnd = e.End, e.VersionEnd, e.HashesEnd
		}
	}
	w.entry.Hashes = slices.Compact(slices.Sorted(slices.Values(w.entry.Hashes)))
	last := w.replaced()
	if last != nil && w.partly && last.Version == version {
		w.entry.Constraints = last.Constraints // the recorded constraints may come from an unseen module
	}
	w.noteChangesFrom(last)
}

func (w *want) noteChangesFrom(last *lockfile.Entry) {
	version := w.entry.Version
	if last == nil {
		w.changes.addf("added %s %s", w.name(), version)
		return
	}
	rival := slices.IndexFunc(w.old, func(e lockfile.Entry) bool { return e.Version != version })
	switch {
	case last.Version != version:
		w.changes.addf("moved %s from %s to %s", w.name(), last.Version, version)
	case rival >= 0:
		w.changes.addf("kept %s %s over %s", w.name(), version, w.old[rival].Version)
	case last.Constraints != w.entry.Constraints:
		w.changes.addf("updated the recorded constraints of %s", w.name())
	}
	if last.Provider != w.address {
		w.changes.addf("moved %s from %s to %s", w.name(), last.Provider.Host, w.address.Host)
	}
}

// replaced returns the old entry of the chosen version, or else the newest old entry. It returns nil for a new provider.
func (w *want) replaced() *lockfile.Entry {
	if len(w.old) == 0 {
		return nil
	}
	if i := slices.IndexFunc(w.old, func(e lockfile.Entry) bool { return e.Version == w.entry.Version }); i >= 0 {
		return &w.old[i]
	}
	return &w.old[len(w.old)-1]
}

func sameRelease(a, b lockfile.Entry) bool { return a.Provider == b.Provider && a.Version == b.Version }
