package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// edit is a provider's lock entry, with what it was at the base of the change.
type edit struct {
	*facts.Provider
	was *lockfile.Entry
}

// edited makes a rule of a function that looks at each entry that was locked before, and is to stay.
func edited(check func(*facts.Root, edit) (Hit, bool)) func(*facts.Root) []Hit {
	return func(r *facts.Root) []Hit {
		if r.Before == nil {
			return nil
		}
		var hits []Hit
		for _, p := range keptProviders(r) {
			if was := entryBefore(r, p.Address); was != nil {
				if h, found := check(r, edit{p, was}); found {
					h.Subject, h.Cause = p.Address.String(), h.textWithoutValue()
					h.Verdict = cmp.Or(h.Verdict, report.Pass)
					h.Related = []report.Evidence{{Location: h.At}}
					hits = append(hits, h)
				}
			}
		}
		return hits
	}
}

// entryBefore returns a provider's entry at the base of the change, even if it was then under the other engine's
// registry. It returns nil if there was none.
func entryBefore(r *facts.Root, provider lockfile.Address) *lockfile.Entry {
	if r.Before == nil || r.Before.Lock.File == nil {
		return nil
	}
	file := r.Before.Lock.File
	was := file.Entry(provider)
	if twin := provider; was == nil && provider.Host == r.Engine.Name.Host() {
		twin.Host = r.OtherEngine().Host()
		if r.Lock.File.Entry(twin) == nil {
			was = file.Entry(twin)
		}
	}
	return was
}

func (e edit) samePackages() bool {
	return e.was.Provider == e.Address && e.was.Version == e.Entry.Version
}

func (e edit) lost(scheme lockfile.Scheme) []lockfile.Hash {
	return hashesOnlyIn(e.was, e.Entry, scheme)
}

func (e edit) gained(scheme lockfile.Scheme) []lockfile.Hash {
	return hashesOnlyIn(e.Entry, e.was, scheme)
}

// hashesOnlyIn returns the hashes of one scheme that one entry has and another lacks.
func hashesOnlyIn(in, notIn *lockfile.Entry, scheme lockfile.Scheme) []lockfile.Hash {
	return slices.DeleteFunc(slices.Clone(in.Hashes), func(h lockfile.Hash) bool {
		return h.Scheme() != scheme || slices.Contains(notIn.Hashes, h)
	})
}

// replaced reports whether the entry now vouches for other content.
// Locking the same release on another platform does not count, and that changes only the h1.
func (e edit) replaced() bool {
	if !e.samePackages() {
		return false
	}
	lost, gained := e.lost(lockfile.ZH), e.gained(lockfile.ZH)
	if len(lost) == 0 || len(gained) == 0 {
		// A single zh may be that of the manifest, which many releases share. Several zh are a registry's list, and
		// nothing here contradicts that list.
		listed := e.Entry.Count(lockfile.ZH) > 1
		lost, gained = e.lost(lockfile.H1), e.gained(lockfile.H1)
		if listed || len(lost) < e.was.Count(lockfile.H1) {
			return false
		}
	}
	return len(lost) > 0 && len(gained) > 0 &&
		(e.Release == nil || !e.Release.MatchesAny(lost) || !e.Release.MatchesAny(gained))
}

func hashReplaced(r *facts.Root, e edit) (Hit, bool) {
	return Hit{
		At:      r.Locate(facts.HashesOf(e.Entry)),
		Message: nameAndVersion(r, e.Provider) + " has other hashes than before, for the same version",
	}, e.replaced()
}

func platformHashLost(r *facts.Root, e edit) (h Hit, found bool) {
	before, now, lost := e.was.Count(lockfile.H1), e.Entry.Count(lockfile.H1), e.lost(lockfile.H1)
	h.At, h.Platforms = r.Locate(facts.HashesOf(e.Entry)), platformsOf(e, lost)
	entry := nameAndVersion(r, e.Provider)
	switch {
	case e.replaced():
		return h, false
	case len(h.Platforms) > 0 && len(h.Platforms) == len(lost):
		h.Message = fmt.Sprintf("%s has lost its h1: hash for %s", entry, text.Join(h.Platforms))
	case now < before:
		h.Message = fmt.Sprintf("%s has h1: hashes for %s, where the lock had them for %d",
			entry, text.Count(now, "platform"), before)
	case e.samePackages() && len(lost) > 0:
		h.Message = fmt.Sprintf("%s has lost %d of its h1: hashes, and gained others", entry, len(lost))
	}
	return h, h.Message != ""
}

