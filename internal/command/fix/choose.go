package fix

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/lockfile"
)

// chooser chooses the version of one provider's entry.
type chooser struct {
	*entryPlan
	catalog   *registry.Catalog
	published []constraint.Version
}

// choice is a version for an entry.
type choice struct {
	version constraint.Version
	reasons []string // why it was chosen, where the constraints alone do not explain that
}

// choose returns the version for the entry, or nil if none fits. It keeps the locked version where that will do.
// Otherwise it takes what init -upgrade would, unless that loses a platform or the policy forbids it.
func (c chooser) choose(ctx context.Context) (*choice, error) {
	if exact := c.exactChoice(); exact != nil {
		return exact, nil
	}
	published := func(v constraint.Version) bool { return slices.Contains(c.published, v) }
	usable := func(v constraint.Version) bool { return published(v) && c.denial(v) == nil }
	if locked := c.newestLocked(usable); locked != nil {
		return c.keepOrRaise(ctx, locked.Version)
	}
	if denied := c.newestLocked(published); denied != nil {
		return c.leaveDenied(ctx, denied.Version)
	}
	gone := c.newestLocked(func(constraint.Version) bool { return true })
	candidates := c.candidates(nil)
	if gone != nil && c.catalog.Mirrored() && len(candidates) > 0 {
		// A mirror that only has older versions is behind, which is no reason to go back.
		candidates = c.candidates(&gone.Version)
		if len(candidates) == 0 {
			const hint = "add that version to the mirror, or delete the entry to go back to an older one"
			return nil, diag.Refused.Errorf(hint,
				"%s has no %s %s, and only older versions that fit", c.catalog.Describe(), c.name(), gone.Version)
		}
	}
	s, err := c.applyPolicy(ctx, candidates)
	if err != nil {
		return nil, err
	}
	if len(s.permitted) == 0 && len(s.forbidden) > 0 {
		return nil, c.allForbiddenError(s)
	}
	chosen, err := c.chooseReplacement(ctx, s.permitted)
	if chosen == nil {
		return nil, err
	}
	chosen.reasons = append(s.passedOver(chosen.version), chosen.reasons...)
	if gone != nil {
		chosen.reasons = append(chosen.reasons,
			fmt.Sprintf("%s has no %s %s", c.catalog.Describe(), c.name(), gone.Version))
	}
	return chosen, err
}

// newestLocked returns the newest old entry whose version the constraints admit and available accepts, or nil. If the
// job has a gap, a pre-release within the bounds counts too, since a module that was not seen may name it.
func (ep *entryPlan) newestLocked(available func(constraint.Version) bool) *lockfile.Entry {
	for i, e := range slices.Backward(ep.old) {
		isOutside := func(c *constraint.Constraint) bool { return !c.Bounds(e.Version) }
		within := !slices.ContainsFunc(ep.constraints, isOutside)
		if (ep.constraints.Admits(e.Version) || within && ep.job.gap != nil) && available(e.Version) {
			return &ep.old[i]
		}
	}
	return nil
}

// candidates returns the published versions that the constraints admit. With a floor, it returns only those above it.
func (c chooser) candidates(floor *constraint.Version) []constraint.Version {
	return where(c.published, func(v constraint.Version) bool {
		return (floor == nil || floor.LessThan(v)) && c.constraints.Admits(v)
	})
}

// keepOrRaise chooses for an entry whose locked version fits. It moves the entry only if the user asks for that, or if
// the version was not built for a required platform. The roots may pass as they are, so it never moves down, and never
// to a version with fewer platforms.
func (c chooser) keepOrRaise(ctx context.Context, locked constraint.Version) (*choice, error) {
	stay := &choice{version: locked}
	candidates := c.candidates(&locked)
	if len(candidates) == 0 {
		return stay, nil
	}
	var reasons []string
	if !c.job.upgrades(c.address) {
		unbuilt, err := c.unbuiltPlatforms(ctx, locked)
		if err != nil || len(unbuilt) == 0 {
			return stay, err
		}
		reasons = []string{c.describeMissing(locked, unbuilt)}
	}
	if c.job.gap != nil {
		c.warnings.addf("%s stays at %s, since %s", c.name(), locked, c.job.gap.Reason)
		return stay, nil
	}
	s, err := c.applyPolicy(ctx, candidates)
	if err != nil || len(s.permitted) == 0 {
		c.warnings.add(s.passedOver(locked)...)
		return stay, err
	}
	platforms, err := c.platformsToKeep(ctx)
	if err == nil && len(c.old) > 1 {
		platforms, err = c.keptByStaying(ctx, locked, platforms)
	}
	if err != nil {
		return nil, err
	}
	chosen, err := c.newestFor(ctx, s.permitted, platforms)
	if chosen == nil {
		c.warnings.addf("%s stays at %s, since no newer version has a package for each of %s",
			c.name(), locked, text.Join(platforms))
		return stay, err
	}
	chosen.reasons = slices.Concat(reasons, s.passedOver(chosen.version), chosen.reasons)
	return chosen, err
}

