package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/install"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/modules"
)

type installModulesFlags struct {
	auditFlags
	output outputFlags
}

func installModulesCommand() *cobra.Command {
	f := installModulesFlags{auditFlags: auditFlags{network: networkFlags{online: true}}}
	cmd := &cobra.Command{
		Use:   "install-modules [PATH...]",
		Short: "Install each root's modules as " + modules.LockName + " records them, so that init keeps them",
		Long: `Lay out each root's .terraform/modules as init would, from one copy of each package in the cache.
With a module lock, it installs the recorded version or commit and verifies its hash. init then keeps those modules,
even under a range or a branch, and the network is used only for what the cache lacks.
With no module lock, it takes what init would, and may need the network for any module that is not installed.
Terragrunt units, and sources that only the engine downloads, are left to init and named.
If your pipeline runs it, set modules = "locked" in the config file, so that audits judge the same modules.

Exit status: 0 the modules are installed, 1 the module lock or the policy does not vouch for one, or the configuration
is not valid, 2 could not run, 3 a look-up failed.`,
		Example: `  lockaudit install-modules
  lockaudit install-modules envs/prod && terraform -chdir=envs/prod init -lockfile=readonly`,
		RunE: f.installModules,
	}
	f.register(cmd)
	f.output.register(cmd)
	return cmd
}

func (f *installModulesFlags) installModules(cmd *cobra.Command, paths []string) error {
	result, err := f.install(cmd, paths)
	if err != nil {
		return err
	}
	return cmp.Or(f.output.show(cmd, result), exitStatusOfLog(result.Diagnostics))
}

// install releases the repository's lock before the result is printed, since a pager could keep the next run waiting.
func (f *installModulesFlags) install(cmd *cobra.Command, paths []string) (*install.Result, error) {
	tree, err := f.lockRepository(cmd, paths, &f.output)
	if err != nil {
		return nil, err
	}
	defer tree.Unlock()
	gs, err := f.openEach(cmd, paths, func(o *gather.Options) {
		o.ModuleLock, o.KeepsPackages = gather.LockInstalled, true
	})
	if err != nil {
		return nil, err
	}
	defer gs.Close()
	return install.Run(cmd.Context(), gs)
}

// exitStatusOfLog returns the exit status of a command that installs, as an error.
func exitStatusOfLog(log install.Log) error {
	return map[install.Status]error{
		install.Unwritten: ExitCannotRun, install.Refused: ExitFound, install.Unanswered: ExitIncomplete,
	}[log.Worst()]
}
