package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/report"
)

type fixFlags struct {
	auditFlags
	output                        outputFlags
	upgrade                       []string
	dryRun, offline, removeUnused bool
}

func fixCommand() *cobra.Command {
	var f fixFlags
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Mend lock files with the smallest change that makes each root pass",
		Long: "Mend lock files with the smallest change that makes each root pass, " +
			`and write them as "providers lock" would.
It uses the network, as the engine is set up to, and downloads each package once for all roots.
It edits no other file, and leaves a lock as it was unless it can mend all of it.
An unused entry stays, with a warning, where a state that is out of sight may still need it.

Exit status: 0 nothing is left to mend, 1 a lock file was not mended, 2 could not run, 3 a look-up failed.`,
		Example: `  lockaudit fix --platform linux_amd64,darwin_arm64
  lockaudit fix --dry-run envs/prod
  lockaudit fix --upgrade aws`,
		RunE: f.fix,
	}
	f.register(cmd)
	f.registerLockFlags(cmd)
	f.output.register(cmd)
	cmd.Flags().StringSliceVar(&f.upgrade, "upgrade", nil,
		"also move these `providers`, or all, to the newest allowed version")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print a unified diff, and write nothing")
	cmd.Flags().BoolVar(&f.offline, "offline", false, "do only what needs no network")
	cmd.Flags().BoolVar(&f.removeUnused, "remove-unused", false,
		"remove an unused entry even where the state, which may still need it, is out of sight")
	return cmd
}

// fix mends the lock files, prints the result, and returns the exit status.
func (f *fixFlags) fix(cmd *cobra.Command, paths []string) error {
	result, err := f.planAndWrite(cmd, paths)
	if err != nil {
		return err
	}
	err = f.output.write(cmd, func(w io.Writer, as format, color bool) error { return writeFix(w, result, as, color) })
	return cmp.Or(err, exitStatusOf(result.Has))
}

// planAndWrite plans the new lock files, and writes them unless this is a dry run.
// It releases the repository's lock before the result is printed, since a pager could keep the next run waiting.
func (f *fixFlags) planAndWrite(cmd *cobra.Command, paths []string) (*fix.Result, error) {
	carryOut := (*fix.Plan).Preview
	if !f.dryRun {
		tree, err := f.lockRepository(cmd, paths, &f.output)
		if err != nil {
			return nil, err
		}
		defer tree.Unlock()
		carryOut = func(p *fix.Plan) *fix.Result { return p.Write(cmd.Context(), tree) }
	}
	f.network.online = !f.offline
	if f.offline {
		catchInterrupts(cmd)
	}
	g, err := f.open(cmd, paths)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	plan, err := fix.NewPlan(cmd.Context(), g, fix.Options{Upgrade: f.upgrade, RemoveUnused: f.removeUnused})
	if err != nil {
		return nil, err
	}
	return carryOut(plan), nil
}

// exitStatusOf returns the exit status of a command that writes files, as an error: 1 if it had to refuse something,
// 3 if a look-up failed, and otherwise nil. has reports whether any part of its result has a status.
func exitStatusOf(has func(edit.Status) bool) error {
	switch {
	case has(edit.Refused):
		return ExitFound
	case has(edit.Unanswered):
		return ExitIncomplete
	}
	return nil
}

// writeFix writes the result of fix. As a table, that is the changes, the findings that remain, and then the summary.
func writeFix(w io.Writer, result *fix.Result, as format, color bool) error {
	if as == tableFormat {
		page := &screen.Page{Color: color}
		result.DrawChanges(page)
		remaining := &report.Report{Findings: result.Findings}
		if err := cmp.Or(page.Flush(w), remaining.WriteFindings(w, report.TableOptions{Color: color})); err != nil {
			return err
		}
	}
	return writeAs(w, result, as, color)
}
