package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/version"
)

func TestTheVersionIsTheChangelogsNewest(t *testing.T) {
	newest := regexp.MustCompile(`(?m)^## (\d\S*)`).FindStringSubmatch(clitest.ReadFile(t, "../../CHANGELOG.md"))
	if newest == nil || newest[1] != version.Number {
		t.Errorf("the version is %s, and the changelog's newest is %v", version.Number, newest)
	}
}

func TestReportsCarryTheVersion(t *testing.T) {
	t.Chdir("../../testdata/example")
	const audit = "--engine-version 1.9.8 --format "
	for line, want := range map[string]string{
		"--version":                   "lockaudit VERSION\n",
		audit + "json":                `"lockaudit_version": "VERSION"`,
		audit + "sarif":               `"version": "VERSION"`,
		audit + "html":                ">lockaudit VERSION<",
		"list " + audit + "cyclonedx": `"version": "VERSION"`,
	} {
		if want := strings.Replace(want, "VERSION", version.Number, 1); !strings.Contains(printed(t, line), want) {
			t.Errorf("lockaudit %s does not print %s", line, want)
		}
	}
}
