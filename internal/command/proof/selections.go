package proof

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Move is a selection that a patch changes. A version is "" where the root has none.
type Move struct {
	dependency.Use
	From, To string
	Nested   bool // it is a call inside a downloaded module
}

// comparison compares what one folder selects before a patch with what it selects after, and collects the outcome.
type comparison struct {
	Outcome
	gatherer      *gather.Gatherer
	plan          *Plan
	before, after *facts.Root

	modulesMove bool // a call moves as planned, so the calls and the providers below it may move too
}

// compare returns the selections that differ between two readings of a folder, with a diagnostic for each that is not
// as planned. In a library, only the module calls count.
func compare(ctx context.Context, g *gather.Gatherer, plan *Plan, was, now *facts.Root) Outcome {
	c := &comparison{gatherer: g, plan: plan, before: was, after: now}
	c.compareOwnCalls()
	c.compareNestedCalls()
	if !was.Library {
		c.compareLocked(ctx)
		c.compareUnlocked(ctx)
		c.compareEngine(ctx)
	}
	return c.Outcome
}

// refusef adds a diagnostic about the folder, of the kind [diag.Refused].
func (c *comparison) refusef(remedy, format string, args ...any) {
	c.Diagnostics = append(c.Diagnostics, refusal(c.before, remedy, format, args...))
}

// addError adds the error of a look-up as a diagnostic about the folder.
func (c *comparison) addError(err error) {
	cause := diag.Of(err)
	d := refusal(c.before, cause.Hint, "%s", cause.Message)
	if !cause.Definite() {
		d.Kind = diag.Unanswered
	}
	c.Diagnostics = append(c.Diagnostics, d)
}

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
		_, at := dependency.Selector(was)
		d := refusal(c.before, remedy, format, args...)
		d.Call, d.At = was, new(c.before.Locate(at))
		c.Diagnostics = append(c.Diagnostics, d)
	}
	const unshare = "give that call a line of its own, and run this again"
	if now == nil || now.Source.Parsed().Origin() != was.Source.Parsed().Origin() {
		refusef(unshare, "afterwards, %s would no longer call %s", was.Name, u.Name)
		return
	}
	asked, _ := dependency.Selector(was)
	asks, _ := dependency.Selector(now)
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

// providers returns the providers that the folder has before the patch or after it.
func (c *comparison) providers() []*facts.Provider {
	gone := slices.DeleteFunc(slices.Clone(c.before.Providers), func(p *facts.Provider) bool {
		return c.after.Provider(p.Address) != nil
	})
	return slices.Concat(c.after.Providers, gone)
}

// lockedVersion returns the version of a provider in a root's lock file, or "".
func lockedVersion(r *facts.Root, provider lockfile.Address) string {
	if p := r.Provider(provider); p != nil && p.Entry != nil {
		return p.Entry.Version.String()
	}
	return ""
}

// compareLocked records the moves in the folder's lock file, and refuses each version that is not the planned one.
func (c *comparison) compareLocked(ctx context.Context) {
	var moves []Move
	for _, p := range c.providers() {
		m := Move{
			Use:  dependency.OfProvider(c.before, p),
			From: lockedVersion(c.before, p.Address),
			To:   lockedVersion(c.after, p.Address),
		}
		want, planned := c.plan.entries[providerKey{c.before.Lock.Name, p.Address}]
		if !planned {
			want = m.From
		}
		if m.To != want {
			c.refusef(edit.SeeCheckRemedy, "the lock would have %s at %s, and not at %s",
				m.Name, cmp.Or(m.To, "no version"), cmp.Or(want, "none"))
		} else if m.From != m.To {
			moves = append(moves, m)
		}
	}
	if len(moves) > 0 {
		c.Moves = append(c.Moves, moves...)
		c.checkMovesDespiteGaps(ctx, moves)
	}
}

// IsUnlocked reports whether a root has no lock file in a clean checkout, so that init takes the newest providers
// that its constraints allow.
func IsUnlocked(r *facts.Root) bool {
	return r.Lock.Ignored != nil || r.Lock.File == nil && !r.Lock.Unseen
}

// compareUnlocked does the work of compareLocked for a root that commits no lock file. There, init takes the newest
// version that fits, so an edited constraint can move a provider.
func (c *comparison) compareUnlocked(ctx context.Context) {
	if !IsUnlocked(c.before) || !IsUnlocked(c.after) {
		return
	}
	for _, p := range c.providers() {
		was, now := c.before.Provider(p.Address), c.after.Provider(p.Address)
		want, planned := c.plan.unlocked[providerKey{c.before.Dir, p.Address}]
		if !planned && sameRequirement(was, now) {
			continue // without a look-up
		}
		available := dependency.AvailableFor(ctx, c.gatherer, dependency.OfProvider(c.before, p))
		m := Move{Use: available.Use, From: newestAllowed(available, was), To: newestAllowed(available, now)}
		const remedy = "commit a lock file there, or give the root a constraint of its own that holds it"
		switch {
		case available.Err != nil:
			c.addError(available.Err)
		case planned && m.To != want:
			c.refusef(remedy, "with no lock file in git, init takes the newest %s that fits, which is %s and not %s",
				m.Name, cmp.Or(m.To, "none"), want)
		case m.From == m.To:
		case !planned && !c.modulesMove:
			c.refusef(remedy, "with no lock file in git, %s would move from %s to %s too, which was not asked for",
				m.Name, cmp.Or(m.From, "none"), m.To)
		default:
			c.Moves = append(c.Moves, m)
		}
	}
}

// sameRequirement reports whether a root needs a provider with the same constraints before and after, or not at all.
func sameRequirement(was, now *facts.Provider) bool {
	if !isNeeded(was) || !isNeeded(now) {
		return isNeeded(was) == isNeeded(now)
	}
	return was.Constraints.Set().Normal() == now.Constraints.Set().Normal()
}

// isNeeded reports whether some module requires a provider, which may be nil. One that is only locked is not needed.
func isNeeded(p *facts.Provider) bool { return p != nil && len(p.Requirements) > 0 }

// newestAllowed returns the newest version that a provider's constraints admit. It is "" if there is none, or if
// the provider is not needed.
func newestAllowed(available *dependency.Available, p *facts.Provider) string {
	if !isNeeded(p) {
		return ""
	}
	release, _ := available.Newest(p.Constraints.Set())
	return release.Name
}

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
	available := dependency.AvailableFor(ctx, c.gatherer, dependency.OfEngine(c.before))
	if available.Err != nil {
		c.addError(available.Err)
		return
	}
	if file := c.before.VersionFile; file != nil && file.Request == facts.MinRequired {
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
