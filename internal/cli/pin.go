package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/command/upgrade"
	"github.com/lockaudit/lockaudit/internal/gather"
)

func pinCommand() *cobra.Command {
	var f changeFlags
	var opts upgrade.PinOptions
	cmd := &cobra.Command{
		Use:   "pin [PATH...]",
		Short: "Rewrite floating module calls to the version or the commit that they select now",
		Long: `The lock file does not hold modules, so a call with a range or a branch can change with no edit.
pin gives each such call the exact version, or the commit, that init selects now. It uses the network.

Exit status: 0 pinned what can be pinned, 1 a root would be worse, 2 could not run, 3 a look-up failed.`,
		Example: `  lockaudit pin
  lockaudit pin --commits  # tags too, since a tag can be moved`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			return f.run(cmd, paths, func(ctx context.Context, g *gather.Gatherer) (*change.Draft, error) {
				return upgrade.PlanPins(ctx, g, opts)
			})
		},
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&opts.Commits, "commits", false,
		"also replace git tags by their commits, with the tag in a comment")
	return cmd
}
