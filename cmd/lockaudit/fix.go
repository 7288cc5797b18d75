package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/audit"
	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

type fixFlags struct {
	auditFlags
	output          outputFlags
	upgrade         []string
	dryRun, offline bool
}

func fixCommand() *cobra.Command {
	var f fixFlags
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Mend lock files with the smallest change that makes each root pass",
		Long: `Mend lock files with the smallest change that makes each root pass, and write them as "providers lock" would.
It uses the network, as the engine is set up to, and downloads each package once for all roots.
It edits no other file, and leaves a lock as it was unless it can mend all of it.

Exit status: 0 nothing is left to mend, 1 something is beyond a lock file, 2 could not run, 3 a look-up failed.`,
		Example: `  lockaudit fix --platform linux_amd64,darwin_arm64
  lockaudit fix --dry-run envs/prod
  lockaudit fix --upgrade aws`,
		RunE: f.fix,
	}
	f.register(cmd)
	f.registerPlatforms(cmd)
	f.output.register(cmd)
	cmd.Flags().StringSliceVar(&f.upgrade, "upgrade", nil, "also move these `providers`, or all, to the newest allowed version")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print a unified diff, and write nothing")
	cmd.Flags().BoolVar(&f.offline, "offline", false, "do only what needs no network")
	return cmd
}

func (f *fixFlags) fix(cmd *cobra.Command, paths []string) error {
	if f.network.online = !f.offline; f.offline {
		catchInterrupts(cmd)
	}
	opts, err := f.options(cmd, paths)
	if err != nil {
		return err
	}
	opts.Sharers = true
	audited, err := audit.Run(cmd.Context(), opts)
	if err != nil {
		return err
	}
	if err := f.checkUpgrades(audited.Roots); err != nil {
		return err
	}
	session := cmp.Or(opts.Online, &registry.Session{Cache: opts.Cache})
	result, err := fix.Run(cmd.Context(), audited, fix.Options{Session: session, Upgrade: f.upgrades, DryRun: f.dryRun, Progress: opts.Progress})
	if err != nil {
		return err
	}
	err = f.output.write(cmd, func(w io.Writer, as format, color bool) error { return writeFix(w, result, as, color) })
	return cmp.Or(err, leftUndone(result.Has))
}

// leftUndone returns the exit status of a command that writes locks.
func leftUndone(has func(fix.Status) bool) error {
	switch {
	case has(fix.Refused):
		return found
	case has(fix.Unanswered):
		return incomplete
	}
	return nil
}

func (f *fixFlags) upgrades(provider lockfile.Address) bool {
	return slices.ContainsFunc(f.upgrade, func(word string) bool { return word == "all" || facts.Names(word, provider) })
}

func (f *fixFlags) checkUpgrades(roots []*facts.Root) error {
	for _, word := range f.upgrade {
		if err := facts.CheckProvider(roots, word, "all"); err != nil && word != "all" {
			return fmt.Errorf("--upgrade: %w", err)
		}
	}
	return nil
}

func writeFix(w io.Writer, result *fix.Result, as format, color bool) error {
	if as == tableFormat {
		page := &screen.Page{Color: color}
		result.DrawChanges(page)
		if err := cmp.Or(page.Flush(w), (&report.Report{Findings: result.Findings}).WriteFindings(w, report.TableOptions{Color: color})); err != nil {
			return err
		}
	}
	return render(w, result, as, color)
}
