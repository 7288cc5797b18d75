package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// reuse is a lock entry with hashes that another release had at the base of the change,
// as a search and replace, a copied file or a bad merge leaves it. Seeing that needs no network.
type reuse struct{ *facts.Provider }

// reuses leaves out the entries that the packages themselves have settled.
func reuses(r *facts.Root) (found []reuse) {
	for _, p := range kept(r) {
		if p.HashesCopiedFrom != nil && !p.LookedUp() && (p.Release == nil || !p.Release.Recognises(reuse{p}.old())) {
			found = append(found, reuse{p})
		}
	}
	return found
}

func (u reuse) old() []lockfile.Hash { return facts.SharedHashes(u.Entry, u.HashesCopiedFrom) }

// relocked reports whether the entry also has a whole set of new hashes, so that the old ones are only left over.
func (u reuse) relocked(platforms int) bool {
	h1, zh := len(only(u.Entry, u.HashesCopiedFrom, lockfile.H1)), len(only(u.Entry, u.HashesCopiedFrom, lockfile.ZH))
	if zh > 1 {
		return h1 >= platforms
	}
	return h1 >= max(platforms, u.HashesCopiedFrom.Count(lockfile.H1))
}

func (u reuse) donor(r *facts.Root) string {
	if u.HashesCopiedFrom.Provider == u.Address {
		return u.HashesCopiedFrom.Version.String()
	}
	return u.HashesCopiedFrom.Provider.Short(r.Engine.Name) + " " + u.HashesCopiedFrom.Version.String()
}

func (u reuse) hit(at report.Location, message string) Hit {
	return Hit{
		Subject: u.Address.String(),
		At:      at,
		Related: []report.Evidence{{Location: at}},
		Message: message,
		Cause:   message,
	}
}

func hashesOfAnotherRelease(r *facts.Root) (hits []Hit) {
	for _, u := range reuses(r) {
		if u.relocked(len(r.Platforms)) {
			continue
		}
		amount := "some of"
		if len(only(u.Entry, u.HashesCopiedFrom, lockfile.H1))+
			len(only(u.Entry, u.HashesCopiedFrom, lockfile.ZH)) == 0 {
			amount = "only"
		}
		h := u.hit(r.Locate(facts.VersionOf(u.Entry)),
			fmt.Sprintf("%s has %s the hashes that %s had", locked(r, u.Provider), amount, u.donor(r)))
		if u.HashesCopiedFrom.Version == u.Entry.Version {
			h.Advice = "delete the entry and run lockaudit fix; or, if the provider was only renamed, pass --online " +
				"to show that its packages are the same"
		}
		hits = append(hits, h)
	}
	return hits
}

func leftOverHashes(r *facts.Root) (hits []Hit) {
	for _, u := range reuses(r) {
		if u.relocked(len(r.Platforms)) {
			message := fmt.Sprintf("%s would also accept %s of %s",
				locked(r, u.Provider), text.Count(len(u.old()), "hash"), u.donor(r))
			hits = append(hits, u.hit(r.Locate(facts.HashesOf(u.Entry)), message))
		}
	}
	return hits
}

// strayHashes reports the h1 hashes that a change has added, and that belong to no package.
func strayHashes(r *facts.Root) (hits []Hit) {
	for _, p := range slices.DeleteFunc(kept(r), func(p *facts.Provider) bool {
		return !p.LookedUp() || mismatched(p)
	}) {
		if strays := p.Published.UnknownHashes; len(strays) > 0 {
			hits = append(hits, Hit{
				Subject: p.Address.String(), At: r.Locate(facts.HashesOf(p.Entry)), Cause: text.Join(strays),
				Related: []report.Evidence{{Location: r.Locate(facts.HashesOf(p.Entry))}},
				Message: fmt.Sprintf("%s would also accept %s, which none of its packages has",
					locked(r, p), text.Some(strays, 1)),
			})
		}
	}
	return hits
}
