package cli_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// These tests write the parts of the reference that the program knows best. With -update they rewrite them.

const commandPages = "../../docs/reference/commands/"

var flagName = regexp.MustCompile(`(?m)^ {6}(--[a-z-]+)`)

// helpOf returns a command's --help, with its common flags apart.
func helpOf(t *testing.T, command string) (own, common string) {
	own, common, _ = strings.Cut(printed(t, command+" --help"), "\nCommon flags:\n")
	return own, common
}

// A command's page is its help, up to the first section. People write the sections.
func TestDocsHaveAPageForEachCommand(t *testing.T) {
	commands := cli.RootCommand().Commands()
	for _, cmd := range commands {
		own, common := helpOf(t, cmd.Name())
		top := fmt.Sprintf("# lockaudit %s\n\n```text\n%s```\n", cmd.Name(), own)
		var names []string
		for _, match := range flagName.FindAllStringSubmatch(common, -1) {
			names = append(names, "`"+match[1]+"`")
		}
		if len(names) > 0 {
			top += "\n[Common flags](README.md#common-flags): " + strings.Join(names, ", ") + ".\n"
		}
		cli.CheckDoc(t, commandPages+cmd.Name()+".md", func(old string) string {
			_, sections, _ := strings.Cut(old, "\n## ")
			return top + "\n## " + sections
		})
	}
	pages, err := filepath.Glob(commandPages + "[a-z]*.md")
	clitest.Must(t, err)
	if len(pages) != len(commands) {
		t.Errorf("there are %d commands, and these pages: %v", len(commands), pages)
	}
}

func TestDocsListTheCommandsByJob(t *testing.T) {
	root := cli.RootCommand()
	var page strings.Builder
	page.WriteString("# Commands\n\nWith no command, lockaudit runs `check`. " +
		"`lockaudit completion --help` shows how to set up your shell.\n\n")
	for _, job := range root.Groups() {
		var links []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == job.ID {
				links = append(links, fmt.Sprintf("[`%s`](%[1]s.md)", cmd.Name()))
			}
		}
		fmt.Fprintf(&page, "- **%s:** %s\n", job.Title, strings.Join(links, ", "))
	}
	_, common := helpOf(t, "check")
	page.WriteString("\n## Common flags\n\n```text\n" + common + "```\n")
	cli.CheckDoc(t, commandPages+"README.md", func(string) string { return page.String() })
}

func TestHelpFitsAScreen(t *testing.T) {
	root := cli.RootCommand()
	for _, cmd := range append(root.Commands(), root) {
		for line := range strings.Lines(printed(t, strings.TrimPrefix(cmd.CommandPath(), "lockaudit")+" --help")) {
			if len(line) > 120+len("\n") {
				t.Errorf("%s: this is over 120 columns: %s", cmd.Name(), line)
			}
		}
	}
}

func TestDocsListTheRules(t *testing.T) {
	var lists strings.Builder
	for _, section := range []struct {
		title    string
		severity report.Severity
	}{{"Errors", report.Error}, {"Warnings", report.Warning}, {"Notes", report.Note}} {
		fmt.Fprintf(&lists, "\n## %s\n\n", section.title)
		for _, rule := range rules.All {
			if rule.Severity == section.severity {
				fmt.Fprintf(&lists, "- `%s`: %s.\n", rule.Name, rule.Summary)
			}
		}
	}
	cli.CheckDoc(t, commandPages+"rules.md", func(page string) string {
		before, _, _ := strings.Cut(page, "\n## Errors\n")
		return before + lists.String()
	})
}

func TestDocsListTheEvidenceForRoots(t *testing.T) {
	const header = "| What is seen of the folder | Role |\n|---|---|\n"
	var table strings.Builder
	for _, row := range discover.Evidence() {
		fmt.Fprintf(&table, "| %s | %s |\n", row[0], row[1])
	}
	cli.CheckDoc(t, "../../docs/reference/roots.md", func(page string) string {
		before, rest, _ := strings.Cut(page, header)
		_, after, _ := strings.Cut("\n"+rest, "\n\n")
		return before + header + table.String() + "\n" + after
	})
}
