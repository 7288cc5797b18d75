package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/rules"
)

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	anchor      = strings.NewReplacer(" ", "-", "`", "", ",", "", ".", "")
	commandLine = regexp.MustCompile(`(?m)^lockaudit ([^#|&>\n]*)`)
)

func manual(t *testing.T) []string {
	pages, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	guides, err := filepath.Glob("../../docs/guides/*.md")
	must(t, err)
	return slices.Concat(pages, guides, []string{"../../README.md"})
}

func TestDocsLinkToWhatExists(t *testing.T) {
	for _, page := range manual(t) {
		for _, match := range link.FindAllStringSubmatch(readText(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			hasAnchor := func(title []string) bool { return anchor.Replace(strings.ToLower(title[1])) == match[2] }
			if _, err := os.Stat(target); err != nil || match[2] != "" &&
				!slices.ContainsFunc(heading.FindAllStringSubmatch(readText(t, target), -1), hasAnchor) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}

func TestDocsUseRealCommandsAndFlags(t *testing.T) {
	for _, page := range manual(t) {
		for _, block := range regexp.MustCompile("(?s)```sh\n.*?```").FindAllString(readText(t, page), -1) {
			for _, line := range commandLine.FindAllStringSubmatch(block, -1) {
				cmd, rest, err := rootCommand().Find(shellWord.FindAllString(line[1], -1))
				if err = cmp.Or(err, cmd.ParseFlags(rest)); err != nil {
					t.Errorf("%s: %s: %v", page, line[0], err)
				}
			}
		}
	}
}

func TestDocsShowAValidConfigFile(t *testing.T) {
	examples := regexp.MustCompile("(?s)```hcl\n(.*?)```").FindAllStringSubmatch(readText(t, "../../docs/config.md"),
		-1)
	if _, err := config.Parse(config.Name, config.Name, []byte(examples[0][1]), rules.Names()); err != nil {
		t.Error(err)
	}
	if ignores, err := config.Comments("", "", []byte(examples[1][1]), rules.Names()); len(ignores) != 1 {
		t.Errorf("got %v, %v", ignores, err)
	}
}
