package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// never is the value of --fail-on with which no finding fails the run.
const never report.Severity = "never"

var thresholds = []report.Severity{report.Error, report.Warning, report.Note, never}

// reportFlags are shared by the commands that judge roots.
type reportFlags struct {
	auditFlags
	output outputFlags
	failOn string
	show   []string
	strict bool

	allSARIF bool
}

func (f *reportFlags) register(cmd *cobra.Command) {
	f.auditFlags.register(cmd)
	f.registerLockFlags(cmd)
	f.output.register(cmd, reportFormats...)
	flags := cmd.Flags()
	flags.StringVar(&f.failOn, "fail-on", string(report.Error),
		"exit 1 from this `severity` up: "+text.Join(thresholds))
	flags.StringSliceVar(&f.show, "show", nil,
		"`what` to show in the table: findings from a severity up, gaps, suppressed, one rule in full, or all")
	flags.BoolVar(&f.strict, "strict", false, "exit 3 if anything could not be checked")
	flags.BoolVar(&f.allSARIF, "sarif-all", false, "write every finding in SARIF, even beyond GitHub's limits")
	completeFlag(cmd, "fail-on", thresholds)
	completeFlag(cmd, "show", showValues())
}

// showValues returns the values that --show takes in a command that judges roots.
func showValues() []string {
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
	opts := report.Options{Table: table, FailOn: threshold, Strict: f.strict, AllSARIF: f.allSARIF}
	if err := f.output.writeReport(cmd, result, opts); err != nil {
		return err
	}
	var shown []report.Gap
	for _, r := range result.Roots {
		shown = append(shown, r.Gaps...)
	}
	return cmp.Or(f.exitStatus(result, threshold), reportIncomplete(cmd, shown, result.LibraryGaps))
}

// tableOptions turns --show into the options of the table. Findings at or above the threshold are always shown.
func (f *reportFlags) tableOptions(threshold report.Severity) (report.TableOptions, error) {
	opts := report.TableOptions{From: report.Warning}
	for _, word := range f.show {
		switch what, err := text.Choose("rule", word, showValues()); {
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

// exitStatus returns [ExitFound] for a finding at or above the threshold, or for a root that the real engine has
// refused. Otherwise it returns [ExitIncomplete] for any gap under --strict, or nil.
func (f *reportFlags) exitStatus(result *report.Report, threshold report.Severity) error {
	blocking := func(finding report.Finding) bool { return finding.Severity.Compare(threshold) >= 0 }
	refused := func(r report.Root) bool { return r.Observed.Compare(report.Unknown) > 0 }
	hasGaps := func(r report.Root) bool { return len(r.Gaps) > 0 }
	failed := slices.ContainsFunc(result.Findings, blocking) || slices.ContainsFunc(result.Roots, refused)
	switch {
	case threshold != never && failed:
		return ExitFound
	case f.strict && (len(result.Unsearched) > 0 || slices.ContainsFunc(result.Roots, hasGaps)):
		return ExitIncomplete
	}
	return nil
}
