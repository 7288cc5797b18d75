package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
)

// pageCommand is a command on a page. CONTRIBUTING.md says how a page marks them.
type pageCommand struct {
	text     string
	status   string
	shows    bool // the lines from and to of the page are what it prints
	from, to int
}

var (
	hiddenCommand = regexp.MustCompile(`^<!-- run: (.*) -->$`)
	statusComment = regexp.MustCompile(`# exits (\d)\b`)
	heredoc       = regexp.MustCompile(`<<\s*['"]?(\w+)`)
	otherProgram  = regexp.MustCompile(`(?m)(?:^|&& |; )\s*(terraform|tofu|terragrunt) `)
)

func commandsOn(lines []string) (commands []pageCommand) {
	for i := 0; i < len(lines); i++ {
		if match := hiddenCommand.FindStringSubmatch(lines[i]); match != nil {
			commands = append(commands, pageCommand{text: match[1], status: "0"})
		}
		language, opens := strings.CutPrefix(lines[i], "```")
		if !opens {
			continue
		}
		end := i + 1 + slices.Index(lines[i+1:], "```")
		if (language == "sh" || language == "console") && !strings.HasPrefix(lines[i-1], "<!-- not run: ") {
			commands = append(commands, commandsIn(lines[:end], i+1, language == "console")...)
		}
		i = end
	}
	return commands
}

// commandsIn reads a block that starts at a line and ends with the lines.
func commandsIn(lines []string, at int, console bool) (commands []pageCommand) {
	for at < len(lines) {
		end := endOfCommand(lines, at)
		c := pageCommand{
			text: strings.TrimPrefix(strings.Join(lines[at:end], "\n"), "$ "), status: "0", shows: console, from: end,
		}
		if match := statusComment.FindStringSubmatch(c.text); match != nil {
			c.status = match[1]
		}
		for at = end; console && at < len(lines) && !strings.HasPrefix(lines[at], "$ "); {
			at++
		}
		c.to = at
		if strings.TrimSpace(c.text) != "" && !strings.HasPrefix(c.text, "#") {
			commands = append(commands, c)
		}
	}
	return commands
}

