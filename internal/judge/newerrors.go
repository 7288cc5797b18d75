package judge

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// NewErrors returns the errors that a root has after some edits, and did not have before.
// The ignores are those of the edited files.
// The user's ignores and severities count only for the policy, since they do not change what the engine refuses.
func NewErrors(ignores *Ignores, before, after *facts.Root) []rules.Hit {
	had := rules.Check(before)
	type about struct {
		rule    *rules.Rule
		subject string
	}
	old := map[about]bool{}
	for _, h := range had {
		old[about{h.Rule, h.Subject}] = true
	}
	// A lock file that is missing, or that the engine refuses as a whole, hides the errors in its entries.
	lockUnusable := !before.Lock.Valid() || len(before.LockedForOtherEngine()) > 0
	lockFailed := lockUnusable && verdictOf(before, had) == report.Fail
	return slices.DeleteFunc(rules.Check(after), func(h rules.Hit) bool {
		severity, set := ignores.run.Severities[h.Rule.Name]
		switch {
		case h.Rule.OfPolicy && (set && severity != report.Error || ignores.reasonFor(after, h) != ""):
			return true
		case h.Rule.Name == rules.StaleSelection && before.Lock.File == nil && len(before.Lock.Faults) == 0:
			// A plain init has passed with no lock file, and now does not.
		case h.Kept && awaitsApply(before, after, h.Subject), h.Mendable && lockFailed, h.Healed && lockUnusable:
			return true
		}
		return old[about{h.Rule, h.Subject}] || h.Rule.Severity != report.Error || h.NoteOnly
	})
}

// awaitsApply is [rules.AwaitsApply] for a provider that is given as a hit's subject.
func awaitsApply(before, after *facts.Root, provider string) bool {
	return slices.ContainsFunc(after.Providers, func(p *facts.Provider) bool {
		return p.Address.String() == provider && rules.AwaitsApply(before, after, p.Address)
	})
}
