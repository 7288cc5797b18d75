package dependency

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/modules"
)

// finding is a conflict or a denied release, with the roots that have it from the same lines.
type finding struct {
	key   string // in [facts.Root.Upgrades]
	uses  []Use  // of the provider, the engine or the module that it is about
	roots []*facts.Root

	conflict modules.VersionRequirements // in the first root; nil for a denial
}

// findingsIn returns the conflicts of some roots, and the denied releases that fix cannot leave.
func findingsIn(roots []*facts.Root) (all []*finding) {
	known := map[string]*finding{}
	add := func(key string, u Use, conflict modules.VersionRequirements) {
		cause := key + linesOf(u.Root, conflict)
		if known[cause] == nil {
			known[cause] = &finding{key: key, conflict: conflict}
			all = append(all, known[cause])
		}
		f := known[cause]
		f.uses, f.roots = append(f.uses, u), slices.Compact(append(f.roots, u.Root))
	}
	for _, r := range roots {
		for _, p := range r.Providers {
			if p.Conflict != nil {
				add(p.Address.String(), OfProvider(r, p), p.Conflict)
			}
		}
		if conflict := r.RequiredVersion.Conflict(); conflict != nil {
			add(string(r.Engine.Name), OfEngine(r), conflict)
		}
		for _, v := range r.Violations {
			if v.Kind != policy.Denied || v.Denial.Versions == nil || v.FixMends() {
				continue
			}
			if v.Provider != nil {
				add(v.Release(), OfProvider(r, r.Provider(v.Provider.Address)), nil)
			} else if u, hasReleases := OfCall(r, v.Call); hasReleases && v.Call.Caller.Package == nil {
				add(v.Release(), u, nil)
			}
		}
	}
	return all
}

// isFromMovedCall reports whether a conflict comes in through a call that the change under review has given another
// version or source.
func (f *finding) isFromMovedCall() bool {
	before := f.roots[0].Before
	return before != nil && slices.ContainsFunc(f.conflict, func(member modules.VersionRequirement) bool {
		now := member.Module.OwnCall()
		return now != nil && slices.ContainsFunc(before.Calls, func(was facts.Call) bool {
			isSameCall := was.Name == now.Name && was.Caller.Path() == now.Caller.Path()
			return isSameCall && (was.Source != now.Source || was.Version.Text != now.Version.Text)
		})
	})
}

// linesOf returns the lines of a conflict, as a key.
func linesOf(r *facts.Root, conflict modules.VersionRequirements) (lines string) {
	for _, member := range conflict {
		lines += "\n" + r.Site(member.Module, member.Pos).At.String()
	}
	return lines
}
