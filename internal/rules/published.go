package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
)

func versionUnavailable(r *facts.Root) []hit {
	hits := slices.DeleteFunc(faults(modules.Unavailable)(r), func(h hit) bool { // an empty intersection is the cause
		return slices.ContainsFunc(r.Calls, func(c facts.Call) bool {
			return c.Demands.Conflict() != nil && r.Site(c.Caller, c.Pos).At == h.blamed[0].Location
		})
	})
	for _, p := range r.Providers {
		if !p.LookedUp() || len(p.Needs) == 0 && !slices.Contains(kept(r), p) || p.Conflict != nil {
			continue
		}
		if h, found := unavailable(r, p); found {
			h.subject = p.Address.String()
			hits = append(hits, h)
		}
	}
	return hits
}

func unavailable(r *facts.Root, p *facts.Provider) (h hit, found bool) {
	published := p.Published
	_, satisfiable := p.Newest()
	switch {
	case len(published.Versions) == 0:
		h = hit{at: r.Place(p), cause: "unknown", message: fmt.Sprintf("%s has no provider %s", published.Where, name(r, p))}
		h.advice = "correct its source, or supply a token that can see it"
		if published.Where == "" {
			h.message, h.advice = "no method in provider_installation covers "+name(r, p), "include it in one, in the CLI config file"
		}
		if len(p.Needs) > 0 {
			h.at, h.related = site(r, p.Needs[0]).Own, evidence(r, p.Needs[0])
		}
	case !satisfiable && len(p.Demands) > 0 && (r.Whole() || p.Entry == nil || r.Stale(p)):
		blamed := unsatisfiable(p)
		h = hit{at: site(r, blamed[0]).Own, blamed: evidence(r, blamed...), advice: fmt.Sprintf("allow a published one: the newest is %s", published.Versions[len(published.Versions)-1])}
		h.message = fmt.Sprintf("%s has no version of %s in the range %s", published.Where, name(r, p), blamed.Set().Range())
	case p.Entry != nil && !r.Stale(p) && !slices.Contains(published.Versions, p.Entry.Version):
		h = hit{at: r.Place(p), cause: p.Entry.Version.String(), related: note(r, p.Entry.VersionPos, "locked here"), mendable: true, command: upgrade(r)}
		h.message = fmt.Sprintf("%s is locked, and %s does not have that version", locked(r, p), published.Where)
	case published.Refusal != nil:
		h = hit{at: r.Place(p), cause: p.Entry.Version.String(), related: note(r, p.Entry.VersionPos, "locked here")}
		h.message, h.advice = published.Refusal.Reason, published.Refusal.Remedy
	default:
		return h, false
	}
	return h, true
}

// unsatisfiable drops each demand that is not needed to exclude every published version.
func unsatisfiable(p *facts.Provider) facts.Demands {
	blamed := p.Demands
	for i := len(blamed) - 1; i >= 0 && len(blamed) > 1; i-- {
		rest := slices.Delete(slices.Clone(blamed), i, i+1)
		if !slices.ContainsFunc(p.Published.Versions, func(v constraint.Version) bool { return len(rest.Excluding(v)) == 0 }) {
			blamed = rest
		}
	}
	return blamed
}

func platformUnavailable(r *facts.Root) []hit {
	var hits []hit
	for _, p := range kept(r) {
		if p.Release == nil {
			continue
		}
		if absent := slices.DeleteFunc(slices.Clone(r.Platforms), p.Release.Has); len(absent) > 0 {
			hits = append(hits, hit{
				subject: p.Address.String(), at: r.Place(p), cause: fmt.Sprint(p.Entry.Version, absent),
				message:   fmt.Sprintf("%s has no package of %s for %s", p.Published.Where, locked(r, p), text.Join(absent)),
				platforms: text.Strings(absent),
			})
		}
	}
	return hits
}

func upgradeAvailable(r *facts.Root) []hit {
	var hits []hit
	for _, p := range r.Providers {
		if !r.Whole() || !p.LookedUp() || p.Release == nil {
			continue
		}
		newest, ok := p.Newest()
		if !ok || !p.Entry.Version.LessThan(newest) {
			continue
		}
		h := hit{
			subject: p.Address.String(), at: r.Place(p), cause: newest.String(), value: p.Entry.Version.String(),
			message: fmt.Sprintf("init -upgrade would move %s from {} to %s", name(r, p), newest), upgrade: name(r, p),
		}
		if beyond, holders := p.Beyond(); len(holders) > 0 {
			h.message += fmt.Sprintf("; the newest release, %s, is held back", beyond)
			h.related = evidence(r, holders...)
		}
		hits = append(hits, h)
	}
	return mendedBy(upgrade, r, hits)
}
