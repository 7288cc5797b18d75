// Command manpages writes a man page for each command of lockaudit into a folder, from the text of --help.
// It is a program of its own, so that lockaudit does not carry a Markdown parser for it.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/version"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: manpages FOLDER")
	}
	if err := writePages(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func writePages(dir string) error {
	root := cli.RootCommand()
	root.InitDefaultVersionFlag()
	for _, cmd := range append(root.Commands(), root) {
		page := md2man.Render([]byte(markdown(cmd)))
		if err := os.WriteFile(filepath.Join(dir, pageName(cmd)+".1"), page, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func pageName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

// literal keeps Markdown from reading anything into the text of a command's help.
var literal = strings.NewReplacer(`*`, `\*`, `_`, `\_`, `[`, `\[`, `|`, `\|`).Replace

// markdown returns a command's page. cobra's own generator is not used, since it shows a flag as --format=[], with its
// Go default in place of the name of its value.
func markdown(cmd *cobra.Command) string {
	var page strings.Builder
	date := time.Now().Format(time.DateOnly)
	fmt.Fprintf(&page, "%% %q 1 %q \"lockaudit %s\"\n", strings.ToUpper(pageName(cmd)), date, version.Number)
	fmt.Fprintf(&page, "# NAME\n%s - %s\n\n", pageName(cmd), literal(cmd.Short))
	fmt.Fprintf(&page, "# SYNOPSIS\n%s\n\n", literal(cmd.UseLine()))
	fmt.Fprintf(&page, "# DESCRIPTION\n%s\n\n", literal(cmd.Long))
	if cmd.HasSubCommands() {
		page.WriteString("# COMMANDS\n")
	}
	for _, job := range cmd.Groups() {
		fmt.Fprintf(&page, "### %s\n", job.Title)
		for _, sub := range cmd.Commands() {
			if sub.GroupID == job.ID {
				fmt.Fprintf(&page, "**%s**(1)\n: %s\n\n", pageName(sub), literal(sub.Short))
			}
		}
	}
	page.WriteString("# OPTIONS\n")
	cmd.Flags().VisitAll(func(f *pflag.Flag) { page.WriteString(option(f)) })
	fmt.Fprintf(&page, "# EXAMPLES\n```\n%s\n```\n\n", cmd.Example)
	page.WriteString("# SEE ALSO\n")
	if cmd.HasParent() {
		page.WriteString("**lockaudit**(1), and ")
	}
	page.WriteString("docs/README.md in the release, which leads to the guides and the reference.\n")
	return page.String()
}

// option returns a flag as an entry of a definition list.
func option(f *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(f)
	if value != "" {
		value = " *" + value + "*"
	}
	if f.DefValue != "" && f.DefValue != "[]" && f.DefValue != "false" {
		usage += " (default " + f.DefValue + ")"
	}
	return fmt.Sprintf("**--%s**%s\n: %s\n\n", f.Name, value, literal(usage))
}
