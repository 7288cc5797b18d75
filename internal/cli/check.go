package cli

import (
	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/audit"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

type checkFlags struct {
	reportFlags
	base        string
	onlyChanged bool
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Say whether CI will accept each root's lock file (the default command)",
		Long: `For every root module, predict "init -lockfile=readonly -backend=false" and the command after it.
Where that would fail, name the line to blame and the command that mends it.
If your pipeline runs a plain init, pass --lockfile writable, or say so in the config file.

A folder is searched for roots, and a file selects the roots that it affects.
An audit changes no file, and uses the network only with --online.

Exit status: 0 nothing at or above --fail-on, 1 findings, 2 could not run,
3 a gap under --strict, a look-up that failed, or a limit that was passed.`,
		Example: `  lockaudit                                      # every root below this folder
  lockaudit --platform linux_amd64,darwin_arm64  # for CI and for laptops
  lockaudit modules/dns/versions.tf              # the roots that this file affects
  lockaudit --online --base origin/main          # what this branch brings
  lockaudit --strict --format json envs/prod     # anything unseen is exit 3`,
		RunE: f.check,
	}
	f.register(cmd)
	f.network.registerOnline(cmd, "download remote modules, and learn which platform each hash is for")
	cmd.Flags().StringVar(&f.base, "base", "", "report only what has changed since the merge base with this `revision`")
	cmd.Flags().BoolVar(&f.onlyChanged, "only-changed", false,
		"with --base: audit only the roots that the change can affect, "+
			"and look up only the lock entries that it touches")
	return cmd
}

// check runs the check command, through the same function that the package audit offers to other programs.
func (f *checkFlags) check(cmd *cobra.Command, paths []string) error {
	return f.report(cmd, func() (*report.Report, error) {
		o, err := f.options(cmd, paths)
		if err != nil {
			return nil, err
		}
		return audit.Run(cmd.Context(), audit.Options{
			Dir:           o.WorkDir,
			Paths:         o.Paths,
			Roots:         o.Roots,
			ConfigFile:    o.ConfigFile,
			Engine:        lockfile.Engine(o.Engine),
			EngineVersion: o.EngineVersion,
			Platforms:     o.Platforms,
			Env:           o.Env,
			VarFiles:      o.VarFiles,
			Lockfile:      lockfile.Mode(o.Lockfile),
			Base:          f.base,
			OnlyChanged:   f.onlyChanged,
			Online:        o.Online,
			CacheDir:      string(o.Cache),
			Warn:          o.Warn,
			Progress:      o.Progress,
		})
	})
}
