package fix

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// entryPlan is the work on one provider that the lock file must have. A [chooser] gives it a version,
// and a [hasher] its hashes.
type entryPlan struct {
	job         *job
	address     lockfile.Address
	uses        []dependency.Use
	constraints constraint.Set
	platforms   []platform.Platform // those that any of the roots requires
	requiredAt  diag.Span           // the line that needs the provider, where findings about a new entry point
	// Its entries before the fix: several after a merge, and at the other engine's registry if that engine wrote them.
	old    []lockfile.Entry
	unused bool // no module needs it, and a state that cannot be read may

	// If no version can be chosen, entry is the old entry or nil, and the rules then say what is wrong.
	entry             *lockfile.Entry
	changes, warnings messages
}

// name returns the provider's address as messages show it.
func (ep *entryPlan) name() string { return ep.address.Short(ep.job.engine()) }

// hadEntryFor reports whether one of the old entries has an address, which may be at the other engine's registry.
func (ep *entryPlan) hadEntryFor(provider lockfile.Address) bool {
	return slices.ContainsFunc(ep.old, func(e lockfile.Entry) bool { return e.Provider == provider })
}

// addRoot adds one root's constraints on the provider, and the platforms that it requires.
func (ep *entryPlan) addRoot(r *facts.Root, p *facts.Provider) {
	ep.uses = append(ep.uses, dependency.OfProvider(r, &facts.Provider{Address: ep.address}))
	ep.constraints = append(ep.constraints, p.Constraints.Set()...)
	ep.platforms = text.Union(ep.platforms, r.Platforms)
	if len(p.Requirements) > 0 && !ep.requiredAt.IsValid() {
		ep.requiredAt = p.Requirements[0].Pos
		if call := p.Requirements[0].Module.OwnCall(); call != nil {
			ep.requiredAt = call.Pos
		}
	}
}

// resolve chooses the provider's version and works out its hashes. It leaves the result in ep.entry.
func (ep *entryPlan) resolve(ctx context.Context) error {
	slices.SortStableFunc(ep.old, func(a, b lockfile.Entry) int { return constraint.Compare(a.Version, b.Version) })
	if violation := ep.sourceViolation(); violation != nil {
		return ep.keepWithoutLookup(violation)
	}
	catalog, err := ep.job.catalog(ctx, ep.address)
	if err != nil {
		return err
	}
	published, err := catalog.Versions(ctx)
	if errors.Is(err, diag.ErrOffline) {
		return ep.resolveOffline()
	}
	if err != nil {
		return err
	}
	chosen, err := chooser{ep, catalog, published}.choose(ctx)
	switch {
	case err != nil:
		return err
	case chosen != nil:
		ep.startEntry(*chosen)
		return ep.newHasher().complete(ctx, catalog)
	case len(ep.job.roots) > 1 && len(published) > 0:
		return diag.Refused.Errorf(unshareRemedy,
			"no published version of %s fits all the roots that share a lock", ep.name())
	case len(ep.old) > 0:
		// Without the entry, the rules could not complain of a provider that only an unseen module needs.
		ep.entry = &ep.old[len(ep.old)-1]
	}
	return nil
}

// checkToolPins fails if the entry gets a version that a tool such as Atmos is sure to make init refuse. It warns where
// the pin may not apply, or where the version was locked already.
func (ep *entryPlan) checkToolPins() error {
	stays := slices.ContainsFunc(ep.old, func(e lockfile.Entry) bool { return e.Version == ep.entry.Version })
	for _, r := range ep.job.roots {
		for _, pin := range ep.job.gatherer.Finder.PinsAgainst(r, ep.address, ep.entry.Version) {
			switch {
			case pin.Sure && !stays:
				return diag.Refused.Errorf(pin.Remedy, "%s", pin.Message)
			case pin.Sure || !stays:
				ep.warnings.add(pin.String())
			}
		}
	}
	return nil
}

