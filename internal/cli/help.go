package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// commonFlags are those that most commands take, and that help lists apart from a command's own.
var commonFlags = []string{
	"cache-dir", "config", "engine", "engine-version", "env", "lockfile", "no-cache", "output", "root", "var-file",
}

func init() {
	cobra.EnableCommandSorting = false // a job's commands are listed in the order of their use
}

// addJob adds commands that help lists together, under a title.
func addJob(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// writeUsage writes the part of a command's help that follows its description.
func writeUsage(cmd *cobra.Command) error {
	var sections []string
	section := func(title, body string) {
		if body != "" {
			sections = append(sections, title+":\n"+strings.TrimSuffix(body, "\n")+"\n")
		}
	}
	section("Usage", usageLines(cmd))
	section("Examples", cmd.Example)
	section("Commands", commandList(cmd, ""))
	for _, job := range cmd.Groups() {
		section(job.Title, commandList(cmd, job.ID))
	}
	own, common := splitFlags(cmd)
	section("Flags", own.FlagUsagesWrapped(screen.Width))
	section("Common flags", common.FlagUsagesWrapped(screen.Width))
	_, err := io.WriteString(cmd.OutOrStderr(), strings.Join(sections, "\n"))
	return err
}

// usageLines returns the ways to call a command.
func usageLines(cmd *cobra.Command) (lines string) {
	if cmd.Runnable() {
		lines += "  " + cmd.UseLine() + "\n"
	}
	if cmd.HasAvailableSubCommands() {
		lines += "  " + cmd.CommandPath() + " COMMAND [--help]\n"
	}
	return lines
}

// commandList returns a line for each subcommand in a group.
func commandList(cmd *cobra.Command, group string) string {
	var list strings.Builder
	for _, sub := range cmd.Commands() {
		if sub.GroupID == group && sub.IsAvailableCommand() {
			fmt.Fprintf(&list, "  %-*s  %s\n", sub.NamePadding(), sub.Name(), sub.Short)
		}
	}
	return list.String()
}

// splitFlags parts a command's own flags from the common ones. A flag that means something else here than it does for
// check is the command's own. --help is in neither.
func splitFlags(cmd *cobra.Command) (own, common *pflag.FlagSet) {
	own, common = new(pflag.FlagSet), new(pflag.FlagSet)
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		switch {
		case f.Name == "help":
		case slices.Contains(commonFlags, f.Name) && f.Usage == cmd.Root().Flag(f.Name).Usage:
			common.AddFlag(f)
		default:
			own.AddFlag(f)
		}
	})
	return own, common
}
