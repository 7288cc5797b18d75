package proof

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/lockfile"
)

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
		switch {
		case m.To != want:
			c.refusef(edit.SeeCheckRemedy, "the lock would have %s at %s, and not at %s",
				m.Name, cmp.Or(m.To, "no version"), cmp.Or(want, "none"))
		case m.From != m.To:
			moves = append(moves, m)
		case c.getsLockWithout(p.Address):
			c.Moves = append(c.Moves, m)
		}
	}
	if len(moves) > 0 {
		c.Moves = append(c.Moves, moves...)
		c.checkMovesDespiteGaps(ctx, moves)
	}
}

// getsLockWithout reports whether the folder gets its first lock file, and no longer needs a provider that init took.
func (c *comparison) getsLockWithout(provider lockfile.Address) bool {
	getsLock := IsUnlocked(c.before) && !IsUnlocked(c.after)
	return getsLock && isNeeded(c.before.Provider(provider)) && !isNeeded(c.after.Provider(provider))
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
		hasOwnLock := c.after.Lock.File != nil // git ignores it, and compareLocked has seen to it
		if (!planned || hasOwnLock) && sameRequirement(was, now) {
			continue // without a look-up
		}
		available := c.catalog.Available(ctx, dependency.OfProvider(c.before, p))
		m := Move{Use: available.Use, From: newestAllowed(available, was), To: newestAllowed(available, now)}
		const remedy = "commit a lock file there, or give the root a constraint of its own that holds it"
		switch {
		case available.Err != nil:
			c.addError(available.Err)
		case planned && m.To != want:
			c.refusef(remedy, "with no lock file in git, init takes the newest %s that fits, which is %s and not %s",
				m.Name, cmp.Or(m.To, "none"), want)
		case m.From == m.To, planned && hasOwnLock:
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
