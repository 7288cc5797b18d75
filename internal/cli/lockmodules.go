package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/lockmodules"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/modules"
)

type lockModulesFlags struct {
	auditFlags
	output  outputFlags
	upgrade bool
}

func lockModulesCommand() *cobra.Command {
	f := lockModulesFlags{auditFlags: auditFlags{network: networkFlags{online: true}}}
	cmd := &cobra.Command{
		Use:   "lock-modules [PATH...]",
		Short: "Record what each remote module call resolves to, in " + modules.LockName,
		Long: "Download every remote module, and record its version or commit, " +
			`a hash of its content, and its requirements and calls.
With that file, an offline audit of a fresh clone has the whole graph, and reports a module that has changed.
The engines do not read it. To prevent a change, run "lockaudit install-modules" before init.

Exit status: 0 everything is recorded, 1 the engine or the policy refuses something, 2 could not run,
3 something was not seen.`,
		Example: `  lockaudit lock-modules
  lockaudit lock-modules --upgrade envs/dev`,
		RunE: f.lockModules,
	}
	f.register(cmd)
	f.output.register(cmd)
	cmd.Flags().BoolVar(&f.upgrade, "upgrade", false, "resolve the recorded calls again too")
	return cmd
}

// lockModules runs the lock-modules command. Without --upgrade, a call that has a record keeps its version.
func (f *lockModulesFlags) lockModules(cmd *cobra.Command, paths []string) error {
	tree, err := f.lockRepository(cmd, paths, &f.output)
	if err != nil {
		return err
	}
	defer tree.Unlock()
	g, err := f.open(cmd, paths, func(opts *gather.Options) {
		opts.ModuleLock = gather.LockFirst
		if f.upgrade {
			opts.ModuleLock = gather.LockRenewed
		}
	})
	if err != nil {
		return err
	}
	defer g.Close()
	plan, err := lockmodules.NewPlan(cmd.Context(), g)
	if err != nil {
		return err
	}
	result, err := plan.Write(cmd.Context(), tree)
	if err != nil {
		return err
	}
	return cmp.Or(f.output.show(cmd, result), exitStatusOf(result.Has))
}
