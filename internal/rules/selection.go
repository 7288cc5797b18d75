package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

func staleSelection(r *facts.Root) []Hit {
	hits := staleAfterRewrite(r)
	for _, p := range r.Providers {
		if r.Stale(p) {
			hits = append(hits, staleHit(r, p))
		}
	}
	return mendedBy(reselectCommand, r, hits)
}

// staleHit returns the hit for a provider whose locked version the constraints exclude.
func staleHit(r *facts.Root, p *facts.Provider) Hit {
	locked := p.Entry.Version
	h := Hit{
		Subject: p.Address.String(),
		Message: name(r, p) + " is locked at ",
		Value:   locked.String(),
		Otherwise: "or, with the engine, which moves the other providers too " +
			"and keeps h1: hashes only for the platforms named:",
		Related: note(r, facts.VersionOf(p.Entry), "locked at "+locked.String()),
	}
	blamed := p.Constraints.Excluding(locked)
	if len(blamed) == 0 {
		h.At = r.Locate(facts.VersionOf(p.Entry))
		h.AfterValue = ", a pre-release that no constraint names exactly"
		return h
	}
	h.At, h.Blamed = site(r, blamed[0]).Own, evidence(r, blamed...)
	h.AfterValue = ", which " + excluders(blamed)
	h.Heading = fmt.Sprintf("%s is locked at versions that %s", name(r, p), excluders(blamed))
	if r.Kind == facts.Stack && !slices.ContainsFunc(blamed, inStackFile) {
		const though = ", though a Stack does not enforce a module's constraints"
		h.AfterValue += though
		h.Heading += though
		h.NoteOnly, h.Verdict = true, report.Pass
	}
	return h
}

func inStackFile(d modules.VersionRequirement) bool {
	return filename.IsComponents(d.Pos.Filename) || filename.IsBetaComponents(d.Pos.Filename)
}

func installOutdated(r *facts.Root) []Hit {
	var hits []Hit
	for _, p := range r.Providers {
		// With nothing installed, init has not been run, which is no disagreement.
		if p.Entry == nil || len(p.Requirements) == 0 || len(r.Installed) == 0 || p.Conflict != nil || r.Stale(p) ||
			r.IsInstalled(p) {
			continue
		}
		found := "is not installed"
		if versions := facts.InstalledTexts(r, p); len(versions) > 0 {
			found = "is installed at " + text.Join(versions)
		}
		hits = append(hits, Hit{
			Subject: p.Address.String(),
			At:      r.Locate(facts.VersionOf(p.Entry)),
			Cause:   r.Dir,
			Command: r.Command(facts.Init),
			Message: fmt.Sprintf("%s is locked at %s, and %s", name(r, p), p.Entry.Version, found),
			Heading: "the installed providers are not those that the lock file selects",
		})
	}
	hits = append(hits, localLockOutdated(r)...)
	for _, call := range r.Calls {
		if call.Outdated != "" {
			h := Hit{
				Subject: call.Source.String(), At: r.Site(call.Caller, call.Pos).Own, Command: r.Command(facts.Get),
				Message: call.Name + " has changed since init, which installed ", Value: call.Outdated,
			}
			if r.LockedModules && canInstall(r, call) { // the engine's get would pass over the module lock
				h.Run, h.Command = []string{"install-modules"}, ""
			}
			hits = append(hits, h)
		}
	}
	return hits
}

// localLockOutdated finds the stale entries of a lock file that only this machine has, and that CI is judged without.
func localLockOutdated(r *facts.Root) (hits []Hit) {
	if r.Lock.Local == nil {
		return nil
	}
	here := r.WithLock(r.Lock.Local)
	for _, p := range here.Providers {
		if here.Stale(p) {
			const heading = "a plain init fails on this machine, whose own lock file "
			hits = append(hits, Hit{
				Subject: p.Address.String(),
				At:      r.Locate(facts.VersionOf(p.Entry)),
				Command: r.Command(facts.InitUpgrade),
				Message: heading + "still has " + nameAndVersion(r, p),
				Heading: heading + "is stale",
			})
		}
	}
	return hits
}

func selectionMismatch(r *facts.Root) []Hit {
	if r.Reported == nil || !r.Lock.Valid() || r.Lock.Borrowed {
		return nil
	}
	var hits []Hit
	for _, p := range r.Providers {
		selected, reported := r.Reported.Providers[p.Address]
		if reported == (p.Entry != nil) && (!reported || selected == p.Entry.Version) {
			continue
		}
		h := Hit{
			Subject: p.Address.String(),
			At:      r.Locate(diag.Start(r.Lock.Name)),
			Cause:   r.Dir,
			Command: r.Command(facts.ShowVersion),
		}
		locked, says := "is not locked", "no version"
		if p.Entry != nil {
			h.At = r.Locate(facts.VersionOf(p.Entry))
			locked = "is locked at " + p.Entry.Version.String()
		}
		if reported {
			says = selected.String()
		}
		h.Message = fmt.Sprintf("%s %s, and %s reports %s", name(r, p), locked, r.Engine.Name, says)
		h.Advice = "see whether a wrapper makes the engine read another lock file"
		hits = append(hits, h)
	}
	return hits
}
