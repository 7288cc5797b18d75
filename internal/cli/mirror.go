package cli

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/mirror"
	"github.com/lockaudit/lockaudit/internal/gather"
)

type mirrorFlags struct {
	auditFlags
	output outputFlags
	opts   mirror.Options
}

func mirrorCommand() *cobra.Command {
	var f mirrorFlags
	cmd := &cobra.Command{
		Use:   "mirror DIR [PATH...]",
		Short: "Put every locked provider into one folder, so that init needs no registry",
		Long: `Put each provider release that the lock files have into DIR, once, for the required platforms.
A package is checked against its signature and against each lock file that names it, and then put in place in one step.
After that, "init -lockfile=readonly -plugin-dir=DIR" asks nobody for a provider.
It uses the network only for what DIR lacks.

Exit status: 0 the mirror is complete, 1 the lock files or the policy do not vouch for a package, or --check has found
one missing or damaged, 2 could not run, 3 a look-up failed.`,
		Example: `  lockaudit mirror ~/.cache/providers
  lockaudit mirror /srv/mirror --packed --platform linux_amd64,darwin_arm64
  lockaudit mirror /srv/mirror --check`,
		RunE: f.mirror,
	}
	f.register(cmd)
	f.registerLockFlags(cmd)
	f.output.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.opts.Packed, "packed", false, "keep zips and index files, to be served as a network mirror")
	flags.BoolVar(&f.opts.Check, "check", false,
		"use no network and change nothing: fail if a package is missing or damaged")
	flags.BoolVar(&f.opts.Prune, "prune", false, "also remove the releases that no lock file of the repository has")
	flags.BoolVar(&f.opts.DryRun, "dry-run", false, "say what would be fetched or removed, and use no network")
	flags.Lookup("platform").Usage =
		"fetch the packages for these `platforms` (default: the config file's, else this machine's)"
	return cmd
}

func (f *mirrorFlags) mirror(cmd *cobra.Command, args []string) (err error) {
	opts := f.opts
	switch {
	case len(args) == 0 || args[0] == "":
		return errors.New("name the mirror's folder, as in lockaudit mirror ../mirror")
	case opts.Check && (opts.Prune || opts.DryRun):
		return errors.New("--check goes with neither --prune nor --dry-run: to see what would go, pass those two alone")
	}
	opts.Shown = args[0]
	opts.Dir, err = filepath.Abs(args[0])
	if err := cmp.Or(err, f.output.checkWritable()); err != nil {
		return err
	}
	opts.Waiting = func() { cmd.PrintErrln("lockaudit: waiting for another run that writes to this mirror") }
	f.network.online = !opts.Check && !opts.DryRun
	gs, err := f.openEach(cmd, args[1:], func(o *gather.Options) {
		o.ModuleLock, o.Progress = gather.LockUnread, stderrIfTerminal(cmd)
	})
	if err != nil {
		return err
	}
	defer gs.Close()
	result, err := mirror.Run(cmd.Context(), gs, opts)
	if err != nil {
		return err
	}
	return cmp.Or(f.output.show(cmd, result), exitStatusOfLog(result.Diagnostics))
}
