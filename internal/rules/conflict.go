package rules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/modules"
)

func emptyIntersection(r *facts.Root) []Hit {
	var hits []Hit
	for _, p := range r.Providers {
		if p.Conflict != nil {
			hits = append(hits, conflict(r, p.Address.String(), name(r, p), p.Conflict))
		}
	}
	if members := r.RequiredVersion.Conflict(); members != nil {
		hits = append(hits, conflict(r, string(r.Engine.Name), r.Engine.Name.Title(), members))
	}
	for _, call := range r.Calls {
		if members := call.Constraints.Conflict(); members != nil {
			hits = append(hits, conflict(r, call.Source.String(), call.Source.String(), members))
		}
	}
	return hits
}

// conflict returns the hit for a minimal set of constraints that admits no version. shown is the
// subject's name in the message.
func conflict(r *facts.Root, subject, shown string, members modules.VersionRequirements) Hit {
	h := Hit{Subject: subject, At: site(r, members[0]).Own, Conflict: true}
	downloaded := false
	for _, d := range members {
		line := evidence(r, d)[0]
		line.Note = "allows " + d.Constraint.Range().String()
		h.Blamed = append(h.Blamed, line)
		downloaded = downloaded || site(r, d).Downloaded()
	}
	switch len(members) {
	case 1:
		h.Message = fmt.Sprintf("no version of %s satisfies %s", shown, members[0].Constraint)
		h.Advice = "correct the constraint"
		for _, trap := range members[0].Constraint.Traps() {
			if trap.Kind == constraint.TouchingBounds || trap.Kind == constraint.PrereleasePin {
				h.Advice += ": " + trap.Message
			}
		}
	case 2:
		h.Message, h.Advice = fmt.Sprintf("no version of %s satisfies both", shown), "loosen one of the two"
	default:
		h.Message = fmt.Sprintf("no version of %s satisfies all %d", shown, len(members))
		h.Advice = "loosen any one of them"
	}
	if advice := r.Upgrades[subject].Advice; advice != "" {
		h.Advice += ", or " + advice
	} else if downloaded {
		h.Advice += ", or call another version of the downloaded module"
	}
	h.Advice += ". `init -upgrade` cannot help."
	return withUpgrade(r, subject, h)
}
