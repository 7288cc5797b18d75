package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/view"
)

func treeCommand() *cobra.Command {
	var flags auditFlags
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "tree [PATH...]",
		Short: "Show the call graph, with each call's pin and requirements",
		Long: `Draw the modules that each root calls, with what each requires and how each remote call is pinned.
A module that is called twice is drawn once.`,
		Example: `  lockaudit tree envs/prod
  lockaudit tree --format json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			roots, err := flags.readRoots(cmd, paths)
			if err != nil {
				return err
			}
			return cmp.Or(output.show(cmd, view.TreeOf(roots)), reportIncompleteRoots(cmd, roots))
		},
	}
	flags.register(cmd)
	flags.network.registerOnline(cmd, "download remote modules")
	output.register(cmd)
	return cmd
}
