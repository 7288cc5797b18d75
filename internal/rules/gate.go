package rules

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

func inputLost(r *facts.Root) (hits []Hit) {
	for _, loss := range r.Review.Lost {
		at := r.Locate(loss.Pos)
		h := Hit{
			Subject: at.File,
			At:      at,
			Related: []report.Evidence{{Location: at}},
			Message: loss.Message,
			Advice:  loss.Hint,
		}
		if loss.NeverHad {
			h.Accepted, h.Verdict = true, report.Pass
		}
		hits = append(hits, h)
	}
	return hits
}

// BecameUnknown returns the hit for a root that had a verdict before the change, and is now unknown or has no file left
// that its engine reads. Package judge calls it, since a verdict follows from all the other rules.
func BecameUnknown(r *facts.Root) []Hit {
	before := r.Before.Gaps()
	gaps := slices.DeleteFunc(r.Gaps(), func(g report.Gap) bool {
		if g.Kind == report.Policy || g.Kind == report.UnverifiedHash {
			return true // such a gap costs no verdict, or has a finding of its own
		}
		isUnrecorded := func(call facts.Call) bool {
			return stopsInstall(r, call) && r.Site(call.Caller, call.Pos).Own == g.Location
		}
		if slices.ContainsFunc(r.Calls, isUnrecorded) {
			return true // module-unrecorded reports it
		}
		// An unknown version costs no verdict.
		return slices.Contains(before, g) || g.Kind == report.EngineVersion && r.Unread == nil
	})
	if len(gaps) == 0 {
		return nil
	}
	gap := gaps[0]
	return []Hit{{
		Rule: Named(NewlyUnknown), Subject: string(gap.Kind), At: gap.Location, Cause: gap.Reason,
		Related: []report.Evidence{{Location: gap.Location}},
		Message: "this change leaves a part of the root unchecked: " + gap.Reason, Advice: gap.Remedy,
	}}
}

func gateWeakened(run *facts.Run) (hits []Hit) {
	if run.Base == nil {
		return nil
	}
	for _, l := range run.Base.Loosenings {
		h := Hit{Subject: l.Setting, At: run.Locate(l.Pos), Cause: l.Words, Message: "the config file now " + l.Words}
		hits = append(hits, h)
	}
	return hits
}

func lockUnclaimed(run *facts.Run) (hits []Hit) {
	for _, lock := range run.OrphanLocks {
		at := run.Locate(diag.Start(lock.Name))
		h := Hit{
			Subject: lockfile.Name, At: at, Related: []report.Evidence{{Location: at}}, Old: lock.Old,
			Cause: "alone", Message: "no root reads this lock file: there is no configuration beside it",
			Advice: "delete it; or, if the pipeline puts the configuration there, " +
				"name those files with generated in .lockaudit.hcl",
		}
		if lock.InModule {
			h.Cause = "module"
			h.Message = "no root reads this lock file: init ignores the lock file of a module"
			h.Advice = `delete it; or, if init is run in that folder too, give it role = "root" in .lockaudit.hcl`
		}
		hits = append(hits, h)
	}
	return hits
}
