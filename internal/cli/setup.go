package cli

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/setup"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

type setupFlags struct {
	auditFlags
	output   outputFlags
	ci, from string
	dryRun   bool
}

func setupCommand() *cobra.Command {
	var f setupFlags
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Write " + config.Name + " and a CI job for this repository",
		Long: "Write " + config.Name + " at the top of the repository, " +
			`with the engine, platforms and kind of init that it shows.
With --ci, also write a job that audits each pull request. A file that exists is left as it is.

Exit status: 0 done, 2 could not run, 3 a look-up failed and nothing was written.`,
		Example: `  lockaudit setup --online --ci github
  lockaudit setup --platform linux_amd64,darwin_arm64 --ci gitlab --from platform/lockaudit
  lockaudit setup --dry-run`,
		Args: argCount(0, 0),
		RunE: f.setUp,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.ci, "ci", "", "also write a job for the CI of this `forge`: "+text.Join(setup.Forges))
	flags.StringVar(&f.from, "from", "",
		"have CI build lockaudit from this `repository`, as [HOST/]OWNER/NAME[@REVISION] "+
			"(default: where this binary is from)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the files as a unified diff, and write nothing")
	flags.StringVar(&f.engine, "engine", "", "write this `engine`: terraform or tofu (default: detected)")
	flags.StringVar(&f.engineVersion, "engine-version", "", "write this `version` of the engine (default: detected)")
	flags.StringSliceVar(&f.platforms, "platform", nil,
		"write these `platforms` (default: linux_amd64, this machine's, and with --online those of the lock files)")
	flags.StringVar(&f.lockfile, "lockfile", "",
		"write this `mode` of CI's init: readonly, or writable for a plain init (default: detected)")
	f.network.registerOnline(cmd, "learn which platforms the lock files have hashes for")
	f.network.registerCache(cmd)
	f.output.register(cmd)
	completeFlag(cmd, "ci", setup.Forges)
	completeFlag(cmd, "engine", engines)
	completeFlag(cmd, "lockfile", config.LockModes)
	completeFlag(cmd, "platform", platform.Common())
	return cmd
}

// setUp plans the config file and the CI job, writes them unless this is a dry run, and prints the result.
func (f *setupFlags) setUp(cmd *cobra.Command, _ []string) error {
	opts, err := f.setupOptions()
	if err != nil {
		return err
	}
	carryOut := func(p *setup.Plan) (*setup.Result, error) { return p.Preview(), nil }
	if !f.dryRun {
		tree, err := f.lockRepository(cmd, nil, &f.output)
		if err != nil {
			return err
		}
		defer tree.Unlock()
		carryOut = func(p *setup.Plan) (*setup.Result, error) { return p.Write(cmd.Context(), tree) }
	}
	plan, err := f.plan(cmd, opts)
	if err != nil {
		return reportLookupError(cmd, err)
	}
	result, err := carryOut(plan)
	if err != nil {
		return err
	}
	return f.output.show(cmd, result)
}

// setupOptions turns --platform, --ci and --from into the options of the package setup.
func (f *setupFlags) setupOptions() (opts setup.Options, err error) {
	opts.Platforms, err = platform.Parse(f.platforms)
	if err != nil {
		return opts, err
	}
	if f.ci == "" {
		if f.from != "" {
			err = errors.New("--from is for the job that --ci writes: add --ci github or --ci gitlab")
		}
		return opts, err
	}
	opts.Forge, err = text.Choose("forge", f.ci, setup.Forges)
	if err != nil {
		return opts, err
	}
	module, commit := buildOrigin()
	opts.Source, err = setup.ParseSource(cmp.Or(f.from, module), commit, opts.Forge)
	if err != nil {
		err = fmt.Errorf("--from: %w", err)
	}
	return opts, err
}

// plan plans the files for the whole repository, wherever in it the command is run. With --online it opens a second
// gatherer, which only looks up providers.
func (f *setupFlags) plan(cmd *cobra.Command, opts setup.Options) (*setup.Plan, error) {
	ws, err := currentWorkspace()
	if err != nil {
		return nil, err
	}
	top := []string{ws.Show(ws.Top(ws.Dir))}
	g, err := f.open(cmd, top, func(o *gather.Options) { // the roots are read offline and in silence
		o.Online = false
		o.Progress = nil
		o.Warn = nil
	})
	if err != nil {
		return nil, err
	}
	defer g.Close()
	if f.network.online {
		opts.Registry, err = f.open(cmd, top)
		if err != nil {
			return nil, err
		}
		defer opts.Registry.Close()
	}
	return setup.NewPlan(cmd.Context(), g, opts)
}

// buildOrigin returns this program's module path, and the commit that Go has stamped on it, if there is one.
func buildOrigin() (module, revision string) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "", ""
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return info.Main.Path, setting.Value
		}
	}
	return info.Main.Path, ""
}
