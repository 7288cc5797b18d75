package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/view"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/rules"
)

func rulesCommand() *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "rules [RULE]",
		Short: "List the rules, or give one's reason, example and remedy",
		Long: `List every rule with its default severity, or explain one with its reason, an example and the remedy.
A finding names its rule in brackets, as in error[stale-selection].`,
		Example: `  lockaudit rules
  lockaudit rules stale-selection`,
		Args:      argCount(0, 1),
		ValidArgs: rules.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen := rules.All
			if len(args) == 1 {
				name, err := text.Choose("rule", args[0], rules.Names())
				if err != nil {
					return err
				}
				chosen = []rules.Rule{rules.All[slices.Index(rules.Names(), name)]}
			}
			return output.show(cmd, view.Rules{Rules: chosen})
		},
	}
	output.register(cmd)
	return cmd
}
