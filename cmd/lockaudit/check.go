package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/audit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/report"
)

const never report.Severity = "never"

var thresholds = []report.Severity{report.Error, report.Warning, report.Note, never}

type checkFlags struct {
	auditFlags
	output outputFlags
	failOn string
	show   []string
	strict bool
}

func checkCommand() *cobra.Command {
	f := checkFlags{auditFlags: auditFlags{look: audit.AtHashes}}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Say whether CI will accept each root's lock file (the default command)",
		Long: `For every root module, predict "init -lockfile=readonly -backend=false" and the command after it.
Where that would fail, name the line to blame and the command that mends it.

A folder is searched for roots, and a file selects the roots that it affects.
An audit changes no file, and uses the network only with --online.

Exit status: 0 nothing at or above --fail-on, 1 findings, 2 could not run,
3 a gap under --strict, or a look-up that failed.`,
		Example: `  lockaudit                                      # every root below this folder
  lockaudit --platform linux_amd64,darwin_arm64  # for CI and for laptops
  lockaudit modules/dns/versions.tf              # the roots that this file affects
  lockaudit --strict --format json envs/prod     # anything unseen is exit 3`,
		RunE: f.check,
	}
	f.register(cmd)
	f.registerPlatforms(cmd)
	f.network.registerOnline(cmd, "download remote modules, and learn which platform each hash is for")
	f.output.register(cmd, reportFormats...)
	flags := cmd.Flags()
	flags.StringVar(&f.failOn, "fail-on", string(report.Error), "exit 1 from this `severity` up: "+text.Join(thresholds))
	flags.StringSliceVar(&f.show, "show", nil, "`what` to show in the table: findings from a severity up, gaps, suppressed, one rule in full, or all")
	flags.BoolVar(&f.strict, "strict", false, "exit 3 if anything could not be checked")
	complete(cmd, "fail-on", thresholds)
	complete(cmd, "show", showable())
	return cmd
}

func showable() []string {
	return append([]string{"all", "gaps", "suppressed", "error", "warning", "note"}, rules.Names()...)
}

func (f *checkFlags) check(cmd *cobra.Command, paths []string) error {
	threshold, err := text.Choose("severity", f.failOn, thresholds)
	if err != nil {
		return err
	}
	table, err := f.tableOptions(threshold)
	if err != nil {
		return err
	}
	roots, err := f.run(cmd, paths)
	if err != nil {
		return err
	}
	result := rules.Judge(roots)
	err = f.output.writeReport(cmd, result, report.Options{Table: table, FailOn: threshold, Strict: f.strict})
	if err != nil {
		return err
	}
	return cmp.Or(f.outcome(result, threshold), failedLookUps(cmd, roots, func(r *facts.Root) bool { return !r.Library }))
}

func (f *checkFlags) tableOptions(threshold report.Severity) (report.TableOptions, error) {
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

func (f *checkFlags) outcome(result *report.Report, threshold report.Severity) error {
	blocking := func(finding report.Finding) bool { return finding.Severity.Compare(threshold) >= 0 }
	switch {
	case threshold != never && slices.ContainsFunc(result.Findings, blocking):
		return found
	case f.strict && slices.ContainsFunc(result.Roots, func(r report.Root) bool { return len(r.Gaps) > 0 }):
		return incomplete
	}
	return nil
}
