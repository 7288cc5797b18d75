package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/command/upgrade"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/gather"
)

type upgradeFlags struct {
	changeFlags
	request upgrade.Request
}

func upgradeCommand() *cobra.Command {
	var f upgradeFlags
	cmd := &cobra.Command{
		Use:   "upgrade (TARGET[@VERSION]... | --all | --like FROM) [PATH...]",
		Short: "Move providers, modules or the engine to other versions, in every root",
		Long: `Move dependencies to a version, or to their newest release, and mend what follows from that.
TARGET is a provider (aws), a registry module (vpc, acme/vpc/aws), a git module (HOST/PATH), or engine.
After the first word, one that names an existing path is a PATH.

It finds versions that fit together wherever there are some, moves nothing else that can stay, edits only the
constraints in the way, and updates the lock files. It audits the result before it writes. It uses the network.
Targets move all together or not at all. Under --all, what is held back holds up nothing else.

Exit status: 0 moved or already there, 1 something cannot move, 2 could not run, 3 a look-up failed.`,
		Example: `  lockaudit upgrade --all --format markdown   # the monthly update, and the text of its pull request
  lockaudit upgrade aws@6 eks envs/dev        # a major, in one environment first
  lockaudit upgrade --like envs/dev envs/prod # and then in the next
  lockaudit upgrade aws --dry-run             # a patch for git apply
  lockaudit upgrade engine@1.11.4`,
		RunE: f.upgrade,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.request.All, "all", false, "move every provider and module, each within the major that it has")
	flags.BoolVar(&f.request.Patch, "patch", false, "with --all, keep each within its minor")
	flags.StringArrayVar(&f.request.Except, "except", nil, "leave this `target` where it is (repeatable)")
	flags.StringVar(&f.request.Like, "like", "",
		"move each dependency up to the version that it has below this `folder`")
	flags.BoolVar(&f.request.Validate, "validate", false,
		"first run the real validate in scratch space, which runs providers, and stop at a new error")
	_ = cmd.MarkFlagDirname("like") // fails only for a flag that does not exist
	return cmd
}

func (f *upgradeFlags) upgrade(cmd *cobra.Command, args []string) error {
	paths, err := f.readArguments(args, cmd.Flags().Changed("like"))
	if err != nil {
		return err
	}
	f.runsEngine = f.request.Validate
	return f.run(cmd, paths, func(ctx context.Context, g *gather.Gatherer) (*change.Draft, error) {
		return upgrade.Plan(ctx, g, f.request)
	})
}

// readArguments adds the targets among some arguments to the request, and returns the paths.
func (f *upgradeFlags) readArguments(args []string, hasLike bool) (paths []string, _ error) {
	r := &f.request
	switch {
	case r.All && hasLike:
		return nil, errors.New("--all and --like cannot be used together")
	case r.Patch && !r.All:
		return nil, errors.New("--patch needs --all: for one dependency, name its minor, as in aws@5.31")
	case hasLike && (r.Like == "" || len(args)+len(f.roots) == 0):
		return nil, errors.New("name both folders, as in lockaudit upgrade --like envs/stage envs/prod")
	case r.All || hasLike:
		return args, nil
	case len(args) == 0:
		return nil, errors.New("name what to upgrade, as in lockaudit upgrade aws, or pass --all: " +
			"lockaudit outdated lists what is behind")
	}
	for i, word := range args {
		if _, err := os.Lstat(word); i > 0 && (err == nil || word == "") {
			paths = append(paths, word)
			continue
		}
		target, err := dependency.ParseTarget(word)
		if err != nil {
			return nil, err
		}
		r.Targets = append(r.Targets, target)
	}
	return paths, nil
}
