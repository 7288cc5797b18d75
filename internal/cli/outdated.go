package cli

import (
	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/outdated"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

type outdatedFlags struct {
	auditFlags
	output outputFlags
	show   string
}

func outdatedCommand() *cobra.Command {
	f := outdatedFlags{auditFlags: auditFlags{network: networkFlags{online: true}}}
	cmd := &cobra.Command{
		Use:   "outdated [PATH...]",
		Short: "List the providers, modules and engines that are behind, with the command that moves each",
		Long: `List each dependency that is behind its newest release, once for all roots.
It uses the network, and downloads no provider package.

Exit status: 0 everything was looked up, 2 could not run, 3 a look-up failed.`,
		Example: `  lockaudit outdated
  lockaudit outdated envs/prod --format json`,
		RunE: f.outdated,
	}
	f.register(cmd)
	f.output.register(cmd)
	cmd.Flags().StringVar(&f.show, "show", "", "`all` lists every row, however many there are")
	completeFlag(cmd, "show", []string{"all"})
	return cmd
}

// outdated runs the outdated command. Only a failed look-up changes its exit status.
func (f *outdatedFlags) outdated(cmd *cobra.Command, paths []string) error {
	if _, err := text.Choose("value of --show", f.show, []string{"all"}); f.show != "" && err != nil {
		return err
	}
	gs, err := f.openEach(cmd, paths, func(o *gather.Options) { o.ModuleLock = gather.LockRenewed })
	if err != nil {
		return err
	}
	defer gs.Close()
	result, err := outdated.Find(cmd.Context(), gs)
	if err != nil {
		return err
	}
	if f.show != "" {
		result.ShowAll()
	}
	if err := f.output.show(cmd, result); err != nil || !result.Failed() {
		return err
	}
	return ExitIncomplete
}
