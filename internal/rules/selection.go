package rules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

func staleSelection(r *facts.Root) []hit {
	var hits []hit
	for _, p := range r.Providers {
		if !r.Stale(p) {
			continue
		}
		locked := p.Entry.Version
		h := hit{
			subject: p.Address.String(), value: locked.String(),
			advice:  "or, with the engine, which moves the other providers too and keeps h1: hashes only for the platforms named:",
			related: note(r, p.Entry.VersionPos, "locked at "+locked.String()),
		}
		if blamed := p.Demands.Excluding(locked); len(blamed) > 0 {
			h.at, h.blamed = site(r, blamed[0]).Own, evidence(r, blamed...)
			h.message = fmt.Sprintf("%s is locked at {}, which %s", name(r, p), excluders(blamed))
		} else {
			h.at = r.Locate(p.Entry.VersionPos)
			h.message = fmt.Sprintf("%s is locked at {}, a pre-release that no constraint names exactly", name(r, p))
		}
		hits = append(hits, h)
	}
	return mendedBy(reselect, r, hits)
}

func installOutdated(r *facts.Root) []hit {
	var hits []hit
	for _, p := range r.Providers {
		// With nothing installed, init has not been run, which is no disagreement.
		if p.Entry == nil || len(p.Needs) == 0 || len(r.Installed) == 0 || p.Conflict != nil || r.Stale(p) || r.IsInstalled(p) {
			continue
		}
		found := "is not installed"
		if versions := r.Installed[p.Address]; len(versions) > 0 {
			found = "is installed at " + text.Join(versionTexts(versions))
		}
		hits = append(hits, hit{
			subject: p.Address.String(), at: r.Locate(p.Entry.VersionPos), cause: r.Dir, command: r.Command("init -backend=false"),
			message: fmt.Sprintf("%s is locked at %s, and %s", name(r, p), p.Entry.Version, found),
		})
	}
	for _, call := range r.Calls {
		if call.Outdated != "" {
			hits = append(hits, hit{
				subject: call.Source.String(), at: r.Site(call.Caller, call.Pos).Own, command: r.Command("get"),
				message: call.Name + " has changed since init, which installed {}", value: call.Outdated,
			})
		}
	}
	return hits
}

func selectionMismatch(r *facts.Root) []hit {
	if r.Reported == nil || !r.Lock.Valid() || r.Lock.Borrowed {
		return nil
	}
	var hits []hit
	for _, p := range r.Providers {
		selected, reported := r.Reported.Providers[p.Address]
		if reported == (p.Entry != nil) && (!reported || selected == p.Entry.Version) {
			continue
		}
		h := hit{subject: p.Address.String(), at: r.Locate(syntax.Start(r.Lock.Name)), cause: r.Dir, command: r.Command("version -json")}
		locked, says := "is not locked", "no version"
		if p.Entry != nil {
			h.at, locked = r.Locate(p.Entry.VersionPos), "is locked at "+p.Entry.Version.String()
		}
		if reported {
			says = selected.String()
		}
		h.message = fmt.Sprintf("%s %s, and %s reports %s", name(r, p), locked, r.Engine.Name, says)
		h.advice = "see whether a wrapper makes the engine read another lock file"
		hits = append(hits, h)
	}
	return hits
}
