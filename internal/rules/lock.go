package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

func invalidLock(r *facts.Root) []Hit {
	var hits []Hit
	for _, fault := range r.Lock.Faults {
		advice := fault.Hint
		if r.Lock.Salvageable && advice != "" {
			advice = "or " + advice
		}
		hits = append(hits, Hit{
			Subject:  lockfile.Name,
			At:       r.Locate(diag.Between(fault.Pos, fault.End)),
			Message:  fault.Message,
			Key:      fault.Key,
			Advice:   advice,
			Mendable: r.Lock.Salvageable,
		})
	}
	return hits
}

func lockMissing(r *facts.Root) []Hit {
	if r.Lock.File != nil {
		return nil
	}
	if len(r.Providers) == 0 || r.Lock.Unseen {
		return lockDeleted(r)
	}
	h := Hit{Subject: lockfile.Name, Mendable: true, Command: reselectCommand(r)}
	if pattern := r.Lock.Ignored; pattern != nil {
		h.At, h.Cause = r.Locate(pattern.Pos), "ignored"
		h.Related = note(r, pattern.Pos, "ignores "+pattern.Text)
		h.Message = "there is no lock file, because git ignores it"
		h.Withheld, h.Command = true, ""
		const toCommit = "delete the pattern, run lockaudit fix, and commit the lock files"
		switch {
		case r.KeepsNoLock():
			h.NoteOnly, h.Mendable = true, false
			h.Advice = "nothing, if that is meant; to have every run take the same versions, delete the pattern"
		case r.Configured || r.HasLockfileFlag:
			h.Advice = toCommit + `. For a plain init, write lockfile = "writable" in .lockaudit.hcl`
		default:
			h.Run = []string{"setup"}
			h.Advice = `setup writes lockfile = "writable", for a plain init. Or ` + toCommit
		}
		return []Hit{h}
	}
	nearest := slices.MinFunc(r.Providers, func(a, b *facts.Provider) int {
		return cmp.Compare(depth(a.Requirements[0]), depth(b.Requirements[0]))
	})
	var names []string
	for _, p := range r.Providers {
		names = append(names, name(r, p))
	}
	h.At, h.Cause = site(r, nearest.Requirements[0]).Own, r.Dir
	h.Heading = "there is no lock file"
	h.Message = h.Heading + " for " + text.Some(names, 3)
	return []Hit{h}
}

// depth returns the number of calls between the root and the module that has a requirement.
func depth(d modules.VersionRequirement) int {
	n := 0
	for m := d.Module; m.Via != nil; m = m.Via.Caller {
		n++
	}
	return n
}

func lockIgnored(r *facts.Root) []Hit {
	pattern := r.Lock.Ignored
	if r.Lock.File == nil || pattern == nil || r.KeepsNoLock() {
		return nil
	}
	return []Hit{{
		Subject: lockfile.Name, At: r.Locate(pattern.Pos), Related: note(r, pattern.Pos, "ignores "+pattern.Text),
		Message: "git ignores the lock file, so CI will not see it",
	}}
}

// providerNotLocked reports the needed providers that have no lock entry. It also reports the entries that a change
// removes while an unseen module or the state may still need them.
func providerNotLocked(r *facts.Root) []Hit {
	if !r.Lock.Valid() || len(r.LockedForOtherEngine()) > 0 {
		return nil
	}
	var hits, moved []Hit
	for _, p := range r.Providers {
		if p.Entry != nil || p.Conflict != nil {
			continue
		}
		first := p.Requirements[0]
		h := Hit{Subject: p.Address.String(), At: site(r, first).Own, Blamed: evidence(r, first)}
		h.Message = name(r, p) + " is needed, and is not in the lock file"
		switch first.Origin {
		case tfdir.Implied:
			h.Blamed[0].Note = "implies it, with no source given"
		case tfdir.InState:
			h.Blamed[0].Note = "holds resources of it"
		case tfdir.Declared:
		}
		if next := successor(r, p); next != nil {
			// Locking it would not help: its old address is often gone, and the resources would stay with it.
			h.Advice = fmt.Sprintf("the code now uses %s, so move the resources in the state to it:", name(r, next))
			h.Command = r.Command(facts.ReplaceProvider(p.Address, next.Address))
			moved = append(moved, h)
		} else {
			hits = append(hits, h)
		}
	}
	return slices.Concat(moved, mendedBy(reselectCommand, r, hits), entriesDropped(r), entriesDroppedEarly(r))
}

