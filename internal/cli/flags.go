package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/lockfile"
)

// auditFlags are shared by the commands that read a repository.
type auditFlags struct {
	roots, platforms, env, varFiles []string
	engine, engineVersion, config   string
	lockfile                        string
	network                         networkFlags
}

// register adds the flags that choose the roots, the engine, the config file, the variables and the cache.
func (f *auditFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.roots, "root", nil,
		"audit exactly this `folder` as a root, in place of a search (repeatable)")
	flags.StringVar(&f.engine, "engine", "",
		"judge every root for this `engine`: terraform or tofu (default: detected)")
	flags.StringVar(&f.engineVersion, "engine-version", "",
		"judge for this `version` of the engine, and run no binary (default: detected)")
	flags.StringVar(&f.config, "config", "", "read this config `file` (default: the nearest "+config.Name+")")
	flags.StringArrayVar(&f.env, "env", nil,
		"let Terragrunt's get_env see this `variable`: NAME=VALUE, or NAME for this process's value (repeatable)")
	flags.StringArrayVar(&f.varFiles, "var-file", nil,
		"take the variables in module sources from this `file`, relative to each root (repeatable)")
	f.network.registerCache(cmd)
	completeFlag(cmd, "engine", engines)
	_ = cmd.MarkFlagDirname("root") // fails only for a flag that does not exist
}

var engines = []lockfile.Engine{lockfile.Terraform, lockfile.OpenTofu}

// registerLockFlags adds --platform and --lockfile, for the commands that check or write lock files.
func (f *auditFlags) registerLockFlags(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.platforms, "platform", nil,
		"require hashes for these `platforms` (default: the config file's, else this machine's)")
	cmd.Flags().StringVar(&f.lockfile, "lockfile", "",
		"the `mode` of CI's init: readonly, or writable for a plain init (default: the config file's, else readonly)")
	completeFlag(cmd, "platform", platform.Common())
	completeFlag(cmd, "lockfile", config.LockModes)
}

// options turns the flags into those of a gatherer, with any adjustments. From then on, an online run catches
// interrupts.
func (f *auditFlags) options(
	cmd *cobra.Command, paths []string, adjust ...func(*gather.Options),
) (gather.Options, error) {
	workDir, err := os.Getwd()
	opts := gather.Options{
		WorkDir:       workDir,
		Request:       discover.Request{Paths: paths, Roots: f.roots},
		ConfigFile:    f.config,
		Engine:        f.engine,
		EngineVersion: f.engineVersion,
		Platforms:     f.platforms,
		Env:           f.env,
		VarFiles:      f.varFiles,
		Lockfile:      f.lockfile,
		Online:        f.network.online,
		Cache:         f.network.cache(),
		Progress:      f.network.prepare(cmd),
		Warn:          func(message string) { cmd.PrintErrln("lockaudit: warning:", render.Line(message)) },
	}
	for _, change := range adjust {
		change(&opts)
	}
	return opts, err
}

// open returns the gatherer that the flags describe, after any adjustments to its options. The caller must close it.
func (f *auditFlags) open(
	cmd *cobra.Command, paths []string, adjust ...func(*gather.Options),
) (*gather.Gatherer, error) {
	opts, err := f.options(cmd, paths, adjust...)
	if err != nil {
		return nil, err
	}
	return gather.Open(cmd.Context(), opts)
}

// openEach returns a gatherer for each config file that the paths lead to. The caller must close them.
func (f *auditFlags) openEach(
	cmd *cobra.Command, paths []string, adjust ...func(*gather.Options),
) (gather.Gatherers, error) {
	opts, err := f.options(cmd, paths, adjust...)
	if err != nil {
		return nil, err
	}
	return gather.OpenEach(cmd.Context(), opts)
}

// readRoots returns the roots with their graphs, for a command that needs nothing more.
func (f *auditFlags) readRoots(cmd *cobra.Command, paths []string) ([]*facts.Root, error) {
	gs, err := f.openEach(cmd, paths)
	if err != nil {
		return nil, err
	}
	defer gs.Close()
	roots, _, err := gs.Roots(cmd.Context())
	return roots, err
}

// completeFlag gives the shell's completion the values that a flag takes.
func completeFlag[S ~string](cmd *cobra.Command, flag string, values []S) {
	completions := cobra.FixedCompletions(text.Strings(values), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(flag, completions) // fails only for a flag that does not exist
}
