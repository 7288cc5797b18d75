package dependency

import (
	"context"
	"fmt"
	"math"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/modules"
)

// raise returns the upgrade that takes a provider to where the higher constraint of a conflict is, or nil.
func (r remedy) raise(ctx context.Context) *facts.Upgrade {
	u := r.uses[0]
	if u.Kind != Provider {
		return nil
	}
	target := Target{u.Name, higherSeries(u)}
	if target.Version == "" {
		return nil
	}
	floor := ReleaseOf(r.conflict.Intersection().Floor().At)
	for _, each := range r.uses {
		entry := each.Provider.Entry
		isPast := entry != nil && floor.Version.LessThan(entry.Version) && !target.matcher()(ReleaseOf(entry.Version))
		uneditable, _ := r.editable(ctx, each, floor)
		if uneditable != nil || isPast && !target.isExact() || r.isDenied(ctx, each, target) {
			return nil
		}
	}
	if r.gatherer.Session.Web != nil && !r.works(ctx, nil, target) {
		return nil
	}
	return r.upgrade(target)
}

// isDenied reports whether a target is one release, and the policy denies that for a use.
func (r remedy) isDenied(ctx context.Context, u Use, t Target) bool {
	version, _ := constraint.ParseVersion(t.Version)
	denial, _ := r.NotDenied(ctx, u, ReleaseOf(version))
	return t.isExact() && denial != nil
}

// higherSeries returns the version, or the series such as 6 or 6.4, that the higher constraint of a provider's conflict
// admits. It needs no list of releases. It is "" where a downloaded module excludes it.
func higherSeries(u Use) string {
	p := u.Provider
	floor := p.Conflict.Intersection().Floor()
	if len(p.Conflict) != 2 || floor == nil {
		return ""
	}
	staying := p.Constraints.Where(func(d modules.VersionRequirement) bool {
		own := d.Constraint.Range().Floor()
		return u.Root.Site(d.Module, d.Pos).Downloaded() || own != nil && *own == *floor
	}).Set()
	const last = math.MaxInt32
	major, minor := floor.At.Major, floor.At.Minor
	switch {
	// Nothing has to be downloaded, and no state meets an older provider.
	case p.Entry != nil && staying.Admits(p.Entry.Version):
		return p.Entry.Version.String()
	case staying.Admits(constraint.Version{Major: major, Minor: last}):
		return fmt.Sprint(major)
	case staying.Admits(constraint.Version{Major: major, Minor: minor, Patch: last}):
		return fmt.Sprintf("%d.%d", major, minor)
	case staying.Admits(floor.At):
		return floor.At.String()
	}
	return ""
}
