package cli

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/parity"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/report"
)

type parityFlags struct {
	reportFlags
	jobs       int
	timeout    time.Duration
	terragrunt bool
	downloads  bool
}

func parityCommand() *cobra.Command {
	var f parityFlags
	cmd := &cobra.Command{
		Use:   "parity [PATH...]",
		Short: "Run the real read-only init in scratch space, and set it beside the prediction",
		Long: `Run "init -lockfile=readonly -backend=false" for each root, with the terraform or tofu on PATH,
and print what --online predicts for this machine beside what the engine did.
Where the lock file is writable, the init is a plain one.
It uses the network. It changes no file in the tree, and runs no provider.
It runs Terragrunt units only with --run-terragrunt, since Terragrunt runs the repository's hooks and commands.

Exit status: 0 no refusal and no finding at or above --fail-on, 1 there is one, 2 could not run or no engine,
3 the network failed, no init was run, or a gap under --strict.`,
		Example: `  lockaudit parity envs/prod
  lockaudit parity --jobs 8 --format junit=parity.xml`,
		RunE: f.parity,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.jobs, "jobs", 4, "run this `number` of engines at a time")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "give up on one init after this `time`")
	flags.BoolVar(&f.terragrunt, "run-terragrunt", false,
		"run units through the terragrunt on PATH, in a copy of a repository that you trust")
	flags.BoolVar(&f.downloads, "engine-downloads", false,
		"have init download every provider and module itself, in place of getting those that lockaudit has")
	flags.BoolVar(&f.network.online, "online", true, "as for check; parity always is")
	flags.Lookup("engine-version").Usage = "expect this `version` of the engine: another one on PATH is a gap"
	return cmd
}

// parity runs the parity command. A run in which init gave no verdict for any root is incomplete, and does not pass.
func (f *parityFlags) parity(cmd *cobra.Command, paths []string) error {
	switch {
	case f.jobs < 1 || f.timeout <= 0:
		return errors.New("--jobs and --timeout must be more than zero")
	case !f.network.online:
		return errors.New("parity needs the network, as init does")
	}
	var result *report.Report
	status := f.report(cmd, func() (*report.Report, error) {
		gs, err := f.openEach(cmd, paths, func(o *gather.Options) {
			o.SkipsIgnoredLocks, o.KeepsPackages = true, true
		})
		if err != nil {
			return nil, err
		}
		defer gs.Close()
		opts := parity.Options{Jobs: f.jobs, Timeout: f.timeout, Terragrunt: f.terragrunt, EngineDownloads: f.downloads}
		result, err = parity.Run(cmd.Context(), gs, opts)
		return result, err
	})
	wasCompared := func(r report.Root) bool { return r.Observed != "" && r.Observed != report.Unknown }
	if status == nil && !slices.ContainsFunc(result.Roots, wasCompared) {
		cmd.PrintErrln("lockaudit: init was run in no root, so nothing was compared")
		return ExitIncomplete
	}
	return status
}
