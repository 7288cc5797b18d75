package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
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
func edited(check func(*facts.Root, edit) (hit, bool)) func(*facts.Root) []hit {
	return func(r *facts.Root) []hit {
		if r.Before == nil {
			return nil
		}
		var hits []hit
		for _, p := range kept(r) {
			if was := entryBefore(r, p.Address); was != nil {
				if h, found := check(r, edit{p, was}); found {
					h.subject, h.cause, h.verdict = p.Address.String(), h.message, cmp.Or(h.verdict, report.Pass)
					h.related = []report.Evidence{{Location: h.at}}
					hits = append(hits, h)
				}
			}
		}
		return hits
	}
}

// entryBefore follows a provider from the other engine's registry too.
func entryBefore(r *facts.Root, provider lockfile.Address) *lockfile.Entry {
	file := r.Before.Lock.File
	if file == nil {
		return nil
	}
	was := file.Entry(provider)
	if twin := provider; was == nil && provider.Host == r.Engine.Name.Host() {
		if twin.Host = r.OtherEngine().Host(); r.Lock.File.Entry(twin) == nil {
			was = file.Entry(twin)
		}
	}
	return was
}

func (e edit) samePackages() bool {
	return e.was.Provider == e.Address && e.was.Version == e.Entry.Version
}

func (e edit) lost(scheme lockfile.Scheme) []lockfile.Hash { return only(e.was, e.Entry, scheme) }

func (e edit) gained(scheme lockfile.Scheme) []lockfile.Hash { return only(e.Entry, e.was, scheme) }

func only(in, notIn *lockfile.Entry, scheme lockfile.Scheme) []lockfile.Hash {
	return slices.DeleteFunc(slices.Clone(in.Hashes), func(h lockfile.Hash) bool {
		return h.Scheme() != scheme || slices.Contains(notIn.Hashes, h)
	})
}

// replaced tells other content from the same release locked on another platform, which changes only the h1.
func (e edit) replaced() bool {
	if !e.samePackages() {
		return false
	}
	lost, gained := e.lost(lockfile.ZH), e.gained(lockfile.ZH)
	if len(lost) == 0 || len(gained) == 0 {
		// One zh may be the manifest's, which many releases share. More are a registry's list, which nothing here contradicts.
		listed := e.Entry.Count(lockfile.ZH) > 1
		if lost, gained = e.lost(lockfile.H1), e.gained(lockfile.H1); listed || len(lost) < e.was.Count(lockfile.H1) {
			return false
		}
	}
	return len(lost) > 0 && len(gained) > 0 && (e.Release == nil || !e.Release.Recognises(lost) || !e.Release.Recognises(gained))
}

func hashReplaced(r *facts.Root, e edit) (hit, bool) {
	return hit{at: r.Locate(e.Entry.HashesPos), message: locked(r, e.Provider) + " has other hashes than before, for the same version"}, e.replaced()
}

// versionEditedAlone finds, with no network, what a search and replace or a bad merge leaves behind.
// A step back is passed over, since it may undo just that.
func versionEditedAlone(r *facts.Root, e edit) (hit, bool) {
	kept := e.Entry.Count(lockfile.H1) > 0 && len(e.gained(lockfile.H1))+len(e.gained(lockfile.ZH)) == 0
	return hit{
		at: r.Locate(e.Entry.VersionPos), verdict: report.Fail,
		message: fmt.Sprintf("%s has only the hashes that %s had", locked(r, e.Provider), e.was.Version),
	}, kept && e.was.Version.LessThan(e.Entry.Version) && e.Release == nil
}

func platformHashLost(r *facts.Root, e edit) (h hit, found bool) {
	before, now, lost := e.was.Count(lockfile.H1), e.Entry.Count(lockfile.H1), e.lost(lockfile.H1)
	h.at, h.platforms = r.Locate(e.Entry.HashesPos), platformsOf(e, lost)
	switch {
	case e.replaced():
		return h, false
	case len(h.platforms) > 0 && len(h.platforms) == len(lost):
		h.message = fmt.Sprintf("%s has lost its h1: hash for %s", locked(r, e.Provider), text.Join(h.platforms))
	case now < before:
		h.message = fmt.Sprintf("%s has h1: hashes for %s, where the lock had them for %d", locked(r, e.Provider), text.Count(now, "platform"), before)
	case e.samePackages() && len(lost) > 0:
		h.message = fmt.Sprintf("%s has lost %d of its h1: hashes, and gained others", locked(r, e.Provider), len(lost))
	}
	return h, h.message != ""
}

func platformsOf(e edit, hashes []lockfile.Hash) []string {
	if e.Release == nil || !e.samePackages() {
		return nil
	}
	var platforms []string
	for on, p := range e.Release.Packages {
		if p.In(hashes) {
			platforms = append(platforms, string(on))
		}
	}
	return text.Distinct(platforms)
}

// lockDeleted takes the old lock's word for what the modules that cannot be seen need.
func lockDeleted(r *facts.Root) []hit {
	if r.Whole() || r.Before == nil || !r.Before.Lock.Valid() || len(r.Before.Lock.File.Entries) == 0 {
		return nil
	}
	return []hit{{
		subject: lockfile.Name, at: r.Locate(syntax.Start(r.Lock.Name)), verdict: report.Unknown,
		message: "the lock file was deleted, and held " + text.Count(len(r.Before.Lock.File.Entries), "provider"),
		advice:  "restore it, or pass --online to show that no module needs one",
	}}
}

func providerDowngraded(r *facts.Root, e edit) (hit, bool) {
	return hit{
		at: r.Locate(e.Entry.VersionPos), value: e.was.Version.String(),
		message: fmt.Sprintf("%s goes back from {} to %s", name(r, e.Provider), e.Entry.Version),
	}, e.Entry.Version.LessThan(e.was.Version)
}
