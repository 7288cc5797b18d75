package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

const never report.Severity = "never"

var thresholds = []report.Severity{report.Error, report.Warning, report.Note, never}

// reportFlags are shared by the commands that judge roots.
type reportFlags struct {
	auditFlags
	output outputFlags
	failOn string
	show   []string
	strict bool
}

func (f *reportFlags) register(cmd *cobra.Command) {
	f.auditFlags.register(cmd)
	f.registerPlatforms(cmd)
	f.output.register(cmd, reportFormats...)
	flags := cmd.Flags()
	flags.StringVar(&f.failOn, "fail-on", string(report.Error),
		"exit 1 from this `severity` up: "+text.Join(thresholds))
	flags.StringSliceVar(&f.show, "show", nil,
		"`what` to show in the table: findings from a severity up, gaps, suppressed, one rule in full, or all")
	flags.BoolVar(&f.strict, "strict", false, "exit 3 if anything could not be checked")
	complete(cmd, "fail-on", thresholds)
	complete(cmd, "show", showable())
}

func showable() []string {
	return append([]string{"all", "gaps", "suppressed", "error", "warning", "note"}, rules.Names()...)
}

// report checks the flags, runs an audit, writes its report, and returns the exit status.
func (f *reportFlags) report(cmd *cobra.Command, audit func() (*report.Report, error)) error {
	threshold, err := text.Choose("severity", f.failOn, thresholds)
	if err != nil {
		return err
	}
	table, err := f.tableOptions(threshold)
	if err != nil {
		return err
	}
	result, err := audit()
	if err != nil {
		return err
	}
	if err := f.output.writeReport(cmd, result,
		report.Options{Table: table, FailOn: threshold, Strict: f.strict}); err != nil {
		return err
	}
	var shown []report.Gap
	for _, r := range result.Roots {
		shown = append(shown, r.Gaps...)
	}
	return cmp.Or(f.outcome(result, threshold), unfinished(cmd, shown, result.LibraryGaps))
}

func (f *reportFlags) tableOptions(threshold report.Severity) (report.TableOptions, error) {
	opts := report.TableOptions{From: report.Warning}
	for _, word := range f.show {
		switch what, err := text.Choose("rule", word, showable()); {
		case err != nil:
			return opts, err
		case what == "all":
			opts.All = true
		case what == "gaps":
			opts.Gaps = true
		case what == "suppressed":
			opts.Suppressed = true
		case slices.Contains(thresholds, report.Severity(what)):
			opts.From = report.Severity(what)
		default:
			opts.Rules = append(opts.Rules, what)
		}
	}
	if threshold != never && threshold.Compare(opts.From) < 0 {
		opts.From = threshold // what fails the run is not hidden
	}
	return opts, nil
}

func (f *reportFlags) outcome(result *report.Report, threshold report.Severity) error {
	blocking := func(finding report.Finding) bool { return finding.Severity.Compare(threshold) >= 0 }
	refused := func(r report.Root) bool { return r.Observed.Compare(report.Unknown) > 0 }
	switch {
	case threshold != never &&
		(slices.ContainsFunc(result.Findings, blocking) || slices.ContainsFunc(result.Roots, refused)):
		return ExitFound
	case f.strict && (len(result.Unsearched) > 0 || slices.ContainsFunc(result.Roots, func(r report.Root) bool {
		return len(r.Gaps) > 0
	})):
		return ExitIncomplete
	}
	return nil
}
