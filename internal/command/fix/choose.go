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

// chooser is the one place where a provider's version is chosen.
type chooser struct {
	*entryPlan
	catalog   *registry.Catalog
	published []constraint.Version
}

// choice is a version for an entry.
type choice struct {
	version constraint.Version
	reasons []string // what the constraints alone do not explain
}

// choose keeps the locked version where it will do. Otherwise it takes what init -upgrade would, unless that loses a
// platform or the policy forbids it. It returns nil if no version fits.
func (c chooser) choose(ctx context.Context) (*choice, error) {
	if told := c.exactChoice(); told != nil {
		return told, nil
	}
	published := func(v constraint.Version) bool { return slices.Contains(c.published, v) }
	if held := c.newestLocked(func(v constraint.Version) bool { return published(v) && c.denial(v) == nil }); held != nil {
		return c.keepOrRaise(ctx, held.Version)
	} else if denied := c.newestLocked(published); denied != nil {
		return c.leaveDenied(ctx, denied.Version)
	}
	gone := c.newestLocked(func(constraint.Version) bool { return true })
	candidates := c.candidates(nil)
	if gone != nil && c.catalog.Mirrored() && len(candidates) > 0 {
		// A mirror that only has older versions is behind, which is no reason to go back.
		candidates = c.candidates(&gone.Version)
		if len(candidates) == 0 {
			return nil,
				diag.Refused.Errorf("add that version to the mirror, or delete the entry to go back to an older one",
					"%s has no %s %s, and only older versions that fit", c.catalog.Where(), c.name(), gone.Version)
		}
	}
	s, err := c.applyPolicy(ctx, candidates)
	if err != nil {
		return nil, err
	} else if len(s.permitted) == 0 && len(s.forbidden) > 0 {
		return nil, c.allForbiddenError(s)
	}
	chosen, err := c.chooseReplacement(ctx, s.permitted)
	if chosen == nil {
		return nil, err
	}
	chosen.reasons = append(s.passedOver(chosen.version), chosen.reasons...)
	if gone != nil {
		chosen.reasons = append(chosen.reasons,
			fmt.Sprintf("%s has no %s %s", c.catalog.Where(), c.name(), gone.Version))
	}
	return chosen, err
}

// newestLocked returns the newest old entry whose version the roots still admit and that can be had, or nil.
// Where there is a doubt, a pre-release may stay, since a module that was not seen may name it.
func (w *entryPlan) newestLocked(available func(constraint.Version) bool) *lockfile.Entry {
	for i, e := range slices.Backward(w.old) {
		within := !slices.ContainsFunc(w.constraints, func(c *constraint.Constraint) bool { return !c.Bounds(e.Version) })
		if (w.constraints.Admits(e.Version) || within && w.job.gap != nil) && available(e.Version) {
			return &w.old[i]
		}
	}
	return nil
}

// candidates returns the versions that an entry may move to. With a floor, it returns only those above it.
func (c chooser) candidates(floor *constraint.Version) []constraint.Version {
	return where(c.published, func(v constraint.Version) bool {
		return (floor == nil || floor.LessThan(v)) && c.constraints.Admits(v)
	})
}

// keepOrRaise moves a version that fits only if the user asks for that, or if it was not built for a required platform.
// The roots may pass with it, so it never moves down, and never to a version with fewer platforms.
func (c chooser) keepOrRaise(ctx context.Context, held constraint.Version) (*choice, error) {
	stay, candidates, asked := &choice{version: held}, c.candidates(&held), c.job.upgrades(c.address)
	if len(candidates) == 0 {
		return stay, nil
	}
	var reasons []string
	if !asked {
		unbuilt, err := c.unbuiltPlatforms(ctx, held)
		if err != nil || len(unbuilt) == 0 {
			return stay, err
		}
		reasons = []string{c.describeMissing(held, unbuilt)}
	}
	if c.job.gap != nil {
		c.warnings.addf("%s stays at %s, since %s", c.name(), held, c.job.gap.Reason)
		return stay, nil
	}
	s, err := c.applyPolicy(ctx, candidates)
	if err != nil || len(s.permitted) == 0 {
		c.warnings.add(s.passedOver(held)...)
		return stay, err
	}
	platforms, err := c.platformsToKeep(ctx)
	if err == nil && len(c.old) > 1 {
		platforms, err = c.keptByStaying(ctx, held, platforms)
	}
	if err != nil {
		return nil, err
	}
	chosen, err := c.newestFor(ctx, s.permitted, platforms)
	if chosen == nil {
		c.warnings.addf("%s stays at %s, since no newer version has a package for each of %s",
			c.name(), held, text.Join(platforms))
		return stay, err
	}
	chosen.reasons = slices.Concat(reasons, s.passedOver(chosen.version), chosen.reasons)
	return chosen, err
}

// platformsToKeep returns the required platforms, and those on which the old entry may let a root pass.
func (c chooser) platformsToKeep(ctx context.Context) ([]platform.Platform, error) {
	own, _, err := c.inheritedCoverage(ctx, c.old)
	if own.guessed {
		return union(c.platforms, own.used, own.optional), err
	}
	return union(c.platforms, own.used), err
}

// keptByStaying leaves out each platform that only the other side of a merge has, since holding the version would not
// keep it.
func (c chooser) keptByStaying(
	ctx context.Context, held constraint.Version, platforms []platform.Platform,
) ([]platform.Platform, error) {
	q, err := c.catalog.LookUpRelease(ctx, held, platforms)
	if err != nil {
		return nil, err
	}
	return union(c.platforms, without(platforms, q.Absent)), nil
}

// unbuiltPlatforms returns the required platforms that a version was not built for. A mirror or a broken download does not show
// that.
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

// chooseReplacement chooses for an entry that has to move: the newest version with every platform, or else with those that matter
// most. If none has even the required ones, it takes the newest, and the rules then name what that lacks.
func (c chooser) chooseReplacement(ctx context.Context, candidates []constraint.Version) (*choice, error) {
	newest, found := c.constraints.Newest(candidates)
	if !found {
		return nil, nil
	}
	own, beside, err := c.inheritedCoverage(ctx, c.old)
	if err != nil {
		return nil, err
	}
	for _, platforms := range [][]platform.Platform{
		union(c.platforms, own.used, beside.used), union(c.platforms, own.used), c.platforms,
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

func (c chooser) describeMissing(v constraint.Version, platforms []platform.Platform) string {
	return fmt.Sprintf("%s has no package of %s %s for %s", c.catalog.Where(), c.name(), v, text.Join(platforms))
}
