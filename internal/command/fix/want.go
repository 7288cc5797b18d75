package fix

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/lockfile"
)

// entryPlan is a provider that the lock file must hold. A [chooser] gives it a version, and a [hasher] its hashes.
type entryPlan struct {
	job         *job
	address     lockfile.Address
	constraints constraint.Set
	platforms   []platform.Platform // those that any of the roots requires
	requiredAt  diag.Span           // the line that needs the provider, where findings about a new entry point
	// Its entries now: several after a merge, and at the other engine's registry if that engine wrote them.
	old    []lockfile.Entry
	unused bool // only a state that is out of sight may need it

	// If no version can be chosen, entry is the old entry or nil, and the rules then say what is wrong.
	entry             *lockfile.Entry
	changes, warnings messages
}

func (w *entryPlan) name() string { return w.address.Short(w.job.engine()) }

func (w *entryPlan) hadEntryFor(provider lockfile.Address) bool {
	return slices.ContainsFunc(w.old, func(e lockfile.Entry) bool { return e.Provider == provider })
}

func (w *entryPlan) addRoot(r *facts.Root, p *facts.Provider) {
	w.constraints = append(w.constraints, p.Constraints.Set()...)
	w.platforms = union(w.platforms, r.Platforms)
	if len(p.Requirements) > 0 && !w.requiredAt.IsValid() {
		w.requiredAt = p.Requirements[0].Pos
		if call := p.Requirements[0].Module.OwnCall(); call != nil {
			w.requiredAt = call.Pos
		}
	}
}

func (w *entryPlan) resolve(ctx context.Context) error {
	slices.SortStableFunc(w.old, func(a, b lockfile.Entry) int { return constraint.Compare(a.Version, b.Version) })
	if o := w.sourceViolation(); o != nil {
		return w.keepWithoutLookup(o)
	}
	catalog, err := w.job.catalog(ctx, w.address)
	if err != nil {
		return err
	}
	published, err := catalog.Versions(ctx)
	if errors.Is(err, diag.ErrOffline) {
		return w.resolveOffline()
	} else if err != nil {
		return err
	}
	switch chosen, err := (chooser{w, catalog, published}).choose(ctx); {
	case err != nil:
		return err
	case chosen != nil:
		w.startEntry(*chosen)
		return w.newHasher().complete(ctx, catalog)
	case len(w.job.roots) > 1 && len(published) > 0:
		return diag.Refused.Errorf(unshareRemedy, "no published version of %s fits all the roots that share a lock", w.name())
	case len(w.old) > 0:
		// Without the entry, the rules could not complain of a provider that only an unseen module needs.
		w.entry = &w.old[len(w.old)-1]
	}
	return nil
}

func (w *entryPlan) newHasher() *hasher {
	takesListed := slices.ContainsFunc(w.job.roots, func(r *facts.Root) bool { return r.Engine.TakesListedHashes() })
	return &hasher{entryPlan: w, takesListed: takesListed}
}

// startEntry makes the new entry, with any hashes that the lock file already has for the same version.
func (w *entryPlan) startEntry(c choice) {
	w.entry = &lockfile.Entry{Provider: w.address, Version: c.version, Constraints: w.constraints.Normal()}
	facts.PutAt(w.entry, cmp.Or(w.requiredAt, diag.Start(w.job.lockName())))
	for _, e := range w.old {
		if sameRelease(e, *w.entry) {
			w.entry.Hashes = append(w.entry.Hashes, e.Hashes...)
			w.entry.Pos, w.entry.VersionPos, w.entry.HashesPos = e.Pos, e.VersionPos, e.HashesPos
			w.entry.End, w.entry.VersionEnd, w.entry.HashesEnd = e.End, e.VersionEnd, e.HashesEnd
		}
	}
	w.entry.Hashes = union(w.entry.Hashes)
	last := w.replacedEntry()
	if last != nil && last.Version == c.version && (w.job.gap != nil || w.job.onlyStacks()) {
		w.entry.Constraints = last.Constraints // with a doubt, they may come from a module that was not seen as it is
	}
	w.noteChangesFrom(last)
	w.changes.add(c.reasons...)
}

func (w *entryPlan) noteChangesFrom(last *lockfile.Entry) {
	version := w.entry.Version
	if last == nil {
		w.changes.addf("added %s %s", w.name(), version)
		return
	}
	rival := slices.IndexFunc(w.old, func(e lockfile.Entry) bool { return e.Version != version })
	switch {
	case last.Version != version:
		w.changes.addf("moved %s from %s to %s%s", w.name(), last.Version, version, majorChangeNote(last.Version, version))
	case rival >= 0:
		w.changes.addf("kept %s %s over %s%s",
			w.name(), version, w.old[rival].Version, majorChangeNote(w.old[rival].Version, version))
	case last.Constraints != w.entry.Constraints:
		w.changes.addf("updated the recorded constraints of %s", w.name())
	}
	if last.Provider != w.address {
		w.changes.addf("moved %s from %s to %s", w.name(), last.Provider.Host, w.address.Host)
	}
}

// majorChangeNote points out a move that init accepts, and that the configuration or the state may not.
func majorChangeNote(from, to constraint.Version) string {
	switch {
	case to.Major > from.Major:
		return ", a newer major version"
	case to.Major < from.Major:
		return ", an older major version"
	}
	return ""
}

// replacedEntry returns the old entry of the chosen version, or else the newest old entry. It returns nil for a new
// provider.
func (w *entryPlan) replacedEntry() *lockfile.Entry {
	if len(w.old) == 0 {
		return nil
	}
	if i := slices.IndexFunc(w.old, func(e lockfile.Entry) bool { return e.Version == w.entry.Version }); i >= 0 {
		return &w.old[i]
	}
	return &w.old[len(w.old)-1]
}

func sameRelease(a, b lockfile.Entry) bool { return a.Provider == b.Provider && a.Version == b.Version }

// union returns the items of some lists in order, each once.
func union[T cmp.Ordered](lists ...[]T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func without[T comparable](all, unwanted []T) []T {
	return where(all, func(item T) bool { return !slices.Contains(unwanted, item) })
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
