package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/audit"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/inert"
	"github.com/lockaudit/lockaudit/lockfile"
)

// auditFlags are shared by the commands that read a repository.
type auditFlags struct {
	roots, platforms              []string
	engine, engineVersion, config string
	network                       networkFlags
	look                          audit.Look
}

func (f *auditFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.roots, "root", nil, "audit exactly this `folder` as a root, in place of a search (repeatable)")
	flags.StringVar(&f.engine, "engine", "", "judge every root for this `engine`: terraform or tofu (default: detected)")
	flags.StringVar(&f.engineVersion, "engine-version", "", "judge for this `version` of the engine, and run no binary (default: detected)")
	flags.StringVar(&f.config, "config", "", "read this config `file` (default: the nearest "+config.Name+")")
	f.network.registerCache(cmd)
	complete(cmd, "engine", engines)
	_ = cmd.MarkFlagDirname("root") // fails only for a flag that does not exist
}

var engines = []lockfile.Engine{lockfile.Terraform, lockfile.OpenTofu}

func (f *auditFlags) registerPlatforms(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.platforms, "platform", nil, "require hashes for these `platforms` (default: the config file's, else this machine's)")
	complete(cmd, "platform", platform.Common())
}

func (f *auditFlags) run(cmd *cobra.Command, paths []string) ([]*facts.Root, error) {
	opts, err := f.options(cmd, paths)
	if err != nil {
		return nil, err
	}
	result, err := audit.Run(cmd.Context(), opts)
	if err != nil {
		return nil, err
	}
	return result.Roots, nil
}

func (f *auditFlags) options(cmd *cobra.Command, paths []string) (opts audit.Options, err error) {
	if len(paths) > 0 && len(f.roots) > 0 {
		return opts, errors.New("give either --root or PATH, and repeat --root for each folder")
	}
	opts = audit.Options{Paths: paths, Roots: f.roots, ConfigFile: f.config, Cache: f.network.cache(), Look: f.look}
	opts.Online, opts.Progress = f.network.connect(cmd)
	opts.Warn = func(message string) { cmd.PrintErrln("lockaudit: warning:", inert.Line(message)) }
	if opts.Flags, err = f.settings(); err == nil {
		opts.WorkDir, err = os.Getwd()
	}
	return opts, err
}

func (f *auditFlags) settings() (s config.Settings, err error) {
	if f.engine != "" {
		if s.Engine, err = config.ParseEngine(f.engine); err != nil {
			return s, err
		}
	}
	if f.engineVersion != "" {
		if s.EngineVersion, err = config.ParseEngineVersion(f.engineVersion); err != nil {
			return s, errors.New("--engine-version: " + err.Error())
		}
	}
	s.Platforms, err = platform.Parse(f.platforms)
	return s, err
}

// complete offers a flag's values to the shell.
func complete[S ~string](cmd *cobra.Command, flag string, values []S) {
	// This fails only for a flag that does not exist, which the test of completion would show.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(text.Strings(values), cobra.ShellCompDirectiveNoFileComp))
}
