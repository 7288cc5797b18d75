package fix

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/lockfile"
)

// chooser states the problem of one provider's entry for the solver, and words the answer.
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
// Otherwise it takes the newest in the nearest major that fits, unless that loses a platform or the policy forbids it.
func (c chooser) choose(ctx context.Context) (*choice, error) {
	if exact := c.exactChoice(); exact != nil {
		return exact, nil
	}
	published := func(v constraint.Version) bool { return slices.Contains(c.published, v) }
	usable := func(v constraint.Version) bool { return published(v) && (c.job.KeepsDenied || c.denial(v) == nil) }
	newest := c.newestLocked(func(constraint.Version) bool { return true })
	if newest != nil && !published(newest.Version) && c.catalog.Mirror() != nil {
		// The older side of a merge must not win because the mirror has no other.
		return c.leaveWithdrawn(ctx, newest.Version)
	}
	if locked := c.newestLocked(usable); locked != nil {
		return c.keepOrRaise(ctx, locked.Version)
	}
	if denied := c.newestLocked(published); denied != nil {
		return c.leaveDenied(ctx, denied.Version)
	}
	if newest != nil {
		return c.leaveWithdrawn(ctx, newest.Version)
	}
	if len(c.old) > 0 {
		return c.replace(ctx, move{&c.old[len(c.old)-1].Version, solver.BackIfNeeded})
	}
	return c.replace(ctx, move{})
}

// move says which version an entry has to leave, and which way it may go.
type move struct {
	from      *constraint.Version // nil for a new entry
	direction solver.Direction
}

// solve returns the version that an entry moves to, or nil,
// and the obstacles of the releases that the solver has tried.
// platforms returns those that the version must have, and may be nil.
func (c chooser) solve(
	ctx context.Context, m move, platforms func() ([]platform.Platform, error),
) (*choice, []*dependency.Obstacle, error) {
	releases := c.job.releases
	v := releases.NewVariable(c.uses...)
	v.Goal, v.Moves, v.Constraints = solver.Fit, m.direction, c.constraints
	v.Checks = []dependency.Check{releases.Permitted}
	if c.job.upgrades(c.address) {
		v.Goal = solver.Newest
	}
	if m.from != nil {
		v.Current, v.CurrentObstacle = new(dependency.ReleaseOf(*m.from)), new(dependency.Obstacle)
	}
	if platforms != nil {
		ofAnyUse := func(context.Context, dependency.Use) ([]platform.Platform, error) { return platforms() }
		v.Checks = append(v.Checks, releases.HasPackages(ofAnyUse))
	}
	release, found, err := v.Choose(ctx)
	tried := v.Tried(ctx)
	if !found {
		return nil, tried, err
	}
	return &choice{release.Version, c.passedOver(tried)}, tried, nil
}

// passedOver returns sentences that say why some releases were not taken: each violation of the policy, the first whose
// files are gone, and the platforms that the first of the others lacks.
func (c chooser) passedOver(obstacles []*dependency.Obstacle) (lines []string) {
	for _, line := range dependency.PassedOver(where(obstacles, isForbidden)) {
		lines = append(lines, "passed over: "+line)
	}
	if i := slices.IndexFunc(obstacles, isDeleted); i >= 0 {
		lines = append(lines, obstacles[i].Reason)
	}
	if i := slices.IndexFunc(obstacles, lacksPackage); i >= 0 {
		lines = append(lines, c.describeMissing(obstacles[i].Release.Version, obstacles[i].Platforms))
	}
	return lines
}

func isForbidden(o *dependency.Obstacle) bool  { return o.Kind == dependency.Forbidden }
func isDeleted(o *dependency.Obstacle) bool    { return o.Kind == dependency.Unlisted }
func lacksPackage(o *dependency.Obstacle) bool { return o.Kind == dependency.NoPackage }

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

