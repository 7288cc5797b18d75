package dependency

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/modules"
)

// withEntryChoices returns the roots with the versions that fix would choose for their lock entries, as far as a remedy
// names them. The root before a change under review gets them too, so that an old finding reads the same there.
func withEntryChoices(ctx context.Context, c *Catalog, roots []*facts.Root) ([]*facts.Root, error) {
	if !slices.ContainsFunc(roots, c.needsEntryChoices) {
		return roots, nil
	}
	return gather.Map(ctx, c.gatherer.Run, "remedies", roots, func(r *facts.Root) *facts.Root {
		if !c.needsEntryChoices(r) {
			return r
		}
		r = chooseEntries(ctx, c, r)
		if r.Before != nil {
			r.Before = chooseEntries(ctx, c, r.Before)
		}
		return r
	})
}

// needsEntryChoices reports whether the policy or a platform may stand between a root and what init would take.
func (c *Catalog) needsEntryChoices(r *facts.Root) bool {
	return slices.ContainsFunc(r.Providers, func(p *facts.Provider) bool {
		return p.LookedUp() || needsEntry(r, p) && !c.gatherer.Vetter.HasNoPolicy()
	})
}

// needsEntry reports whether fix would choose a version for a provider.
func needsEntry(r *facts.Root, p *facts.Provider) bool {
	isDenied := func(v facts.Violation) bool {
		return v.Kind == policy.Denied && !v.Ignored && v.Provider != nil && v.Provider.Address == p.Address
	}
	return p.Entry == nil || r.Stale(p) || slices.ContainsFunc(r.Violations, isDenied)
}

// chooseEntries returns a copy of a root in which each provider has the solver's answers.
func chooseEntries(ctx context.Context, c *Catalog, r *facts.Root) *facts.Root {
	r = r.Clone()
	for _, p := range r.Providers {
		e := entry{c, OfProvider(r, p)}
		if needsEntry(r, p) {
			p.Unlockable = e.unlockable(ctx)
		}
		switch {
		case !p.LookedUp():
		case p.Published.Uninstallable != nil && p.Published.Uninstallable.Kind == diag.Deleted:
			p.Published.Replacement = e.inPlaceOfDeleted(ctx)
		case p.Entry != nil:
			p.Published.Upgrade, p.Published.Replacement = e.upgrade(ctx), e.replacement(ctx)
		}
	}
	return r
}

// entry asks the solver about one provider of a root, among the versions that the audit has looked up.
type entry struct {
	catalog *Catalog
	Use
}

// newest returns the newest version that some constraints admit and that passes some checks, or nil. It also returns
// the obstacles of the newer ones. A look-up that fails gives neither, since advice is not worth a gap.
func (e entry) newest(ctx context.Context, allowed constraint.Set, checks ...Check) (*constraint.Version, []*Obstacle) {
	v := e.catalog.NewVariable(e.Use)
	v.listed = &Available{Use: e.Use, Releases: e.catalog.lists.ofVersions(e.Provider.Published.Versions)}
	v.Goal, v.Constraints, v.Checks = solver.Newest, allowed, checks
	switch release, found, err := v.Choose(ctx); {
	case err != nil:
		return nil, nil
	case found:
		return &release.Version, v.Tried(ctx)
	}
	return nil, v.Tried(ctx)
}

// unlockable returns the value of [facts.Provider.Unlockable].
func (e entry) unlockable(ctx context.Context) *policy.Violation {
	p, vetter := e.Provider, e.catalog.gatherer.Vetter
	if vetter.HasNoPolicy() {
		return nil
	}
	if !p.LookedUp() { // only an exact constraint then shows which versions fit
		single, _ := p.Constraints.Intersection().Single()
		if version, err := constraint.ParseVersion(single); err == nil {
			return vetter.Denial(e.Root, p.Address, version)
		}
		return nil
	}
	if permitted, tried := e.newest(ctx, p.Constraints.Set(), e.catalog.Permitted); permitted == nil && len(tried) > 0 {
		return tried[0].Violation
	}
	return nil
}

// upgrade returns the value of [facts.Published.Upgrade].
func (e entry) upgrade(ctx context.Context) *constraint.Version {
	p := e.Provider
	if byInit, found := p.Newest(); !found || p.Published.Violation == nil && !p.Published.LacksPlatform(byInit) {
		return nil
	}
	isNewerAndPortable := func(v constraint.Version) bool {
		return p.Entry.Version.LessThan(v) && !p.Published.LacksPlatform(v)
	}
	to, _ := e.newest(ctx, p.Constraints.Set(), only(isNewerAndPortable), e.catalog.Permitted)
	return to
}

// replacement returns the value of [facts.Published.Replacement].
func (e entry) replacement(ctx context.Context) *constraint.Version {
	p := e.Provider
	isAbsent := func(on platform.Platform) bool { return !p.Release.Has(on) }
	if p.Release == nil || !slices.ContainsFunc(e.Root.Platforms, isAbsent) {
		return nil
	}
	// A list of versions can name a package that the registry then does not have, as for the locked one.
	isOtherAndPortable := func(v constraint.Version) bool {
		return v != p.Entry.Version && slices.Contains(p.Published.Portable, v)
	}
	for _, allowed := range []constraint.Set{p.Constraints.Set(), nil} {
		if to, _ := e.newest(ctx, allowed, only(isOtherAndPortable), e.catalog.Permitted); to != nil {
			return to
		}
	}
	return nil
}

// maxDeleted is how many other releases are tried in place of a deleted one, since all of them may be gone.
const maxDeleted = 8

// inPlaceOfDeleted returns the value of [facts.Published.Replacement] for a release whose files are gone. It takes the
// newest of the same major, and one that the constraints allow if there is any. No module has to move for it.
func (e entry) inPlaceOfDeleted(ctx context.Context) *constraint.Version {
	p := e.Provider
	gone := p.Entry
	if selected := p.Published.Selected; selected != nil {
		gone = selected.Entry
	}
	tried := 0
	isWorthTrying := func(v constraint.Version) bool {
		if v == gone.Version || !constraint.SameMajor(v, gone.Version) {
			return false
		}
		tried++
		return tried <= maxDeleted
	}
	c := e.catalog
	checks := []Check{only(isWorthTrying), c.Permitted, c.HasPackages(RequiredPlatforms), c.hasZips}
	own := e.OwnConstraints()
	ofModules := p.Constraints.Where(func(c modules.VersionRequirement) bool { return !slices.Contains(own, c) })
	for _, allowed := range []constraint.Set{p.Constraints.Set(), ofModules.Set()} {
		if to, _ := e.newest(ctx, allowed, checks...); to != nil {
			return to
		}
	}
	return nil
}

// hasZips is the [Check] that a provider's release still has its zips for the required platforms.
func (c *Catalog) hasZips(ctx context.Context, u Use, r Release) (*Obstacle, error) {
	packages, err := c.gatherer.Providers.Catalog(ctx, u.Root, u.Provider.Address)
	if err != nil {
		return nil, err
	}
	lookup, err := packages.LookUpRelease(ctx, r.Version, u.Root.Platforms)
	if err == nil && lookup.LacksZip(ctx) {
		return &Obstacle{Kind: Unlisted}, nil
	}
	return nil, err
}

// only returns the [Check] that passes the versions which keep accepts, and gives no reason for the others.
func only(keep func(constraint.Version) bool) Check {
	return func(_ context.Context, _ Use, r Release) (*Obstacle, error) {
		if keep(r.Version) {
			return nil, nil
		}
		return &Obstacle{Kind: Excluded}, nil
	}
}
