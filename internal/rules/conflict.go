package rules

import (
	"fmt"
	"math"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/modules"
)

func emptyIntersection(r *facts.Root) []Hit {
	var hits []Hit
	for _, p := range r.Providers {
		if p.Conflict != nil {
			h := conflict(r, p.Address.String(), name(r, p), p.Conflict)
			if series := upgradeTarget(r, p); series != "" && h.Run == nil {
				h.Run = []string{"upgrade", name(r, p) + "@" + series}
			}
			hits = append(hits, orByHand(h))
		}
	}
	if members := r.RequiredVersion.Conflict(); members != nil {
		hits = append(hits, orByHand(conflict(r, string(r.Engine.Name), r.Engine.Name.Title(), members)))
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
	if way, found := r.ConflictFixes[subject]; found {
		h.Advice += fmt.Sprintf(", or give %s version = %q, the nearest that fits", way.Call.Name, way.Version)
		h.Run = []string{"upgrade", way.Call.Source.String() + "@" + way.Version}
	} else if downloaded {
		h.Advice += ", or call another version of the downloaded module"
	}
	h.Advice += ". `init -upgrade` cannot help."
	return h
}

// upgradeTarget returns the version, or the series such as 6 or 6.4, to which upgrade would have to move a provider to
// end its conflict. It is one that the higher constraint admits. It is "" where a downloaded module excludes it, since
// that module may have no release that fits.
func upgradeTarget(r *facts.Root, p *facts.Provider) string {
	floor := p.Conflict.Intersection().Floor()
	if len(p.Conflict) != 2 || floor == nil {
		return ""
	}
	staying := p.Constraints.Where(func(d modules.VersionRequirement) bool {
		own := d.Constraint.Range().Floor()
		return site(r, d).Downloaded() || own != nil && *own == *floor
	}).Set()
	const last = math.MaxInt32
	major, minor := floor.At.Major, floor.At.Minor
	switch {
	// Nothing has to be downloaded, and no state meets an older provider.
	case p.Entry != nil && staying.Admits(p.Entry.Version):
		return p.Entry.Version.String()
	case staying.Admits(constraint.Version{Major: major, Minor: last}):
		return fmt.Sprint(major)
	case staying.Admits(constraint.Version{Major: major, Minor: minor, Patch: last}):
		return fmt.Sprintf("%d.%d", major, minor)
	case staying.Admits(floor.At):
		return floor.At.String()
	}
	return ""
}
