package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/rules"
)

func checkDoc(t *testing.T, name string, rewrite func(old string) string) {
	old, _ := os.ReadFile(name) // a missing page differs, and -update writes it
	switch want := rewrite(string(old)); {
	case *update:
		write(t, name, []byte(want))
	case want != string(old):
		t.Errorf("%s is out of date: run go test ./internal/cli -run Docs -update, and read the change",
			filepath.Base(name))
	}
}

func TestDocsListTheRules(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Rules\n\nAn error means that the engine would refuse, that a recorded checksum was broken, " +
		"or that your policy forbids it.\nWarnings and notes are advice.\n`lockaudit rules` prints the same text.\n")
	for _, rule := range rules.All {
		fmt.Fprintf(&page, "\n## %s\n\n**%s.** %s. %s\n\n```hcl\n%s\n```\n\nRemedy: %s.\n",
			rule.Name, rule.Severity, rule.Summary, rule.Reason, rule.Example, rule.Remedy)
	}
	checkDoc(t, "../../docs/rules.md", func(string) string { return page.String() })
}

var (
	transcript = regexp.MustCompile("(?s)```console\n\\$ lockaudit ([^\n]*)\n.*?```")
	shellWord  = regexp.MustCompile(`'[^']*'|\S+`)
)

func printed(t *testing.T, line string) string {
	args := shellWord.FindAllString(line, -1)
	for i, arg := range args {
		args[i] = strings.Trim(arg, "'")
	}
	var out bytes.Buffer
	if Run(t.Context(), args, &out, &out) == ExitCannotRun {
		t.Fatal(out.String())
	}
	return out.String()
}

func TestDocsShowRealOutput(t *testing.T) {
	t.Chdir("../../testdata/example")
	checkTranscripts(t, "../../docs/constraints.md")
}

// checkTranscripts runs the commands that a page shows.
func checkTranscripts(t *testing.T, name string) {
	checkDoc(t, name, func(old string) string {
		if !transcript.MatchString(old) {
			t.Fatalf("%s shows no command", name)
		}
		return transcript.ReplaceAllStringFunc(old, func(block string) string {
			line := transcript.FindStringSubmatch(block)[1]
			return "```console\n$ lockaudit " + line + "\n" + printed(t, line) + "```"
		})
	})
}
