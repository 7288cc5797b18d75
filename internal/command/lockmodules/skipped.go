package lockmodules

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// skippedCalls returns the reasons why calls of some roots could not be recorded, each once.
func skippedCalls(roots []*facts.Root) (all []Skipped) {
	for _, r := range roots {
		for _, s := range skippedIn(r) {
			if !slices.Contains(all, s) {
				all = append(all, s)
			}
		}
	}
	return all
}

// skippedIn returns the reasons why calls of one root could not be recorded. For a library only the policy and failed
// look-ups count, as in an audit, since Terraform or OpenTofu never has to accept a library by itself.
func skippedIn(r *facts.Root) (skipped []Skipped) {
	if !r.Library {
		for _, f := range r.Graph.Faults {
			at := r.Site(f.Module, f.Pos).Own
			skipped = append(skipped, Skipped{edit.Refused, f.Message, cmp.Or(f.Hint, edit.SeeCheckRemedy), at})
		}
		for _, call := range r.Calls {
			if call.Source.IsPrivate() {
				reason := call.Label() + " is private, and the module lock is committed"
				at := r.Site(call.Caller, call.Pos).Own
				skipped = append(skipped, Skipped{edit.Unanswered, reason, "audit with --online", at})
			}
		}
	}
	for _, g := range r.Gaps() {
		isOfInstalledCopy := func(call facts.Call) bool { // such a copy is recorded
			gap := r.FallbackGap(call.Call)
			return gap != nil && *gap == g && call.Target.Package.From == modules.Installed
		}
		switch {
		case slices.ContainsFunc(r.Calls, isOfInstalledCopy):
		case g.Kind == report.Policy:
			skipped = append(skipped, Skipped{edit.Refused, g.Reason, g.Remedy, g.Location})
		case g.Kind == report.LookupFailed, g.Kind != report.EngineVersion && !r.Library:
			skipped = append(skipped, Skipped{edit.Unanswered, g.Reason, g.Remedy, g.Location})
		}
	}
	return skipped
}
