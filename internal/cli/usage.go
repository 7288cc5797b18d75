package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// suggestCommand fails with a suggestion if the first argument is no path and is close to a command's name. A misspelt
// command would otherwise be reported as a missing path.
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

// suggestFlag adds the nearest flag to the error for an unknown one, or else points to --help.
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

// refuseEmptyFlags fails if a flag is given an empty value. That is usually a CI variable that is not set, which would
// otherwise pass for the default.
func refuseEmptyFlags(cmd *cobra.Command, _ []string) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if value := f.Value.String(); value == "" || value == "[]" {
			err = fmt.Errorf("--%s is empty", f.Name)
		}
	})
	return err
}

// argCount returns a check of the number of arguments, whose error shows the command's usage.
func argCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}