// keepOrRaise chooses for an entry whose locked version fits. It moves the entry only if the user asks for that, or if
// the version was not built for a required platform. The roots may pass as they are, so it never moves down, and never
// to a version with fewer platforms.
func (c chooser) keepOrRaise(ctx context.Context, locked constraint.Version) (*choice, error) {
	stay := &choice{version: locked}
	if newest, _ := c.constraints.Newest(c.published); !locked.LessThan(newest) {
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
	toKeep := sync.OnceValues(func() ([]platform.Platform, error) {
		platforms, err := c.platformsToKeep(ctx)
		if err == nil && len(c.old) > 1 {
			return c.keptByStaying(ctx, locked, platforms)
		}
		return platforms, err
	})
	chosen, tried, err := c.solve(ctx, move{from: &locked}, toKeep)
	switch {
	case chosen != nil:
		chosen.reasons = append(reasons, chosen.reasons...)
		return chosen, nil
	case slices.ContainsFunc(tried, lacksPackage):
		platforms, _ := toKeep()
		newer := "newer version"
		if mirror := c.catalog.Mirror(); mirror != nil {
			newer += " in " + mirror.Name
		}
		c.warnings.addf("%s stays at %s, since no %s has a package for each of %s",
			c.name(), locked, newer, text.Join(platforms))
	default:
		c.warnings.add(c.passedOver(tried)...)
	}
	return stay, err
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
	return text.Union(c.platforms, without(platforms, q.Absent)), nil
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

// leaveWithdrawn chooses for an entry whose locked version fits, but is not published where the roots get it from.
func (c chooser) leaveWithdrawn(ctx context.Context, gone constraint.Version) (*choice, error) {
	m := move{&gone, solver.EitherWay}
	if mirror := c.catalog.Mirror(); mirror != nil { // one that is behind is no reason to go back
		m.direction = solver.Forward
		if newest, found := c.constraints.Newest(c.published); found && newest.LessThan(gone) {
			return nil, diag.Refused.Errorf(mirror.RemedyForLocked(c.name()+" "+gone.String()),
				"%s has no %s %s, and only older versions that fit", mirror.Name, c.name(), gone)
		}
	}
	chosen, err := c.replace(ctx, m)
	if chosen == nil {
		return nil, err
	}
	reason := fmt.Sprintf("%s has no %s %s", c.catalog.Describe(), c.name(), gone)
	if other, found := c.otherRegistryWith(ctx, gone); found {
		reason += fmt.Sprintf(", which %s has", other)
		if c.hadEntryFor(other) && chosen.version.LessThan(gone) { // a change of engine is no reason to go back
			const hint = "write source = %q in each module that needs it; or, to go back to %s, delete the entry"
			return nil, diag.Refused.Errorf(fmt.Sprintf(hint, other.String(), chosen.version), "%s", reason)
		}
	}
	chosen.reasons = append(chosen.reasons, reason)
	return chosen, err
}

// otherRegistryWith returns the provider's address at the other of the engines' two registries, and reports whether the
// roots could take a version from there.
func (c chooser) otherRegistryWith(ctx context.Context, v constraint.Version) (lockfile.Address, bool) {
	r := c.job.roots[0]
	other, versions := c.job.gatherer.Providers.AtOtherRegistry(ctx, r, c.address)
	return other, !r.Rewrites(other) && slices.Contains(versions, v)
}

// replace chooses for an entry with which the roots fail now. It asks for all the platforms of the lock file, or else
// for the provider's own, or else for the required ones. If no version has even those, the rules then name what the
// chosen one lacks.
func (c chooser) replace(ctx context.Context, m move) (*choice, error) {
	anyPlatform, tried, err := c.solve(ctx, m, nil)
	if err == nil && anyPlatform == nil && len(tried) > 0 {
		err = c.allForbiddenError(tried)
	}
	if anyPlatform == nil {
		return nil, err
	}
	own, others, err := c.inheritedCoverage(ctx, c.old)
	if err != nil {
		return nil, err
	}
	for _, platforms := range slices.CompactFunc([][]platform.Platform{
		text.Union(c.platforms, own.used, others.used), text.Union(c.platforms, own.used), c.platforms,
	}, slices.Equal) {
		chosen, _, err := c.solve(ctx, m, func() ([]platform.Platform, error) { return platforms, nil })
		if chosen != nil || err != nil {
			return chosen, err
		}
	}
	return anyPlatform, nil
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
