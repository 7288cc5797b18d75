package modules_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// describeUnit returns a line for each provider constraint, error and gap in the graph of the unit in live.
func describeUnit(files map[string]string) (lines []string) {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	g := modules.NewLoader(fsys).Unit("live", ".", modules.Options{Engine: lockfile.Terraform})
	for _, m := range g.Modules {
		for _, need := range m.Providers {
			version, pos := need.Version.Text, need.Version.Pos
			lines = append(lines, fmt.Sprintf("%q needs %s at %s:%d", m.Path(), version, pos.Filename, pos.Line))
		}
	}
	for _, invalid := range g.Faults {
		lines = append(lines, "error: "+invalid.Message)
	}
	for _, gap := range g.Gaps {
		lines = append(lines, "gap: "+gap.Reason)
	}
	return lines
}

func TestGraphOfAUnit(t *testing.T) {
	const source = "terraform { source = \"../code\" }\n"
	aws := func(version string) string { return fmt.Sprintf("provider \"aws\" { version = %q }", version) }
	generate := func(contents string) string {
		return "generate \"a\" {\npath = \"a.tf\"\nif_exists = \"overwrite\"\ncontents = <<E\n" + contents + "\nE\n}"
	}
	for _, c := range []struct {
		name  string
		files map[string]string
		want  []string
	}{
		{
			"the source's requirements lie behind the first call",
			map[string]string{"live/terragrunt.hcl": source, "code/a.tf": aws("1.0.0")},
			[]string{`"terraform.source" needs 1.0.0 at code/a.tf:1`},
		},
		{
			"the unit's own file replaces the source's",
			map[string]string{"live/terragrunt.hcl": source, "live/a.tf": aws("2.0.0"), "code/a.tf": aws("1.0.0")},
			[]string{`"" needs 2.0.0 at live/a.tf:1`},
		},
		{
			"a generated line is shown where it was written",
			map[string]string{"live/terragrunt.hcl": source + generate(aws("3.0.0")), "code/a.tf": aws("1.0.0")},
			[]string{`"" needs 3.0.0 at live/terragrunt.hcl:6`},
		},
		{
			"an unknown version is a gap",
			map[string]string{"live/terragrunt.hcl": generate(`provider "aws" { version = "${run_cmd()}" }`)},
			[]string{`gap: generate "a" depends on run_cmd()`},
		},
		{
			"a call cannot leave what is copied",
			map[string]string{
				"live/terragrunt.hcl": source, "code/a.tf": `module "b" { source = "../b" }`, "b/a.tf": aws("1.0.0"),
			},
			[]string{"error: module.b calls ../b, which is outside what Terragrunt copies"},
		},
		{
			"all before the // is copied",
			map[string]string{
				"live/terragrunt.hcl": `terraform { source = "..//code" }`,
				"code/a.tf":           `module "b" { source = "../b" }`,
				"b/a.tf":              aws("1.0.0"),
			},
			[]string{`"terraform.source.module.b" needs 1.0.0 at b/a.tf:1`},
		},
	} {
		if got := describeUnit(c.files); !slices.Equal(got, c.want) {
			t.Errorf("%s\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}
