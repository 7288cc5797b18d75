// Command lockaudit audits the lock files and version selections of Terraform and OpenTofu.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lockaudit/lockaudit/internal/text"
)

// status is an exit status. A command returns one other than clean as its error, after it has said all there is to say.
type status int

const (
	clean      status = 0
	found      status = 1
	cannotRun  status = 2
	incomplete status = 3
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	os.Exit(int(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) status {
	cmd := rootCommand()
	cmd.SetArgs(args)
	cmd.SetOut(stdout)
	cmd.SetErr(stderr)
	err := cmd.ExecuteContext(ctx)
	if err == nil {
		return clean
	}
	if s, ok := errors.AsType[status](err); ok {
		return s
	}
	_, _ = fmt.Fprintln(stderr, "lockaudit:", text.Inert(err.Error())) // there is nowhere else to say it
	return cannotRun
}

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
	return root
}

// version is what the Go toolchain stamped: a tag, or a commit's date and hash.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// suggestCommand is needed because a misspelt command would otherwise be reported as a missing path.
func suggestCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || strings.ContainsAny(args[0], `./\`) {
		return nil
	}
	names := []string{"--version"}
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	if _, err := os.Lstat(args[0]); err != nil {
		if near, ok := text.Nearest(args[0], names); ok {
			return fmt.Errorf("%s is neither a path nor a command: did you mean %s?", args[0], near)
		}
	}
	return nil
}

func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	// Terraform's own flags take one dash, so "-platform=x" is a likely slip.
	given := unknown.GetSpecifiedName()
	if unknown.GetSpecifiedShortnames() != "" {
		given, _, _ = strings.Cut(unknown.GetSpecifiedShortnames(), "=")
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if near, ok := text.Nearest(given, names); ok && len(given) > 2 {
		return fmt.Errorf("%w: did you mean --%s?", err, near)
	}
	return fmt.Errorf("%w: see %s --help", err, cmd.CommandPath())
}

// refuseEmptyFlags catches a CI variable that is not set, which would otherwise pass for the default.
func refuseEmptyFlags(cmd *cobra.Command, _ []string) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if value := f.Value.String(); value == "" || value == "[]" {
			err = fmt.Errorf("--%s is empty", f.Name)
		}
	})
	return err
}

// takes checks the number of arguments, and shows the right form if it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}
