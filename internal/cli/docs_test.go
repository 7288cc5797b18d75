package cli_test

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/rules"
)

var (
	transcript = regexp.MustCompile("(?s)```console\n\\$ lockaudit ([^\n]*)\n.*?```")
	shellWord  = regexp.MustCompile(`'[^']*'|\S+`)
)

// printed runs a command line of a page, and returns its output.
func printed(t *testing.T, line string) string {
	args := shellWord.FindAllString(line, -1)
	for i, arg := range args {
		args[i] = strings.Trim(arg, "'")
	}
	var out bytes.Buffer
	if cli.Run(t.Context(), args, &out, &out) == cli.ExitCannotRun {
		t.Fatal(out.String())
	}
	return out.String()
}

func TestDocsShowRealOutput(t *testing.T) {
	t.Chdir("../../testdata/example")
	checkTranscripts(t, commandPages+"tree.md")
	checkTranscripts(t, commandPages+"why.md")
}

// checkTranscripts runs the commands that a page shows.
func checkTranscripts(t *testing.T, name string) {
	cli.CheckDoc(t, name, func(old string) string {
		if !transcript.MatchString(old) {
			t.Fatalf("%s shows no command", name)
		}
		return transcript.ReplaceAllStringFunc(old, func(block string) string {
			line := transcript.FindStringSubmatch(block)[1]
			return "```console\n$ lockaudit " + line + "\n" + printed(t, line) + "```"
		})
	})
}

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	anchor      = strings.NewReplacer(" ", "-", "`", "", ",", "", ".", "")
	commandLine = regexp.MustCompile(`(?m)^lockaudit ([^#|&>\n]*)`)
)

// manual returns the path of every page.
func manual(t *testing.T) (pages []string) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "docs/*/*/*.md"} {
		found, err := filepath.Glob("../../" + pattern)
		clitest.Must(t, err)
		pages = append(pages, found...)
	}
	return pages
}

func TestDocsLinkToWhatExists(t *testing.T) {
	for _, page := range manual(t) {
		for _, match := range link.FindAllStringSubmatch(clitest.ReadFile(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			hasAnchor := func(title []string) bool { return anchor.Replace(strings.ToLower(title[1])) == match[2] }
			_, err := os.Stat(target)
			if err != nil || match[2] != "" &&
				!slices.ContainsFunc(heading.FindAllStringSubmatch(clitest.ReadFile(t, target), -1), hasAnchor) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}

func TestDocsUseRealCommandsAndFlags(t *testing.T) {
	for _, page := range manual(t) {
		for _, block := range regexp.MustCompile("(?s)```sh\n.*?```").FindAllString(clitest.ReadFile(t, page), -1) {
			for _, line := range commandLine.FindAllStringSubmatch(block, -1) {
				cmd, rest, err := cli.RootCommand().Find(shellWord.FindAllString(line[1], -1))
				if err := cmp.Or(err, cmd.ParseFlags(rest)); err != nil {
					t.Errorf("%s: %s: %v", page, line[0], err)
				}
			}
		}
	}
}

func TestDocsShowAValidConfigFile(t *testing.T) {
	page := clitest.ReadFile(t, "../../docs/reference/config.md")
	examples := regexp.MustCompile("(?s)```hcl\n(.*?)```").FindAllStringSubmatch(page, -1)
	if _, err := config.Parse(config.Name, config.Name, []byte(examples[0][1]), rules.Names()); err != nil {
		t.Error(err)
	}
	if ignores, err := config.Comments("", "", []byte(examples[1][1]), rules.Names()); len(ignores) != 1 {
		t.Errorf("got %v, %v", ignores, err)
	}
}