func lockEntryUnused(r *facts.Root) []Hit {
	if !r.Whole() || r.Graph.Empty || r.Kind == facts.Stack || len(r.LockedForOtherEngine()) > 0 {
		return nil
	}
	var hits []Hit
	for _, p := range r.Providers {
		if len(p.Requirements) == 0 {
			hits = append(hits, Hit{
				Subject: p.Address.String(), At: r.Locate(facts.HeaderOf(p.Entry)),
				Message: name(r, p) + " is locked, and nothing needs it",
				Advice:  unusedAdvice(r, p), Kept: r.StateUnseen, Accepted: AwaitsApply(r.Before, r, p.Address),
			})
		}
	}
	if r.HiddenCode != nil {
		return blameHiddenCode(r, hits)
	}
	return mendedBy(reselectCommand, r, hits)
}

// AwaitsApply reports whether a change takes the last resource of a provider from a root whose state cannot be read.
// Until that change is applied, the resource is in the state, and init needs the entry. before may be nil.
func AwaitsApply(before, after *facts.Root, provider lockfile.Address) bool {
	if !after.StateUnseen || before == nil {
		return false
	}
	was := before.Provider(provider)
	// A module that was not seen may have had some.
	return before.HasResources(provider) || !before.Whole() && was != nil && len(was.Requirements) == 0
}

// unusedAdvice says what to do before the entry is dropped.
func unusedAdvice(r *facts.Root, p *facts.Provider) string {
	if next := successor(r, p); next != nil {
		return fmt.Sprintf("if remote state still holds resources of it, first run state replace-provider %s %s",
			p.Address, next.Address)
	}
	if AwaitsApply(r.Before, r, p.Address) {
		return "run that only after this change is applied: " +
			"until then the state holds resources of it, and init needs the entry"
	}
	isRequired := func(other *facts.Provider) bool { return len(other.Requirements) > 0 }
	if !slices.ContainsFunc(r.Providers, isRequired) && !r.Kind.Assembled() {
		return "if the pipeline copies in the file that needs it, name a stand-in instead: " +
			`generated = { "providers.tf" = "FILE" } in .lockaudit.hcl. ` +
			"If remote state still holds resources of it, apply their removal first"
	}
	return "if remote state still holds resources of it, apply their removal first"
}

func lockConstraintsOutdated(r *facts.Root) []Hit {
	if !r.Whole() || r.Kind == facts.Stack {
		return nil
	}
	var hits []Hit
	for _, p := range r.Providers {
		if p.Entry == nil || len(p.Requirements) == 0 || p.Conflict != nil || r.Stale(p) {
			continue
		}
		if now := p.Constraints.Set().Normal(); now != p.Entry.Constraints {
			hits = append(hits, Hit{
				Subject: p.Address.String(), At: r.Locate(facts.ConstraintsOf(p.Entry)),
				Message: fmt.Sprintf("the lock file records %s for %s, and the configuration has %s",
					quoteOrNone(p.Entry.Constraints), name(r, p), quoteOrNone(now)),
				Heading: "the lock file records other constraints than the configuration has",
			})
		}
	}
	return mendedBy(rehashCommand, r, hits)
}

func quoteOrNone(constraints string) string {
	if constraints == "" {
		return "no constraints"
	}
	return `"` + constraint.Abbreviate(constraints) + `"`
}

// successor returns the provider that has most likely taken the place of one which the code no longer names, or nil.
// That is the only one of the same type that the code does name, in another namespace or at another host.
func successor(r *facts.Root, p *facts.Provider) (next *facts.Provider) {
	inCode := func(p *facts.Provider) bool {
		return slices.ContainsFunc(p.Requirements, func(d modules.VersionRequirement) bool {
			return d.Origin != tfdir.InState
		})
	}
	if inCode(p) {
		return nil
	}
	for _, other := range r.Providers {
		if other.Address.Type == p.Address.Type && inCode(other) {
			if next != nil {
				return nil
			}
			next = other
		}
	}
	return next
}

// blameHiddenCode replaces the hits of unused entries by one for the file whose code a comment has swallowed.
// Removing the entries would not mend that.
func blameHiddenCode(r *facts.Root, hits []Hit) []Hit {
	if len(hits) == 0 {
		return nil
	}
	at := r.Locate(r.HiddenCode.Pos)
	return []Hit{{
		Subject: at.File, At: at, Advice: r.HiddenCode.Hint,
		Message: fmt.Sprintf("%s; that leaves entries in the lock which nothing needs", r.HiddenCode.Message),
	}}
}
