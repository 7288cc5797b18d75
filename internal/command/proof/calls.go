package proof

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/modules"
)

// selectedRelease returns the version or the commit that a remote call selects. Where that is not known, it
// returns what the call asks for.
func selectedRelease(call *modules.Call) string {
	if call.Target != nil {
		if release := cmp.Or(call.Target.Package.Version, call.Target.Package.Commit); release != "" {
			return release
		}
	}
	_, asked := call.Pin()
	return asked
}

// releaseName returns what a remote call selects as people know it: by its tag if it is on one.
func releaseName(call *modules.Call) string {
	if pin, tag := call.Pin(); pin == source.Tag {
		return tag
	}
	return selectedRelease(call)
}

// useOf returns a root's use of a module. A source that has no list of releases is named by its origin.
func useOf(r *facts.Root, call *modules.Call) dependency.Use {
	u, hasReleases := dependency.OfCall(r, call)
	if !hasReleases {
		u.Name, u.Address = call.Source.Parsed().Origin(), call.Source.Parsed().Origin()
	}
	return u
}

// compareOwnCalls compares each remote call in the user's own files before and after. It pairs them by their paths from
// the root, which no edit of a version changes.
func (c *comparison) compareOwnCalls() {
	after := map[string]*modules.Call{}
	for _, call := range c.after.Calls {
		after[call.Caller.Path()+" "+call.Name] = call.Call
	}
	for _, call := range c.before.Calls {
		if now := after[call.Caller.Path()+" "+call.Name]; call.Caller.Package == nil {
			c.compareOwnCall(call.Call, now)
		}
	}
}

// compareOwnCall records a call's move if that is as planned. It adds a diagnostic if the call moves unasked, misses
// its target, or is gone, in which case now is nil.
func (c *comparison) compareOwnCall(was, now *modules.Call) {
	u := useOf(c.before, was)
	refusef := func(remedy, format string, args ...any) {
		_, at := facts.Selector(was)
		d := refusal(c.before, remedy, format, args...)
		d.Call, d.At = was, new(c.before.Locate(at))
		c.Diagnostics = append(c.Diagnostics, d)
	}
	const unshare = "give that call a line of its own, and run this again"
	if now == nil || now.Source.Parsed().Origin() != was.Source.Parsed().Origin() {
		refusef(unshare, "afterwards, %s would no longer call %s", was.Name, u.Name)
		return
	}
	asked, _ := facts.Selector(was)
	asks, _ := facts.Selector(now)
	want, planned := c.plan.calls[keyOf(c.before, was)]
	moves := selectedRelease(was) != selectedRelease(now)
	switch {
	case !planned && moves:
		refusef(unshare, "%s would move from %.40s to %.40s too, which was not asked for",
			u.Name, releaseName(was), releaseName(now))
	case planned && asks != want.Selector && asks != asked:
		refusef(unshare, "%s would ask for %.40s, which is meant for another module on the same line", u.Name, asks)
	case planned && asks != want.Selector:
		refusef("change it by hand", "%s would still ask for %s, since that is not where its version is decided",
			was.Name, cmp.Or(asks, "any version"))
	case planned && now.Target != nil && selectedRelease(now) != want.Release:
		refusef(unshare, "%s would select %.40s, and not %s", u.Name, releaseName(now), want.Name)
	case planned && (moves || asks != asked):
		c.modulesMove = c.modulesMove || moves
		c.Moves = append(c.Moves, Move{Use: u, From: releaseName(was), To: want.Name})
	}
}

// compareNestedCalls records the moves of the calls inside downloaded modules, and refuses them if none of the user's
// own calls moves. It compares them as sets, since their paths come and go with those modules.
func (c *comparison) compareNestedCalls() {
	var moves []Move
	gone := nestedCallsOnlyIn(c.before, c.after)
	for _, call := range nestedCallsOnlyIn(c.after, c.before) {
		m := Move{Use: useOf(c.before, call), To: releaseName(call), Nested: true}
		isSameModule := func(old *modules.Call) bool { return useOf(c.before, old).Name == m.Name }
		if i := slices.IndexFunc(gone, isSameModule); i >= 0 {
			m.From = releaseName(gone[i])
			gone = slices.Delete(gone, i, i+1)
		}
		moves = append(moves, m)
	}
	for _, call := range gone {
		moves = append(moves, Move{Use: useOf(c.before, call), From: releaseName(call), Nested: true})
	}
	if len(moves) > 0 && !c.modulesMove && len(c.Diagnostics) == 0 {
		c.refusef(edit.SeeCheckRemedy, "%s would move too, inside a module that stays", moves[0].Name)
	}
	c.Moves = append(c.Moves, moves...)
}

// nestedCallsOnlyIn returns one call for each release that is called from inside a downloaded module in r, and
// from inside none in other.
func nestedCallsOnlyIn(r, other *facts.Root) (calls []*modules.Call) {
	type release struct{ origin, name string }
	seen := map[release]bool{}
	for i, call := range slices.Concat(other.Calls, r.Calls) {
		key := release{call.Source.Parsed().Origin(), selectedRelease(call.Call)}
		if call.Caller.Package == nil || seen[key] {
			continue
		}
		seen[key] = true
		if i >= len(other.Calls) {
			calls = append(calls, call.Call)
		}
	}
	return calls
}
