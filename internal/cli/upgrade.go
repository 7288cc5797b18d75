package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/command/upgrade"
	"github.com/lockaudit/lockaudit/internal/gather"
)

func upgradeCommand() *cobra.Command {
	var f changeFlags
	cmd := &cobra.Command{
		Use:   "upgrade TARGET[@VERSION] [PATH...]",
		Short: "Move a provider, a module or the engine to another version, in every root",
		Long: `Move one dependency to a version, or to its newest release, and mend what follows from that.
TARGET is a provider (aws, hashicorp/aws), a registry module, a git module (HOST/PATH), or engine.

It edits only the constraints in the way, moves the remote modules in the way as little as it must, ` +
			`and updates the lock files.
It audits the result first, and writes nothing unless everything can move and no root is worse. It uses the network.

Exit status: 0 moved or already there, 1 something cannot move, 2 could not run, 3 a look-up failed.`,
		Example: `  lockaudit upgrade aws@6 envs/dev   # one environment first
  lockaudit upgrade aws --dry-run    # a patch for git apply
  lockaudit upgrade terraform-aws-modules/vpc/aws --format markdown
  lockaudit upgrade engine@1.11.4`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name what to upgrade, as in lockaudit upgrade aws: " +
					"lockaudit outdated lists what is behind")
			}
			target, err := upgrade.ParseTarget(args[0])
			if err != nil {
				return err
			}
			return f.run(cmd, args[1:], func(ctx context.Context, g *gather.Gatherer) (*change.Draft, error) {
				return upgrade.Plan(ctx, g, target)
			})
		},
	}
	f.register(cmd)
	return cmd
}
