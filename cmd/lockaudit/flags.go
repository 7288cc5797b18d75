package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/audit"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/platform"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// auditFlags are shared by the commands that read a repository.
type auditFlags struct {
	roots, platforms              []string
	engine, engineVersion, config string
}

func (f *auditFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.roots, "root", nil, "audit exactly this `folder` as a root, in place of a search (repeatable)")
	flags.StringVar(&f.engine, "engine", "", "judge every root for this `engine`: terraform or tofu (default: detected)")
	flags.StringVar(&f.engineVersion, "engine-version", "", "judge for this `version` of the engine, and run no binary (default: detected)")
	flags.StringVar(&f.config, "config", "", "read this config `file` (default: the nearest "+config.Name+")")
	complete(cmd, "engine", engines)
	_ = cmd.MarkFlagDirname("root") // fails only for a flag that does not exist
}

var engines = []lockfile.Engine{lockfile.Terraform, lockfile.OpenTofu}

func (f *auditFlags) run(cmd *cobra.Command, paths []string) ([]*facts.Root, error) {
	opts, err := f.options(paths)
	if err != nil {
		return nil, err
	}
	return audit.Run(cmd.Context(), opts)
}

func (f *auditFlags) options(paths []string) (audit.Options, error) {
	if len(paths) > 0 && len(f.roots) > 0 {
		return audit.Options{}, errors.New("give either --root or PATH, and repeat --root for each folder")
	}
	settings, err := f.settings()
	if err != nil {
		return audit.Options{}, err
	}
	workDir, err := os.Getwd()
	return audit.Options{WorkDir: workDir, Paths: paths, Roots: f.roots, ConfigFile: f.config, Flags: settings}, err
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
