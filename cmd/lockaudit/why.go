package main

import (
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/view"
)

func whyCommand() *cobra.Command {
	var flags auditFlags
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "why PROVIDER|engine [PATH...]",
		Short: "Draw every constraint on a provider or the engine, and what they leave",
		Long: `Draw every constraint on a provider or on the engine along a version axis,
with the line and the calls that impose it, what is left, and the version in use.`,
		Example: `  lockaudit why aws envs/prod
  lockaudit why integrations/github
  lockaudit why engine envs/prod`,
		Args: takes(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			roots, err := flags.run(cmd, args[1:])
			if err != nil {
				return err
			}
			if slices.Contains([]string{"engine", "terraform", "tofu"}, args[0]) {
				return output.show(cmd, view.WhyEngine(roots))
			}
			why, err := view.WhyProvider(roots, args[0])
			if err != nil {
				return err
			}
			return output.show(cmd, why)
		},
	}
	flags.register(cmd)
	output.register(cmd)
	return cmd
}
