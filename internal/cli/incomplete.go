package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/report"
)

// reportLookupError prints the diagnostic of a failed look-up on stderr, and returns [ExitIncomplete]. It returns any
// other error as it is, and after an interrupt it returns that in place of err.
func reportLookupError(cmd *cobra.Command, err error) error {
	diagnostic, ok := errors.AsType[*diag.Diagnostic](err)
	if cause := context.Cause(cmd.Context()); !ok || cause != nil {
		return cmp.Or(cause, err)
	}
	cmd.PrintErrln("lockaudit:", render.Line(diagnostic.Message+": "+diagnostic.Hint))
	return ExitIncomplete
}

// reportIncomplete returns [ExitIncomplete] if any of the gaps is a failed look-up or a passed limit, and otherwise
// nil. It prints each such reason once on stderr, except those of the gaps that the command's output has shown.
func reportIncomplete(cmd *cobra.Command, shown, unshown []report.Gap) (status error) {
	printed := map[string]bool{}
	for i, gap := range slices.Concat(shown, unshown) {
		if !facts.Unfinished(gap) {
			continue
		}
		if gap.BeyondLimit {
			gap.Reason = gap.Location.File + ": " + gap.Reason
		}
		status = ExitIncomplete
		if i >= len(shown) && !printed[gap.Reason] {
			status = reportLookupError(cmd, diag.Unanswered.Errorf(gap.Remedy, "%s", gap.Reason))
		}
		printed[gap.Reason] = true
	}
	return status
}

// reportIncompleteRoots is [reportIncomplete] for the gaps of some roots, in a command whose output shows no gaps.
func reportIncompleteRoots(cmd *cobra.Command, roots []*facts.Root) error {
	var gaps []report.Gap
	for _, r := range roots {
		gaps = append(gaps, r.Gaps()...)
	}
	return reportIncomplete(cmd, nil, gaps)
}
