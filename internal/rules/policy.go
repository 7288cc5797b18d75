package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/report"
)

// objections makes the rule that reports one kind of the policy's objections.
func objections(kind policy.Kind) func(*facts.Root) []Hit {
	return func(r *facts.Root) (hits []Hit) {
		for _, o := range r.Violations {
			if o.Kind == kind {
				hits = append(hits, objectionHit(r, o))
			}
		}
		return hits
	}
}

func objectionHit(r *facts.Root, o facts.Violation) Hit {
	h := Hit{Subject: o.Address.String(), At: o.Place(r), Message: o.String(), Advice: o.Remedy()}
	if o.Provider != nil {
		h.Subject = o.Provider.Address.String()
	}
	h.Related = objectionLines(r, o)
	if o.Entry() == nil && r.Site(o.Line()).Downloaded() {
		h.Advice = "call a version of the downloaded module that does without it; or " + h.Advice
	}
	if o.Kind == policy.Denied && o.Provider != nil {
		h.Mendable, h.Advice = wayOffDenied(r, o)
	}
	if o.OfBase {
		h.Mendable = false
		h.Advice = "the policy from before this change still counts, so merge the change to the policy by itself first"
	}
	h.Cause = h.Message + "\n" + h.Advice
	return h
}

// objectionLines shows the user's own line, and then the line that asks for the source if that is another one.
func objectionLines(r *facts.Root, o facts.Violation) []report.Evidence {
	own := report.Evidence{Location: o.Place(r)}
	m, pos := o.Line()
	if m == nil {
		return []report.Evidence{own}
	}
	s := r.Site(m, pos)
	line := report.Evidence{Location: s.At, Via: s.Via}
	switch {
	case o.Call != nil:
		line.Note = o.Call.Label()
	case o.Entry() != nil:
		own.Note, line = "locked here", evidence(r, o.Provider.Requirements[0])[0]
	case o.Provider.Requirements[0].Origin == tfdir.Implied:
		line.Note = "has no source, so it means " + name(r, o.Provider)
	}
	if line.Location == own.Location {
		return []report.Evidence{line}
	}
	return []report.Evidence{own, line}
}

// wayOffDenied says whether fix can move a provider off a denied version, and otherwise what has to be done.
func wayOffDenied(r *facts.Root, o facts.Violation) (mendable bool, advice string) {
	p := o.Provider
	if o.Denial.Versions == nil {
		return false, o.Remedy()
	}
	demands := p.Constraints.Set()
	cornered := o.Denial.Covers(demands)
	if p.LookedUp() {
		cornered = !slices.ContainsFunc(p.Published.Versions, func(v constraint.Version) bool {
			return demands.Admits(v) && !o.Denial.Versions.Bounds(v)
		})
	}
	if cornered || p.Entry == nil {
		return false, "the constraints admit no other version: change them, or run lockaudit upgrade " + name(r, p) +
			"@VERSION"
	}
	return true, ""
}

// upgradesForbidden is upgrade-available for the providers that init -upgrade would move to a version which the policy
// forbids.
func upgradesForbidden(r *facts.Root) (hits []Hit) {
	for _, p := range r.Providers {
		if !r.Whole() || !p.LookedUp() || p.Published.Violation == nil {
			continue
		}
		h := Hit{
			Subject: p.Address.String(),
			At:      r.Place(p),
			Value:   p.Entry.Version.String(),
			Advice:  "do not run init -upgrade, which knows nothing of the policy",
		}
		h.Message = fmt.Sprintf("init -upgrade would move %s from {} to a release that the policy rules out: %s",
			name(r, p), p.Published.Violation)
		if to := p.Published.Permitted; to != nil {
			h.Message = fmt.Sprintf("%s can move from {} to %s, and no further: %s",
				name(r, p), to, p.Published.Violation)
			if lacksPlatform(p, *to) {
				h.Message += fmt.Sprintf("; %s lacks a required platform", to)
			} else {
				h.Mendable, h.Upgrade = true, name(r, p)
			}
		}
		h.Cause = h.Message
		hits = append(hits, h)
	}
	return hits
}

// vetted is the Needs of a policy's rule. Where something could not be held against the policy, an ignore may be what
// lets it pass.
func vetted(rule string) func(*facts.Root) bool {
	return func(r *facts.Root) bool {
		return (r.Before == nil || rule != policy.AgeRule) &&
			!slices.ContainsFunc(r.Violations, func(o facts.Violation) bool {
				return o.Kind.IsGap() && o.Kind.Rule() == rule
			})
	}
}