// newHasher returns a hasher for the entry, which must have its version.
func (ep *entryPlan) newHasher() *hasher {
	takesListed := slices.ContainsFunc(ep.job.roots, func(r *facts.Root) bool { return r.Engine.TakesListedHashes() })
	return &hasher{entryPlan: ep, takesListed: takesListed}
}

// startEntry makes the new entry, with any hashes that the lock file already has for the same version. A hash of
// an unknown scheme stays too, although a plain init drops it when it installs the provider.
func (ep *entryPlan) startEntry(c choice) {
	ep.entry = &lockfile.Entry{Provider: ep.address, Version: c.version, Constraints: ep.constraints.Normal()}
	facts.SetPositions(ep.entry, cmp.Or(ep.requiredAt, diag.Start(ep.job.lockName())))
	for _, e := range ep.old {
		if sameRelease(e, *ep.entry) {
			ep.entry.Hashes = append(ep.entry.Hashes, e.Hashes...)
			ep.entry.Pos, ep.entry.VersionPos, ep.entry.HashesPos = e.Pos, e.VersionPos, e.HashesPos
			ep.entry.End, ep.entry.VersionEnd, ep.entry.HashesEnd = e.End, e.VersionEnd, e.HashesEnd
		}
	}
	ep.entry.Hashes = text.Union(ep.entry.Hashes)
	last := ep.replacedEntry()
	if last != nil && last.Version == c.version && (ep.job.gap != nil || ep.job.onlyStacks()) {
		ep.entry.Constraints = last.Constraints // with a gap, they may come from a module that was not seen
	}
	ep.noteChangesFrom(last)
	ep.changes.add(c.reasons...)
}

// noteChangesFrom records how the new entry differs from the one that it replaces, which is nil for a new provider.
func (ep *entryPlan) noteChangesFrom(last *lockfile.Entry) {
	version := ep.entry.Version
	if last == nil {
		ep.changes.addf("added %s %s", ep.name(), version)
		return
	}
	rival := slices.IndexFunc(ep.old, func(e lockfile.Entry) bool { return e.Version != version })
	switch {
	case last.Version != version:
		ep.changes.addf("moved %s from %s to %s%s",
			ep.name(), last.Version, version, majorChangeNote(last.Version, version))
	case rival >= 0:
		ep.changes.addf("kept %s %s over %s%s",
			ep.name(), version, ep.old[rival].Version, majorChangeNote(ep.old[rival].Version, version))
	case last.Constraints != ep.entry.Constraints:
		ep.changes.addf("updated the recorded constraints of %s", ep.name())
	}
	if version.LessThan(last.Version) {
		ep.warnings.addf("%s goes back to %s, a downgrade, which may refuse a state that %s has written",
			ep.name(), version, last.Version)
	}
	if last.Provider != ep.address {
		ep.changes.addf("moved %s from %s to %s", ep.name(), last.Provider.Host, ep.address.Host)
	}
}

// majorChangeNote returns the words to append to a move between major versions, or "". init accepts such a move, and
// the configuration or the state may not.
func majorChangeNote(from, to constraint.Version) string {
	switch {
	case constraint.SameMajor(from, to):
		return ""
	case from.LessThan(to):
		return ", a newer major version"
	}
	return ", an older major version"
}

// replacedEntry returns the old entry of the chosen version, or else the newest old entry. It returns nil for
// a provider that had none.
func (ep *entryPlan) replacedEntry() *lockfile.Entry {
	if len(ep.old) == 0 {
		return nil
	}
	if i := slices.IndexFunc(ep.old, func(e lockfile.Entry) bool { return e.Version == ep.entry.Version }); i >= 0 {
		return &ep.old[i]
	}
	return &ep.old[len(ep.old)-1]
}

// sameRelease reports whether two entries lock the same version of the same provider.
func sameRelease(a, b lockfile.Entry) bool { return a.Provider == b.Provider && a.Version == b.Version }
