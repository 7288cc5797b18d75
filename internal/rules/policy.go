package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/report"
)

// violations makes the rule that reports one kind of violation of the policy.
func violations(kind policy.Kind) func(*facts.Root) []Hit {
	return func(r *facts.Root) (hits []Hit) {
		for _, v := range r.Violations {
			if v.Kind == kind {
				hits = append(hits, violationHit(r, v))
			}
		}
		return hits
	}
}

func violationHit(r *facts.Root, v facts.Violation) Hit {
	h := Hit{Subject: v.Address.String(), At: v.Place(r), Message: v.String(), Advice: v.Remedy()}
	if v.Provider != nil {
		h.Subject = v.Provider.Address.String()
	}
	h.Related = violationLines(r, v)
	if v.Entry() == nil && r.Site(v.Line()).Downloaded() {
		h.Advice = "call a version of the downloaded module that does without it; or " + h.Advice
	}
	switch {
	case v.FixMends():
		h.Mendable, h.Advice = true, ""
	case v.Kind == policy.Denied && v.Provider != nil && !v.OfBase:
		h.Advice = adviceForDenied(v)
	case v.OfBase:
		h.Advice = "the policy from before this change still counts, so merge the change to the policy by itself first"
	}
	h.Cause = h.Message + "\n" + h.Advice
	if v.Kind == policy.Denied && !h.Mendable && !v.OfBase {
		return withUpgrade(r, v.Release(), h)
	}
	return h
}

// violationLines shows the user's own line, and then the line that asks for the source if that is another one.
func violationLines(r *facts.Root, v facts.Violation) []report.Evidence {
	own := report.Evidence{Location: v.Place(r)}
	m, pos := v.Line()
	if m == nil {
		return []report.Evidence{own}
	}
	s := r.Site(m, pos)
	line := report.Evidence{Location: s.At, Via: s.Via}
	switch {
	case v.Call != nil:
		line.Note = v.Call.Label()
	case v.Entry() != nil:
		own.Note = "locked here"
		line = evidence(r, v.Provider.Requirements[0])[0]
	case v.Provider.Requirements[0].Origin == tfdir.Implied:
		line.Note = "has no source, so it means " + name(r, v.Provider)
	}
	if line.Location == own.Location {
		return []report.Evidence{line}
	}
	return []report.Evidence{own, line}
}

// adviceForDenied says what has to be done about a denied provider that fix cannot move.
func adviceForDenied(v facts.Violation) string {
	if v.Denial.Versions == nil {
		return v.Remedy()
	}
	return "change the constraints, which admit no other version that the policy permits"
}

// upgradesForbidden returns the hits of upgrade-available for the providers that init -upgrade would move to a version
// which the policy forbids.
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
		h.Message = "init -upgrade would move " + name(r, p) + " from "
		h.AfterValue = fmt.Sprintf(" to a release that the policy rules out: %s", p.Published.Violation)
		if to := p.Published.Upgrade; to != nil {
			h.Message = name(r, p) + " can move from "
			h.AfterValue = fmt.Sprintf(" to %s, and no further: %s", to, p.Published.Violation)
			h.Mendable, h.Upgrade = true, name(r, p)
		}
		h.Cause = h.textWithoutValue()
		hits = append(hits, h)
	}
	return hits
}

// checkedAgainstPolicy returns the Needs of a policy's rule. It is false where something could not be checked against
// that rule, since an ignore may be meant for just that.
func checkedAgainstPolicy(rule string) func(*facts.Root) bool {
	isGap := func(v facts.Violation) bool { return v.Kind.IsGap() && v.Kind.Rule() == rule }
	return func(r *facts.Root) bool {
		return (r.Before == nil || rule != policy.AgeRule) && !slices.ContainsFunc(r.Violations, isGap)
	}
}
