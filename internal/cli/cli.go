// Package cli is the command line of lockaudit. Each command has a file, which reads its flags and writes its result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/version"
)

// Status is an exit status. A command that has written its output returns any but [ExitClean] as its error.
type Status int

// The exit statuses.
const (
	ExitClean      Status = 0
	ExitFound      Status = 1
	ExitCannotRun  Status = 2
	ExitIncomplete Status = 3
)

func (s Status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Run runs the command that args name, and returns its exit status. args does not start with the program's name.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) Status {
	cmd := RootCommand()
	cmd.SetArgs(args)
	cmd.SetOut(stdout)
	cmd.SetErr(stderr)
	err := cmd.ExecuteContext(ctx)
	if err == nil {
		return ExitClean
	}
	if s, ok := errors.AsType[Status](err); ok {
		return s
	}
	_, _ = fmt.Fprintln(stderr, "lockaudit:", render.Line(err.Error())) // there is nowhere else to say it
	return ExitCannotRun
}

// RootCommand returns the lockaudit command with all its subcommands. With no subcommand it is check.
func RootCommand() *cobra.Command {
	root := checkCommand()
	root.Use = "lockaudit [PATH...]"
	root.Short = "Check, move and install the dependencies of Terraform and OpenTofu"
	root.Long = `lockaudit checks, moves and installs the providers and modules of Terraform and OpenTofu.
It works on all roots at once, and a root is a folder where you run init.
With no command, lockaudit runs check, and the flags below are that command's.

Exit status: 0 all is well, 1 there is a finding or a refusal, 2 could not run, 3 something could not be checked.`
	root.Example = `  lockaudit                              # will init pass in each root below this folder?
  lockaudit fix                          # mend the lock files
  lockaudit upgrade --all                # move everything within its major version
  lockaudit mirror ~/.cache/providers    # install what the lock files say`
	root.Version = version.Number
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetVersionTemplate("lockaudit {{.Version}}\n")
	root.SetUsageFunc(writeUsage)
	root.SetFlagErrorFunc(suggestFlag)
	root.Args = suggestCommand
	root.PersistentPreRunE = refuseEmptyFlags
	root.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault) // paths, beside the commands
	addJob(root, "Set up", setupCommand())
	root.SetCompletionCommandGroupID("Set up")
	addJob(root, "Check", checkCommand(), affectedCommand(), parityCommand(), snapshotCommand(), driftCommand())
	addJob(root, "Move", fixCommand(), outdatedCommand(), upgradeCommand(), pinCommand())
	addJob(root, "Install", lockModulesCommand(), installModulesCommand(), mirrorCommand())
	addJob(root, "Inspect", listCommand(), treeCommand(), whyCommand(), explainCommand(), rulesCommand())
	return root
}
