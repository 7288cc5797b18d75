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

// want is a provider that the lock file must hold. A [chooser] gives it a version, and a [hasher] its hashes.
type want struct {
	job       *job
	address   lockfile.Address
	demands   constraint.Set
	platforms []platform.Platform // those that any of the roots requires
	needed    diag.Span           // the line that needs the provider, where findings about a new entry point
	// Its entries now: several after a merge, and at the other engine's registry if that engine wrote them.
	old    []lockfile.Entry
	unused bool // only a state that is out of sight may need it

	// If no version can be chosen, entry is the old entry or nil, and the rules then say what is wrong.
	entry             *lockfile.Entry
	changes, warnings lines
}

func (w *want) name() string { return w.address.Short(w.job.engine()) }

func (w *want) had(provider lockfile.Address) bool {
	return slices.ContainsFunc(w.old, func(e lockfile.Entry) bool { return e.Provider == provider })
}

func (w *want) addRoot(r *facts.Root, p *facts.Provider) {
	w.demands = append(w.demands, p.Constraints.Set()...)
	w.platforms = union(w.platforms, r.Platforms)
	if len(p.Requirements) > 0 && !w.needed.IsValid() {
		w.needed = p.Requirements[0].Pos
		if call := p.Requirements[0].Module.OwnCall(); call != nil {
			w.needed = call.Pos
		}
	}
}

func (w *want) settle(ctx context.Context) error {
	slices.SortStableFunc(w.old, func(a, b lockfile.Entry) int { return constraint.Compare(a.Version, b.Version) })
	if o := w.notAllowed(); o != nil {
		return w.settleUnasked(o)
	}
	catalog, err := w.job.catalog(ctx, w.address)
	if err != nil {
		return err
	}
	published, err := catalog.Versions(ctx)
	if errors.Is(err, diag.ErrOffline) {
		return w.settleOffline()
	} else if err != nil {
		return err
	}
	switch chosen, err := (chooser{w, catalog, published}).choose(ctx); {
	case err != nil:
		return err
	case chosen != nil:
		w.start(*chosen)
		return w.hasher().settle(ctx, catalog)
	case len(w.job.roots) > 1 && len(published) > 0:
		return diag.Refused.Errorf(unshare, "no published version of %s fits all the roots that share a lock", w.name())
	case len(w.old) > 0:
		// Without the entry, the rules could not complain of a provider that only an unseen module needs.
		w.entry = &w.old[len(w.old)-1]
	}
	return nil
}

func (w *want) hasher() *hasher {
	takesListed := slices.ContainsFunc(w.job.roots, func(r *facts.Root) bool { return r.Engine.TakesListedHashes() })
	return &hasher{want: w, takesListed: takesListed}
}

// start makes the new entry, with any hashes that the lock file already has for the same version.
func (w *want) start(c choice) {
	w.entry = &lockfile.Entry{Provider: w.address, Version: c.version, Constraints: w.demands.Normal()}
	facts.PutAt(w.entry, cmp.Or(w.needed, diag.Start(w.job.name())))
	for _, e := range w.old {
		if sameRelease(e, *w.entry) {
			w.entry.Hashes = append(w.entry.Hashes, e.Hashes...)
			w.entry.Pos, w.entry.VersionPos, w.entry.HashesPos = e.Pos, e.VersionPos, e.HashesPos
			w.entry.End, w.entry.VersionEnd, w.entry.HashesEnd = e.End, e.VersionEnd, e.HashesEnd
		}
	}
	w.entry.Hashes = union(w.entry.Hashes)
	last := w.replaced()
	if last != nil && last.Version == c.version && (w.job.doubt != nil || w.job.onlyStacks()) {
		w.entry.Constraints = last.Constraints // with a doubt, they may come from a module that was not seen as it is
	}
	w.noteChangesFrom(last)
	w.changes.add(c.reasons...)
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
		w.changes.addf("moved %s from %s to %s%s", w.name(), last.Version, version, crossing(last.Version, version))
	case rival >= 0:
		w.changes.addf("kept %s %s over %s%s",
			w.name(), version, w.old[rival].Version, crossing(w.old[rival].Version, version))
	case last.Constraints != w.entry.Constraints:
		w.changes.addf("updated the recorded constraints of %s", w.name())
	}
	if last.Provider != w.address {
		w.changes.addf("moved %s from %s to %s", w.name(), last.Provider.Host, w.address.Host)
	}
}

// crossing points out a move that init accepts, and that the configuration or the state may not.
func crossing(from, to constraint.Version) string {
	switch {
	case to.Major > from.Major:
		return ", a newer major version"
	case to.Major < from.Major:
		return ", an older major version"
	}
	return ""
}

// replaced returns the old entry of the chosen version, or else the newest old entry. It returns nil for a new
// provider.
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
