// Package cli is the command line of lockaudit. Each command has a file, which reads its flags and writes its result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/render"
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
	cmd := rootCommand()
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

// rootCommand returns the lockaudit command with all its subcommands. With no subcommand it is check.
func rootCommand() *cobra.Command {
	root := checkCommand()
	root.Use = "lockaudit [PATH...]"
	root.Short = "Audit the lock files and version selections of Terraform and OpenTofu"
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetVersionTemplate("lockaudit {{.Version}}\n")
	root.SetFlagErrorFunc(suggestFlag)
	root.Args = suggestCommand
	root.PersistentPreRunE = refuseEmptyFlags
	root.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault) // paths, beside the commands
	root.AddCommand(checkCommand(), explainCommand(), whyCommand(), treeCommand(), rulesCommand())
	root.AddCommand(affectedCommand(), parityCommand(), fixCommand(), lockModulesCommand())
	root.AddCommand(outdatedCommand(), upgradeCommand(), pinCommand())
	root.AddCommand(setupCommand(), listCommand(), snapshotCommand(), driftCommand())
	root.AddCommand(mirrorCommand(), installModulesCommand())
	return root
}

// version returns this program's version as the Go toolchain has stamped it: a tag, or a commit's date and hash.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