// keptByStaying returns the required platforms, and those of the given ones that the locked version has a package for.
// A platform that only the other side of a merge has is no reason to stay on that version.
func (c chooser) keptByStaying(
	ctx context.Context, locked constraint.Version, platforms []platform.Platform,
) ([]platform.Platform, error) {
	q, err := c.catalog.LookUpRelease(ctx, locked, platforms)
	if err != nil {
		return nil, err
	}
	return union(c.platforms, without(platforms, q.Absent)), nil
}

// unbuiltPlatforms returns the required platforms that a version was not built for. A package that a mirror lacks, or
// whose download is broken, does not count.
func (c chooser) unbuiltPlatforms(ctx context.Context, v constraint.Version) ([]platform.Platform, error) {
	q, err := c.catalog.LookUpRelease(ctx, v, c.platforms)
	if err != nil || len(q.Absent) == 0 || c.catalog.Mirrored() {
		return nil, err
	}
	built, err := c.catalog.VersionsFor(ctx, c.platforms)
	if slices.Contains(built, v) {
		return nil, err
	}
	return q.Absent, err
}

// chooseReplacement chooses for an entry that has to move: the newest candidate with all the platforms of the lock
// file, or else with the provider's own, or else with the required ones. If none has even those, it takes the newest,
// and the rules then name what that lacks.
func (c chooser) chooseReplacement(ctx context.Context, candidates []constraint.Version) (*choice, error) {
	newest, found := c.constraints.Newest(candidates)
	if !found {
		return nil, nil
	}
	own, others, err := c.inheritedCoverage(ctx, c.old)
	if err != nil {
		return nil, err
	}
	for _, platforms := range [][]platform.Platform{
		union(c.platforms, own.used, others.used), union(c.platforms, own.used), c.platforms,
	} {
		if chosen, err := c.newestFor(ctx, candidates, platforms); chosen != nil || err != nil {
			return chosen, err
		}
	}
	return &choice{version: newest}, nil
}

// newestFor returns the newest of the candidates that has a package for each platform, or nil.
// It asks about the very newest, since some registries list no platforms, and goes by the list for the others.
func (c chooser) newestFor(
	ctx context.Context, candidates []constraint.Version, platforms []platform.Platform,
) (*choice, error) {
	newest, _ := c.constraints.Newest(candidates)
	q, err := c.catalog.LookUpRelease(ctx, newest, platforms)
	if err != nil || len(q.Absent) == 0 {
		return &choice{version: newest}, err
	}
	built, err := c.catalog.VersionsFor(ctx, platforms)
	older, found := c.constraints.Newest(where(candidates, func(v constraint.Version) bool {
		return v != newest && slices.Contains(built, v)
	}))
	if !found {
		return nil, err
	}
	return &choice{version: older, reasons: []string{c.describeMissing(newest, q.Absent)}}, err
}

// describeMissing returns the sentence that a version has no package for some platforms.
func (c chooser) describeMissing(v constraint.Version, platforms []platform.Platform) string {
	return fmt.Sprintf("%s has no package of %s %s for %s", c.catalog.Describe(), c.name(), v, text.Join(platforms))
}

// exactChoice returns the version that [Options.Exactly] gives the entry, or nil if the choice is left to fix.
func (ep *entryPlan) exactChoice() *choice {
	if ep.job.Exactly == nil {
		return nil
	}
	for _, r := range ep.job.roots {
		if v, chosen := ep.job.Exactly(r, ep.address); chosen {
			return &choice{version: v}
		}
	}
	return nil
}