// endOfCommand takes in continued lines, a here-document, and a loop whose body is indented.
func endOfCommand(lines []string, at int) int {
	if match := heredoc.FindStringSubmatch(lines[at]); match != nil {
		return at + slices.Index(lines[at:], match[1]) + 1
	}
	if strings.HasSuffix(lines[at], "; do") {
		return at + slices.Index(lines[at:], "done") + 1
	}
	for strings.HasSuffix(lines[at], `\`) || strings.HasSuffix(lines[at], "|") || strings.HasSuffix(lines[at], "&&") {
		at++
	}
	return at + 1
}

// sessionStart stands in for go run, which has nothing to build since TestMain has put lockaudit on PATH.
const sessionStart = clitest.LeanGit + `
go() { [ "$1 $2" = 'run ./cmd/lockaudit' ] && lockaudit "${@:3}"; }
`

// sessionStep takes a command, its number and its exit status. It records the output, and stops at another status.
const sessionStep = `{ %s
} >"$RECORDS/%d" 2>&1; got=$?
[ $got = %s ] || { echo "exit status $got" >>"$RECORDS/%[2]d"; exit 1; }
`

// runSession runs the commands in one shell, in an empty folder, and returns what each has printed.
func runSession(t *testing.T, commands []pageCommand) []string {
	checkout, err := filepath.Abs("../..")
	clitest.Must(t, err)
	records, script := t.TempDir(), sessionStart
	env := append(guideEnvironment(t), "LOCKAUDIT="+checkout, "RECORDS="+records, "PATH="+pathFor(t, commands))
	for i, c := range commands {
		script += fmt.Sprintf(sessionStep, c.text, i, c.status)
	}
	shell := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", script)
	shell.Dir, shell.Env = t.TempDir(), env
	complaint, err := shell.CombinedOutput()
	var outputs []string
	for i := range commands {
		if out, err := os.ReadFile(filepath.Join(records, fmt.Sprint(i))); err == nil {
			outputs = append(outputs, string(out))
		}
	}
	if last := len(outputs) - 1; err != nil && last >= 0 {
		t.Fatalf("$ %s\n%s%s", commands[last].text, outputs[last], complaint)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, complaint)
	}
	return outputs
}

// pathFor has engines on it only for a page that runs one, so that the other pages print the same on every machine.
func pathFor(t *testing.T, commands []pageCommand) string {
	path := clitest.PathWithoutEngines()
	for _, c := range commands {
		for _, match := range otherProgram.FindAllStringSubmatch(c.text, -1) {
			if _, err := exec.LookPath(match[1]); err != nil || testing.Short() {
				t.Skipf("the page needs %s", match[1])
			}
			path = os.Getenv("PATH")
		}
	}
	return path
}

// matchesShown reports whether an output is what a page shows, where a line of three dots stands for any lines.
func matchesShown(shown []string, output string) bool {
	var pattern strings.Builder
	for _, line := range shown {
		if line == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line) + `\n`)
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(output)
}

func TestGuides(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	pages, err := filepath.Glob("../../docs/guides/*.md")
	clitest.Must(t, err)
	for _, page := range append(pages, "../../README.md") {
		t.Run(strings.TrimSuffix(filepath.Base(page), ".md"), func(t *testing.T) {
			t.Parallel()
			checkGuide(t, page)
		})
	}
}

func checkGuide(t *testing.T, page string) {
	lines := strings.Split(clitest.ReadFile(t, page), "\n")
	commands := commandsOn(lines)
	if len(commands) == 0 {
		t.Fatal("the page has no command")
	}
	outputs := runSession(t, commands)
	for i, c := range slices.Backward(commands) {
		// The pages show the output of a run on linux_amd64. Elsewhere, a list of platforms has other members, so only
		// the status counts.
		shown := lines[c.from:c.to]
		switch {
		case !c.shows || platform.Host != "linux_amd64" || matchesShown(shown, outputs[i]):
		case *cli.Update && !slices.Contains(shown, "..."):
			lines = slices.Replace(lines, c.from, c.to,
				strings.Split(outputs[i], "\n")[:strings.Count(outputs[i], "\n")]...)
			clitest.WriteFile(t, page, strings.Join(lines, "\n"))
		default:
			t.Errorf("%s:%d shows\n%s\nand `%s` prints\n%s",
				page, c.from+1, strings.Join(shown, "\n"), c.text, outputs[i])
		}
	}
}

func TestGuidesAreReadAsTheyAreWritten(t *testing.T) {
	page := "# A\n<!-- run: one -->\n\n```sh\ncat >f <<'EOF'\n$ x\nEOF\n\ntwo \\\n  more  # exits 3\n```\n" +
		"<!-- not run: why -->\n```sh\nno\n```\n\n" +
		"```hcl\nno\n```\n\n```console\n$ three\nsaid\n...\n$ four\n```"
	want := []pageCommand{
		{text: "one", status: "0"},
		{text: "cat >f <<'EOF'\n$ x\nEOF", status: "0", from: 7, to: 7},
		{text: "two \\\n  more  # exits 3", status: "3", from: 10, to: 10},
		{"three", "0", true, 22, 24},
		{"four", "0", true, 25, 25},
	}
	if got := commandsOn(strings.Split(page, "\n")); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	for output, want := range map[string]bool{
		"said\n": true, "said\nmore\n": true, "said it\n": false, "first\nsaid\n": false,
	} {
		if matchesShown([]string{"said", "..."}, output) != want {
			t.Errorf("%q: want %v", output, want)
		}
	}
}

// The guides name only real providers and modules, in real versions, so that a reader can follow them against the
// public registries.
var guideProviders = map[string][]string{
	"hashicorp/aws":       {"4.67.0", "5.31.0", "5.99.1", "6.3.0", "6.4.0"},
	"hashicorp/random":    {"3.5.1", "3.6.0", "3.7.2"},
	"hashicorp/null":      {"3.2.4"},
	"hashicorp/tls":       {"3.4.0", "4.1.0"},
	"integrations/github": {"6.6.0"},
}

// guideEnvironment leads to a stand-in for the public registries, and for the list of Terraform's releases.
func guideEnvironment(t *testing.T) []string {
	r := clitest.StartRegistry(t, guideProviders)
	for _, version := range []string{"0.24.1", "0.25.0"} {
		r.PublishModule("cloudposse/label/null", version, map[string]string{"main.tf": "# " + version + "\n"})
	}
	const versions = `terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = %q
    }
  }
}
`
	for version, aws := range map[string]string{"5.21.0": ">= 5.79", "6.0.1": ">= 6.0"} {
		r.PublishModule("terraform-aws-modules/vpc/aws", version, map[string]string{
			"versions.tf":  fmt.Sprintf(versions, aws),
			"variables.tf": "variable \"name\" {\n  default = \"\"\n}\n\nvariable \"cidr\" {\n  default = \"\"\n}\n",
		})
	}
	r.Serve("/releases", []byte(`{"versions": {"1.5.7": {}, "1.11.4": {}, "1.15.5": {}}}`))
	return r.Env()
}
