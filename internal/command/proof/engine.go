package proof

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/modules"
)

// compareEngine refuses a patch after which the repository's settings choose another version of the engine than the
// plan says, or than before if the plan names none.
func (c *comparison) compareEngine(ctx context.Context) {
	name := c.before.Engine.Name.Title()
	if want, planned := c.plan.engines[c.before.Dir]; planned {
		if c.after.Engine.Version != want.Version {
			c.refusef("change it by hand", "afterwards, the settings would choose %s %s, and not %s",
				name, c.after.Engine.Version, want.Version)
		}
		return
	}
	was, now := engineRange(c.before), engineRange(c.after)
	if was == nil || now == nil || was.Normal() == now.Normal() {
		return
	}
	available := *c.catalog.Available(ctx, dependency.OfEngine(c.before))
	if available.Err != nil {
		c.addError(available.Err)
		return
	}
	if file := c.before.VersionFile; file != nil && file.Request == facts.MinRequired {
		available.Releases = slices.Clone(available.Releases)
		slices.Reverse(available.Releases)
	}
	from, _ := available.Newest(was)
	if to, _ := available.Newest(now); from != to {
		c.refusef("name one version in the root's version file, or move that root too",
			"%s would move from %s to %s too, which was not asked for",
			name, cmp.Or(from.Name, "none"), cmp.Or(to.Name, "none"))
	}
}

// engineRange returns the versions of the engine that the repository's settings and version files allow for a root. It
// returns nil if they leave the choice to the machine.
func engineRange(r *facts.Root) constraint.Set {
	switch file := r.VersionFile; {
	case dependency.PinsEngine(r):
		return constraint.Set{constraint.Of(constraint.Engine, r.Engine.Version.String())}
	case file == nil:
	case file.Request == facts.VersionRange:
		return constraint.Set{constraint.Of(constraint.Engine, file.Allows)}
	case file.Request == facts.LatestAllowed || file.Request == facts.MinRequired:
		return r.RequiredVersion.Where(func(d modules.VersionRequirement) bool { return d.Module.Via == nil }).Set()
	}
	return nil
}
