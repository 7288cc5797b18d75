package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

func invalidLock(r *facts.Root) []hit {
	var hits []hit
	for _, fault := range r.Lock.Faults {
		advice := fault.Hint
		if r.Lock.Salvageable && advice != "" {
			advice = "or " + advice
		}
		hits = append(hits, hit{subject: lockfile.Name, at: r.Locate(fault.Pos), message: fault.Message, advice: advice, mendable: r.Lock.Salvageable})
	}
	return hits
}

func lockMissing(r *facts.Root) []hit {
	if r.Lock.File != nil || r.Lock.Unseen {
		return nil
	} else if len(r.Providers) == 0 {
		return lockDeleted(r)
	}
	h := hit{subject: lockfile.Name, mendable: true, command: reselect(r)}
	if pattern := r.Lock.Ignored; pattern != nil {
		h.at, h.cause, h.related = r.Locate(pattern.Pos), "ignored", note(r, pattern.Pos, "ignores "+pattern.Text)
		h.message = "there is no lock file, because git ignores it"
		h.advice = "then delete the pattern, and commit the locks. Or make them with the engine alone:"
		return []hit{h}
	}
	nearest := slices.MinFunc(r.Providers, func(a, b *facts.Provider) int { return cmp.Compare(depth(a.Needs[0]), depth(b.Needs[0])) })
	var names []string
	for _, p := range r.Providers {
		names = append(names, name(r, p))
	}
	h.at, h.cause = site(r, nearest.Needs[0]).Own, r.Dir
	h.message = "there is no lock file for " + text.Some(names, 3)
	return []hit{h}
}

func depth(d facts.Demand) int {
	n := 0
	for m := d.Module; m.Via != nil; m = m.Via.Caller {
		n++
	}
	return n
}

func lockIgnored(r *facts.Root) []hit {
	pattern := r.Lock.Ignored
	if r.Lock.File == nil || pattern == nil {
		return nil
	}
	return []hit{{
		subject: lockfile.Name, at: r.Locate(pattern.Pos), related: note(r, pattern.Pos, "ignores "+pattern.Text),
		message: "git ignores the lock file, so CI will not see it",
	}}
}

func providerNotLocked(r *facts.Root) []hit {
	if !r.Lock.Valid() || len(r.Foreign()) > 0 {
		return nil
	}
	var hits []hit
	for _, p := range r.Providers {
		if p.Entry != nil || p.Conflict != nil {
			continue
		}
		first := p.Needs[0]
		h := hit{subject: p.Address.String(), at: site(r, first).Own, blamed: evidence(r, first)}
		h.message = name(r, p) + " is needed, and is not in the lock"
		switch first.Origin {
		case modules.Implied:
			h.blamed[0].Note = "implies it, with no source given"
		case modules.InState:
			h.blamed[0].Note = "holds resources of it"
		case modules.Declared:
		}
		hits = append(hits, h)
	}
	return mendedBy(reselect, r, hits)
}

func lockEntryUnused(r *facts.Root) []hit {
	if !r.Whole() || r.Graph.Empty || len(r.Foreign()) > 0 {
		return nil
	}
	var hits []hit
	for _, p := range r.Providers {
		if len(p.Needs) == 0 {
			hits = append(hits, hit{
				subject: p.Address.String(), at: r.Locate(p.Entry.Pos),
				message: name(r, p) + " is locked, and nothing needs it",
				advice:  "if remote state still holds resources of it, apply their removal first. Or, with the engine alone:",
			})
		}
	}
	return mendedBy(reselect, r, hits)
}

func lockConstraintsOutdated(r *facts.Root) []hit {
	var hits []hit
	for _, p := range r.Providers {
		if !r.Whole() || p.Entry == nil || len(p.Needs) == 0 || p.Conflict != nil || r.Stale(p) {
			continue
		}
		if now := p.Demands.Set().Normal(); now != p.Entry.Constraints {
			hits = append(hits, hit{
				subject: p.Address.String(), at: r.Locate(p.Entry.ConstraintsPos),
				message: fmt.Sprintf("the lock records %s for %s, and the configuration has %s", quoteOrNone(p.Entry.Constraints), name(r, p), quoteOrNone(now)),
			})
		}
	}
	return mendedBy(rehash, r, hits)
}

func quoteOrNone(constraints string) string {
	if constraints == "" {
		return "no constraints"
	}
	return `"` + constraint.Brief(constraints) + `"`
}
