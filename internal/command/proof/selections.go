package proof

import (
	"cmp"
	"context"
	"fmt"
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

// comparison holds what one folder selects before a patch against what it selects after.
type comparison struct {
	Outcome
	gatherer *gather.Gatherer
	plan     *Plan
	was, now *facts.Root

	modulesMove bool // as the plan says, so what they call and require may follow
}

func compare(ctx context.Context, g *gather.Gatherer, plan *Plan, was, now *facts.Root) Outcome {
	c := &comparison{gatherer: g, plan: plan, was: was, now: now}
	c.ownCalls()
	c.nestedCalls()
	if !was.Library {
		c.entries(ctx)
		c.unlocked(ctx)
		c.engine(ctx)
	}
	return c.Outcome
}

func (c *comparison) object(remedy, format string, args ...any) {
	c.Objections = append(c.Objections, Objection{Root: c.was, Reason: fmt.Sprintf(format, args...), Remedy: remedy})
}

func (c *comparison) fail(err error) {
	failure := diag.Of(err)
	c.Objections = append(c.Objections,
		Objection{Root: c.was, Reason: failure.Message, Remedy: failure.Hint, Unanswered: !failure.Definite()})
}

// releaseOf returns what a remote call selects: a version or a commit, or where that is not known, what it asks for.
func releaseOf(call *modules.Call) string {
	if call.Target != nil {
		if release := cmp.Or(call.Target.Package.Version, call.Target.Package.Commit); release != "" {
			return release
		}
	}
	_, asked := call.Pin()
	return asked
}

// nameOf returns what a remote call selects, as people know it.
func nameOf(call *modules.Call) string {
	if pin, tag := call.Pin(); pin == source.Tag {
		return tag
	}
	return releaseOf(call)
}

func useOf(r *facts.Root, call *modules.Call) dependency.Use {
	u, hasReleases := dependency.OfCall(r, call)
	if !hasReleases {
		u.Name, u.Address = call.Source.Parsed().Origin(), call.Source.Parsed().Origin()
	}
	return u
}

// ownCalls pairs the user's own remote calls by their paths from the root, which no edit of a version changes.
func (c *comparison) ownCalls() {
	after := map[string]*modules.Call{}
	for _, call := range c.now.Calls {
		after[call.Caller.Path()+" "+call.Name] = call.Call
	}
	for _, call := range c.was.Calls {
		if now := after[call.Caller.Path()+" "+call.Name]; call.Caller.Package == nil {
			c.ownCall(call.Call, now)
		}
	}
}

func (c *comparison) ownCall(was, now *modules.Call) {
	u := useOf(c.was, was)
	object := func(remedy, format string, args ...any) {
		_, at := dependency.Selector(was)
		c.Objections = append(c.Objections, Objection{
			Root: c.was, Call: was, At: new(c.was.Locate(at)), Reason: fmt.Sprintf(format, args...), Remedy: remedy,
		})
	}
	const unshare = "give that call a line of its own, and run this again"
	if now == nil || now.Source.Parsed().Origin() != was.Source.Parsed().Origin() {
		object(unshare, "afterwards, %s would no longer call %s", was.Name, u.Name)
		return
	}
	asked, _ := dependency.Selector(was)
	asks, _ := dependency.Selector(now)
	want, planned := c.plan.calls[callOf(c.was, was)]
	moves := releaseOf(was) != releaseOf(now)
	switch {
	case !planned && moves:
		object(unshare, "%s would move from %.40s to %.40s too, which was not asked for",
			u.Name, nameOf(was), nameOf(now))
	case planned && asks != want.Selector && asks != asked:
		object(unshare, "%s would ask for %.40s, which is meant for another module on the same line", u.Name, asks)
	case planned && asks != want.Selector:
		object("change it by hand", "%s would still ask for %s, since that is not where its version is decided",
			was.Name, cmp.Or(asks, "any version"))
	case planned && now.Target != nil && releaseOf(now) != want.Release:
		object(unshare, "%s would select %.40s, and not %s", u.Name, nameOf(now), want.Name)
	case planned && (moves || asks != asked):
		c.modulesMove = c.modulesMove || moves
		c.Moves = append(c.Moves, Move{Use: u, From: nameOf(was), To: want.Name})
	}
}

// nestedCalls compares the calls inside downloaded modules as sets, since their paths come and go with those modules.
func (c *comparison) nestedCalls() {
	type release struct{ origin, name string }
	only := func(in, notIn *facts.Root) (calls []*modules.Call) {
		seen := map[release]bool{}
		for i, call := range slices.Concat(notIn.Calls, in.Calls) {
			key := release{call.Source.Parsed().Origin(), releaseOf(call.Call)}
			if call.Caller.Package == nil || seen[key] {
				continue
			}
			seen[key] = true
			if i >= len(notIn.Calls) {
				calls = append(calls, call.Call)
			}
		}
		return calls
	}
	gone, moves := only(c.was, c.now), []Move(nil)
	for _, call := range only(c.now, c.was) {
		m := Move{Use: useOf(c.was, call), To: nameOf(call), Nested: true}
		if i := slices.IndexFunc(gone, func(old *modules.Call) bool {
			return useOf(c.was, old).Name == m.Name
		}); i >= 0 {
			m.From = nameOf(gone[i])
			gone = slices.Delete(gone, i, i+1)
		}
		moves = append(moves, m)
	}
	for _, call := range gone {
		moves = append(moves, Move{Use: useOf(c.was, call), From: nameOf(call), Nested: true})
	}
	if len(moves) > 0 && !c.modulesMove && len(c.Objections) == 0 {
		c.object(edit.SeeCheck, "%s would move too, inside a module that stays", moves[0].Name)
	}
	c.Moves = append(c.Moves, moves...)
}

// providers returns those that the folder has before the patch or after it.
func (c *comparison) providers() []*facts.Provider {
	gone := slices.DeleteFunc(slices.Clone(c.was.Providers), func(p *facts.Provider) bool {
		return c.now.Provider(p.Address) != nil
	})
	return slices.Concat(c.now.Providers, gone)
}

func lockedIn(r *facts.Root, provider lockfile.Address) string {
	if p := r.Provider(provider); p != nil && p.Entry != nil {
		return p.Entry.Version.String()
	}
	return ""
}

// entries compares the versions in the folder's lock file.
func (c *comparison) entries(ctx context.Context) {
	var moves []Move
	for _, p := range c.providers() {
		m := Move{
			Use: dependency.OfProvider(c.was, p), From: lockedIn(c.was, p.Address), To: lockedIn(c.now, p.Address),
		}
		want, planned := c.plan.entries[entry{c.was.Lock.Name, p.Address}]
		if !planned {
			want = m.From
		}
		if m.To != want {
			c.object(edit.SeeCheck, "the lock would have %s at %s, and not at %s",
				m.Name, cmp.Or(m.To, "no version"), cmp.Or(want, "none"))
		} else if m.From != m.To {
			moves = append(moves, m)
		}
	}
	if len(moves) > 0 {
		c.Moves = append(c.Moves, moves...)
		c.doubt(ctx, moves)
	}
}

// IsUnlocked reports whether a root has no lock file in a clean checkout, so that init takes the newest that its
// constraints allow.
func IsUnlocked(r *facts.Root) bool {
	return r.Lock.Ignored != nil || r.Lock.File == nil && !r.Lock.Unseen
}

// unlocked compares what init takes in a root that commits no lock file.
func (c *comparison) unlocked(ctx context.Context) {
	if !IsUnlocked(c.was) || !IsUnlocked(c.now) {
		return
	}
	for _, p := range c.providers() {
		was, now := c.was.Provider(p.Address), c.now.Provider(p.Address)
		want, planned := c.plan.unlocked[entry{c.was.Dir, p.Address}]
		if !planned && isNeeded(was) == isNeeded(now) &&
			(!isNeeded(was) || was.Constraints.Set().Normal() == now.Constraints.Set().Normal()) {
			continue // without a look-up
		}
		offer := dependency.AvailableFor(ctx, c.gatherer, dependency.OfProvider(c.was, p))
		m := Move{Use: offer.Use, From: newestFor(offer, was), To: newestFor(offer, now)}
		const remedy = "commit a lock file there, or give the root a constraint of its own that holds it"
		switch {
		case offer.Err != nil:
			c.fail(offer.Err)
		case planned && m.To != want:
			c.object(remedy, "with no lock file in git, init takes the newest %s that fits, which is %s and not %s",
				m.Name, cmp.Or(m.To, "none"), want)
		case m.From == m.To:
		case !planned && !c.modulesMove:
			c.object(remedy, "with no lock file in git, %s would move from %s to %s too, which was not asked for",
				m.Name, cmp.Or(m.From, "none"), m.To)
		default:
			c.Moves = append(c.Moves, m)
		}
	}
}

func isNeeded(p *facts.Provider) bool { return p != nil && len(p.Requirements) > 0 }

func newestFor(offer *dependency.Available, p *facts.Provider) string {
	if !isNeeded(p) {
		return ""
	}
	release, _ := offer.Selected(p.Constraints.Set())
	return release.Name
}

// engine compares the versions of the engine, as far as the repository chooses them.
func (c *comparison) engine(ctx context.Context) {
	name := c.was.Engine.Name.Title()
	if want, planned := c.plan.engines[c.was.Dir]; planned {
		if c.now.Engine.Version != want.Version {
			c.object("change it by hand", "afterwards, the settings would choose %s %s, and not %s",
				name, c.now.Engine.Version, want.Version)
		}
		return
	}
	was, now := engineRange(c.was), engineRange(c.now)
	if was == nil || now == nil || was.Normal() == now.Normal() {
		return
	}
	offer := dependency.AvailableFor(ctx, c.gatherer, dependency.OfEngine(c.was))
	if offer.Err != nil {
		c.fail(offer.Err)
		return
	}
	if file := c.was.VersionFile; file != nil && file.Request == facts.MinRequired {
		slices.Reverse(offer.Releases)
	}
	from, _ := offer.Selected(was)
	if to, _ := offer.Selected(now); from != to {
		c.object("name one version in the root's version file, or move that root too",
			"%s would move from %s to %s too, which was not asked for",
			name, cmp.Or(from.Name, "none"), cmp.Or(to.Name, "none"))
	}
}

// engineRange returns the versions among which the repository has a root's engine chosen, or nil if it leaves that to
// the machine.
func engineRange(r *facts.Root) constraint.Set {
	switch file := r.VersionFile; {
	case r.Engine.Source == facts.FromConfig || r.Engine.Source == facts.FromVersionFile:
		return constraint.Set{constraint.Of(constraint.Engine, r.Engine.Version.String())}
	case file == nil:
	case file.Request == facts.VersionRange:
		return constraint.Set{constraint.Of(constraint.Engine, file.Allows)}
	case file.Request == facts.LatestAllowed || file.Request == facts.MinRequired:
		return r.RequiredVersion.Where(func(d modules.VersionRequirement) bool { return d.Module.Via == nil }).Set()
	}
	return nil
}