// platformsOf names the platforms that some of an entry's old hashes were for, as far as a look-up has shown that.
func platformsOf(e edit, hashes []lockfile.Hash) []string {
	if e.Release == nil || !e.samePackages() {
		return nil
	}
	return text.Strings(e.Release.PlatformsOf(hashes))
}

// lockDeleted finds a deleted lock file where some modules cannot be seen. The old file is the only
// sign of what they need.
func lockDeleted(r *facts.Root) []Hit {
	if r.Whole() || r.Before == nil || !r.Before.Lock.Valid() || r.Before.Lock.Borrowed ||
		len(r.Before.Lock.File.Entries) == 0 {
		return nil
	}
	return []Hit{{
		Subject: lockfile.Name, At: r.Locate(diag.Start(r.Lock.Name)), Verdict: report.Unknown,
		Message: "the lock file was deleted, and held " + text.Count(len(r.Before.Lock.File.Entries), "provider"),
		Advice:  "restore it, or pass --online to show that no module needs one",
	}}
}

// entriesDropped reports the lock entries that a change removes, where only modules that cannot be seen could have
// needed them. While those modules stay the same, so does what they need.
func entriesDropped(r *facts.Root) (hits []Hit) {
	if r.Before == nil || r.Whole() || !r.Before.Lock.Valid() || r.Before.Engine.Name != r.Engine.Name ||
		!unseenPartsUnchanged(r) {
		return nil
	}
	for _, was := range r.Before.Providers {
		if len(was.Requirements) == 0 && r.Provider(was.Address) == nil {
			at := r.Locate(diag.Start(r.Lock.Name))
			hits = append(hits, Hit{
				Subject:  was.Address.String(),
				At:       at,
				Related:  []report.Evidence{{Location: at}},
				Cause:    "dropped",
				Verdict:  report.Unknown,
				Accepted: true,
				Message:  name(r, was) + " was removed from the lock, and a module that was not seen may still need it",
				Advice:   "restore the entry, or pass --online to show that no module needs it",
			})
		}
	}
	return hits
}

// entriesDroppedEarly reports the lock entries that a change removes together with the provider's last resource.
func entriesDroppedEarly(r *facts.Root) (hits []Hit) {
	if r.Before == nil || !r.Whole() || r.Before.Engine.Name != r.Engine.Name {
		return nil
	}
	for _, was := range r.Before.Providers {
		if was.Entry != nil && r.Provider(was.Address) == nil && AwaitsApply(r.Before, r, was.Address) {
			at := r.Locate(diag.Start(r.Lock.Name))
			hits = append(hits, Hit{
				Subject:  was.Address.String(),
				At:       at,
				Related:  []report.Evidence{{Location: at}},
				Cause:    "early",
				Verdict:  report.Pass,
				Accepted: true,
				Message: name(r, was) +
					" was removed from the lock, and the state may hold resources of it until this change is applied",
				Advice: "restore the entry, and run lockaudit fix " + RemoveUnused + " after the apply",
			})
		}
	}
	return hits
}

// unseenPartsUnchanged reports whether a root has the same gaps and the same remote modules as before the change.
func unseenPartsUnchanged(r *facts.Root) bool {
	alike := func(now, then report.Gap) bool { return now.Reason == then.Reason }
	unseen := slices.DeleteFunc(r.Gaps(), func(g report.Gap) bool { return g.Kind == report.UnverifiedHash })
	return len(moduleChanges(r)) == 0 && slices.EqualFunc(unseen, r.Before.Gaps(), alike)
}

func providerDowngraded(r *facts.Root, e edit) (Hit, bool) {
	return Hit{
		At:         r.Locate(facts.VersionOf(e.Entry)),
		Message:    name(r, e.Provider) + " goes back from ",
		Value:      e.was.Version.String(),
		AfterValue: " to " + e.Entry.Version.String(),
	}, e.Entry.Version.LessThan(e.was.Version)
}
