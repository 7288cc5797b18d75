package setup

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

// choiceOf reads "DIR ENGINE [VERSION [file]]", or "DIR ENGINE dropped".
func choiceOf(t *testing.T, line string) engineChoice {
	words := strings.Fields(line)
	c := engineChoice{dir: "repo/" + words[0], engine: lockfile.Engine(words[1]), fromVersionFile: len(words) == 4}
	switch {
	case len(words) == 2:
	case words[2] == "dropped":
		c.versionDropped = true
	default:
		version, err := constraint.ParseVersion(words[2])
		if err != nil {
			t.Fatal(err)
		}
		c.version = version
	}
	return c
}

// withoutComments returns HCL on one line, with single spaces and no comments.
func withoutComments(hcl string) string {
	var words []string
	for line := range strings.Lines(string(hclwrite.Format([]byte(hcl)))) {
		if !strings.HasPrefix(line, "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " ")
}

func TestArrangeEngines(t *testing.T) {
	for _, test := range []struct {
		name  string
		roots []string
		want  string
	}{
		{
			"one version",
			[]string{"a terraform 1.9.8", "b terraform 1.9.8"},
			`engine = "terraform" engine_version = "1.9.8"`,
		},
		{
			"the minority gets a block",
			[]string{"a terraform 1.5.7", "b terraform 1.9.8", "c terraform 1.9.8"},
			`engine = "terraform" engine_version = "1.9.8" root "a" { engine_version = "1.5.7" }`,
		},
		{
			"a folder of like roots gets one block",
			[]string{"a terraform", "b terraform", "c terraform", "new/x/a tofu 1.8.0", "new/x/b tofu 1.8.0"},
			`engine = "terraform" root "new/x/**" { engine = "tofu" engine_version = "1.8.0" }`,
		},
		{
			"a folder of unlike roots does not",
			[]string{"a terraform", "x/a terraform", "x/b tofu"},
			`engine = "terraform" root "x/b" { engine = "tofu" }`,
		},
		{
			"version files are not copied",
			[]string{"a terraform 1.9.8 file", "b terraform 1.5.7 file"},
			`engine = "terraform"`,
		},
		{
			"unless the top-level key would override one",
			[]string{"a terraform 1.9.8", "b terraform 1.9.8", "c terraform 1.5.7 file"},
			`engine = "terraform" engine_version = "1.9.8" root "c" { engine_version = "1.5.7" }`,
		},
		{
			"no top-level version reaches a root that fails with it",
			[]string{"a terraform 1.9.8", "b terraform dropped"},
			`engine = "terraform" root "a" { engine_version = "1.9.8" }`,
		},
		{
			"a folder's name is no pattern and no template",
			[]string{"a terraform", "b terraform", "[${x}]* tofu"},
			`engine = "terraform" root "\\[$\\{x\\}\\]\\*" { engine = "tofu" }`,
		},
	} {
		var choices []engineChoice
		for _, line := range test.roots {
			choices = append(choices, choiceOf(t, line))
		}
		var file hclWriter
		engines := arrangeEngines("repo", choices)
		engines.topLevel.keys().write(&file)
		engines.writeBlocks(&file)
		if got := withoutComments(file.String()); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}
