package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/view"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/render"
)

type affectedFlags struct {
	auditFlags
	output outputFlags
	base   string
}

func affectedCommand() *cobra.Command {
	var f affectedFlags
	cmd := &cobra.Command{
		Use:   "affected --base REVISION [PATH...]",
		Short: "List the roots that a change can affect, for a CI matrix",
		Long: `List the roots that the working tree can affect since the merge base with a revision, one on each line.

Any file below a root, or below a local module that it reaches, counts. So does a change to the root's settings.
It runs no engine and uses no network. The exit status is 0, even if the list is empty.`,
		Example: `  lockaudit affected --base origin/main
  lockaudit affected --base origin/main --format json envs`,
		RunE: f.affected,
	}
	f.register(cmd)
	f.output.register(cmd)
	cmd.Flags().StringVar(&f.base, "base", "", "compare with the merge base of this `revision` (required)")
	return cmd
}

// affected runs the affected command. Folders that could not be searched are named on stderr, since stdout
// has only paths.
func (f *affectedFlags) affected(cmd *cobra.Command, paths []string) error {
	if f.base == "" {
		return errors.New("affected needs the branch that the change is for, as in --base origin/main")
	}
	g, err := f.open(cmd, paths, func(opts *gather.Options) { opts.ParseLazily = true })
	if err != nil {
		return err
	}
	defer g.Close()
	list, err := view.AffectedSince(cmd.Context(), g, f.base)
	if err != nil {
		return err
	}
	for _, gap := range list.Unsearched {
		cmd.PrintErrln("lockaudit: warning: not searched:", render.Line(gap.Reason))
	}
	return f.output.show(cmd, list)
}
